// The gradient is A X B', as two products of a sparse matrix with a dense one. Sinkhorn's scaling
// of rows and columns then solves the assignment problem softly, with all rows at once.
#include "qapx/core/qap/sparse/detail/soft_matrix.hpp"

#include "qapx/core/portable/fold.hpp"
#include "qapx/core/portable/warp.hpp"
#include "qapx/core/qap/kernels/detail/launch.hpp"
#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {
namespace {

constexpr int kWidth = kWideTeams ? 4 : 32;  ///< Columns that a thread holds in registers.
constexpr int kLanes = kDeviceWarpSize;      ///< A team is one warp.
constexpr int kSlab = kWidth * kLanes;
constexpr int kRowsAtOnce = kWideTeams ? 8 : 16;
constexpr int kBalancingRounds = 4;

using Strip = Pack<float, kWidth>;

/// An odd number of slabs, so that the rows of a slab do not compete for the same lines of a cache.
int pitch_of(int size) { return (divide_up(size, kSlab) | 1) * kSlab; }

template <class Kernel>
void launch_warps(const Device& device, const char* label, int teams, const Kernel& kernel) {
  launch<kLanes, kWideTeams ? 32 : 1>(device, label, teams, {kLanes, 0}, kernel);
}

/// Reduces all entries of all lanes' strips with `join`.
template <class Join>
QAPX_INLINE float join_all(const Strip& strip, int lane, Join join) {
  float value = strip.at[0];
  for (int c = 1; c < kWidth; ++c) value = join(value, strip.at[c]);
  for (int step = 1; step < kWarpSize; step *= 2)
    value = join(value, warp_read(value, lane ^ step));
  return value;
}

/// Approximates e^x for x <= 0 by operations that vectorise. It avoids subnormal results, which are
/// slow.
QAPX_INLINE float soft_exp(float x) {
  float power = 1 + greatest(x, -40.0F) / 256;
  for (int squaring = 0; squaring < 8; ++squaring) power *= power;
  return x == -HUGE_VALF ? 0 : power;
}

struct Square {
  float* values;
  int size;
  int pitch;

  [[nodiscard]] QAPX_INLINE float* operator[](int row) const {
    return values + static_cast<std::size_t>(row) * pitch;
  }
  [[nodiscard]] QAPX_INLINE Strip* strips(int row) const { return packs<kWidth>((*this)[row]); }
};

struct FillWithNoise {
  Square logarithms;
  SparseView problem;
  float noise;
  std::uint64_t key;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int i, std::byte*) const {
    team.each(logarithms.pitch, [&](int l) {
      const auto bits = static_cast<int>(mix(key + (std::uint64_t{1} << 32) * i + l) >> 40);
      const bool open = l < problem.size && problem.in_class(i, l);
      logarithms[i][l] = open ? noise * 0x1p-24F * static_cast<float>(bits) : -HUGE_VALF;
    });
  }
};

/// to = keep * to + scale * transpose(weights * from), where `keep` is 0 for no old value. Teams go
/// through one slab of columns after the other, so that the slab stays in cache.
struct MultiplyAndTranspose {
  RowsView rows;
  const float* weights;
  Square from;
  Square to;
  float keep;
  float scale;
  int first_slab;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    const int blocks = divide_up(from.size, kRowsAtOnce);
    const int strip = (first_slab + index / blocks) * kLanes + team.rank();
    const int top = index % blocks * kRowsAtOnce;
    Strip sums[kRowsAtOnce];
    QAPX_UNROLL
    for (int r = 0; r < kRowsAtOnce; ++r) {
      Strip sum{};
      const int row = least(top + r, from.size - 1);
      for (auto arc = rows.starts[row], end = rows.starts[row + 1]; arc < end; ++arc) {
        const float weight = weights[arc];
        if (weight == 0) continue;
        const Strip& values = from.strips(rows.to[arc])[strip];
        for (int c = 0; c < kWidth; ++c) sum.at[c] += weight * values.at[c];
      }
      sums[r] = sum;
    }
    QAPX_UNROLL
    for (int c = 0; c < kWidth; ++c) {
      if (strip * kWidth + c >= from.size) break;
      auto& block = *packs<kRowsAtOnce>(to[strip * kWidth + c] + top);
      Pack<float, kRowsAtOnce> result{};
      if (keep != 0) result = block;
      for (int r = 0; r < kRowsAtOnce; ++r)
        result.at[r] = keep * result.at[r] + scale * sums[r].at[c];
      block = result;
    }
  }
};

struct AddOwnCosts {
  Square logarithms;
  SparseView problem;
  float scale;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int i, std::byte*) const {
    float* const row = logarithms[i];
    if (problem.loops != nullptr) {
      const float weight = scale * problem.loops[i];
      team.each(problem.size, [&](int l) { row[l] += weight * problem.own_distances[l]; });
      team.barrier();
    }
    const RowsView& linear = problem.linear;
    if (linear.to == nullptr) return;
    team.each(linear.degree(i), [&](int k) {
      row[linear.to[linear.starts[i] + k]] += scale * linear.out[linear.starts[i] + k];
    });
  }
};

/// Turns logarithms into shares, scaled so that each row's largest is 1.
struct Exponentiate {
  Square logarithms;
  Square shares;
  const Strip* prices;
  float* row_factors;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int i, std::byte*) const {
    const Strip* const row = logarithms.strips(i);
    Strip tops;
    for (float& top : tops.at) top = -HUGE_VALF;
    team.each(shares.pitch / kWidth, [&](int s) {
      for (int c = 0; c < kWidth; ++c) {
        tops.at[c] = greatest(tops.at[c], row[s].at[c] + prices[s].at[c]);
      }
    });
    const float top = join_all(tops, team.rank(), Greatest());
    Strip sums{};
    team.each(shares.pitch / kWidth, [&](int s) {
      Strip powers;
      for (int c = 0; c < kWidth; ++c) {
        powers.at[c] = soft_exp(row[s].at[c] + prices[s].at[c] - top);
        sums.at[c] += powers.at[c];
      }
      shares.strips(i)[s] = powers;
    });
    const float sum = join_all(sums, team.rank(), Plus());
    if (team.leads()) row_factors[i] = 1 / sum;
  }
};

/// Sinkhorn's step for the columns. A factor is capped, so that no product overflows. The column's
/// price makes up for that in later iterations.
struct BalanceColumns {
  Square shares;
  const float* row_factors;
  Strip* column_factors;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int strip, std::byte*) const {
    Strip sums{};
    team.each(shares.size, [&](int i) {
      const Strip& values = shares.strips(i)[strip];
      for (int c = 0; c < kWidth; ++c) sums.at[c] += row_factors[i] * values.at[c];
    });
    for (float& sum : sums.at) {
      for (int step = 1; step < kWarpSize; step *= 2) sum += warp_read(sum, team.rank() ^ step);
      sum = 1 / greatest(sum, 1e-15F);
    }
    if (team.leads()) column_factors[strip] = sums;
  }
};

/// Sinkhorn's step for the rows. The `last` round multiplies the factors into the shares, and adds
/// the logarithms of the columns' factors to their prices.
struct BalanceRows {
  Square shares;
  float* row_factors;
  const Strip* column_factors;
  float* prices;
  bool last;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int i, std::byte*) const {
    Strip* const row = shares.strips(i);
    Strip sums{};
    team.each(shares.pitch / kWidth, [&](int s) {
      for (int c = 0; c < kWidth; ++c) sums.at[c] += row[s].at[c] * column_factors[s].at[c];
    });
    const float factor = 1 / join_all(sums, team.rank(), Plus());
    if (team.leads()) row_factors[i] = factor;
    if (!last) return;
    team.each(shares.pitch / kWidth, [&](int s) {
      Strip scaled;
      for (int c = 0; c < kWidth; ++c) {
        const float share = row[s].at[c] * column_factors[s].at[c] * factor;
        scaled.at[c] = share < 1e-20F ? 0 : share;
      }
      row[s] = scaled;
    });
    if (team.leads()) prices[i] += logf(column_factors[i / kWidth].at[i % kWidth]);
  }
};

/// Shares that are nearly equal are ordered by chance, so that twins choose different locations.
struct Choose {
  Square shares;
  const float* vacant;
  SoftMatrix::Choice* choices;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int i, std::byte*) const {
    SoftMatrix::Choice best{kNobody, 0};
    team.each(shares.size, [&](int l) {
      const float share = shares[i][l] * vacant[l];
      if (share * 1.01F <= best.share) return;
      const auto lot = static_cast<int>(mix((std::uint64_t{1} << 32) * i + l) >> 54);
      const float drawn = share * (1 + 1e-5F * static_cast<float>(lot));
      if (drawn > best.share) best = {l, drawn};
    });
    for (int step = 1; step < kWarpSize; step *= 2) {
      const SoftMatrix::Choice other = warp_read(best, team.rank() ^ step);
      if (other.share > best.share) best = other;
    }
    if (team.leads()) choices[i] = best;
  }
};

}  // namespace

std::size_t SoftMatrix::bytes(int size) { return 3 * sizeof(float) * size * pitch_of(size); }

SoftMatrix::SoftMatrix(const Device& device, const SparseProblem& problem, const SparseView& view,
                       float noise, std::uint64_t key)
    : device_(device),
      view_(view),
      pitch_(pitch_of(view.size)),
      operations_(operations(device.traits(), problem)),
      shares_(device, "qapx::qap::shares", static_cast<std::size_t>(view.size) * pitch_),
      product_(device, "qapx::qap::product", shares_.size()),
      logarithms_(device, "qapx::qap::logarithms", shares_.size()),
      row_factors_(device, "qapx::qap::row_factors", view.size),
      column_factors_(device, "qapx::qap::column_factors", pitch_),
      column_prices_(device, "qapx::qap::column_prices", pitch_),
      choices_(device, "qapx::qap::choices", view.size) {
  product_.zero();
  column_prices_.zero();
  launch_warps(device_, "qapx::qap::fill_with_noise", view_.size,
               FillWithNoise{{logarithms_.data(), view_.size, pitch_}, view_, noise, key});
  balance();
}

void SoftMatrix::balance() const {
  const int n = view_.size;
  const Square shares{shares_.data(), n, pitch_};
  Strip* const column_factors = packs<kWidth>(column_factors_.data());
  launch_warps(device_, "qapx::qap::exponentiate", n,
               Exponentiate{{logarithms_.data(), n, pitch_},
                            shares,
                            packs<kWidth>(column_prices_.data()),
                            row_factors_.data()});
  for (int round = 1; round <= kBalancingRounds; ++round) {
    launch_warps(device_, "qapx::qap::balance_columns", pitch_ / kWidth,
                 BalanceColumns{shares, row_factors_.data(), column_factors});
    launch_warps(device_, "qapx::qap::balance_rows", n,
                 BalanceRows{shares, row_factors_.data(), column_factors, column_prices_.data(),
                             round == kBalancingRounds});
  }
}

void SoftMatrix::iterate(float beta, float step, Meter& meter) {
  constexpr double kLaunchOperations = 2e7;
  const int n = view_.size;
  const int slabs = divide_up(n, kSlab);
  const bool directed = view_.flows.in != nullptr;
  const double each = operations_ / slabs / (directed ? 4 : 2);
  const int stride = static_cast<int>(least<double>(slabs, 1 + kLaunchOperations / each));
  const auto multiply = [&](MultiplyAndTranspose kernel) {
    for (; kernel.first_slab < slabs && !meter.over(); kernel.first_slab += stride) {
      const int count = least(stride, slabs - kernel.first_slab);
      launch_warps(device_, "qapx::qap::multiply", count * divide_up(n, kRowsAtOnce), kernel);
      device_.fence();
      meter.spend(count * each);
    }
  };
  const Square shares{shares_.data(), n, pitch_};
  const Square product{product_.data(), n, pitch_};
  const Square logarithms{logarithms_.data(), n, pitch_};
  const float scale = -step * beta * view_.factor;
  multiply({view_.flows, view_.flows.out, shares, product, 0, 1, 0});
  multiply({view_.links, view_.links.out, product, logarithms, 1 - step, scale, 0});
  if (directed) {
    multiply({view_.flows, view_.flows.in, shares, product, 0, 1, 0});
    multiply({view_.links, view_.links.in, product, logarithms, 1, scale, 0});
  }
  if (meter.over()) return;
  if (view_.loops != nullptr || view_.linear.to != nullptr) {
    launch_warps(device_, "qapx::qap::add_own_costs", n,
                 AddOwnCosts{logarithms, view_, -step * beta});
  }
  balance();
}

std::vector<SoftMatrix::Choice> SoftMatrix::choices(const std::vector<float>& vacant) const {
  const Buffer<float> open(device_, "qapx::qap::vacant", vacant);
  launch_warps(device_, "qapx::qap::choose", view_.size,
               Choose{{shares_.data(), view_.size, pitch_}, open.data(), choices_.data()});
  return choices_.read();
}

}  // namespace qapx::qap::detail
