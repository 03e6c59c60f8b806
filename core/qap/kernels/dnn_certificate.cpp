// The parts of the DNN bound that must be right, all in double precision. For any symmetric Z and
// any multipliers that are not negative, a permutation x costs at least
//
//   x'(L + tolls + Z)x - m max(0, the greatest eigenvalue of Z on the face).
//
// Gilmore and Lawler's two levels of assignment problems bound the first term, and a Cholesky
// factor the second (Brixius and Goux, 2026). Each rounding here is matched by an allowance.
#include "qapx/core/qap/kernels/detail/tolls.hpp"

namespace qapx::qap::detail {
namespace {

constexpr double kUlp = 0x1p-52;

QAPX_INLINE double magnitude(double value) { return value < 0 ? -value : value; }

/// Writes L + tolls + Z for two facilities, each entry lowered by more than its rounding.
struct LiftCosts {
  static constexpr std::size_t kScratch = TollTable<double>::kBytes + 32 * sizeof(double);
  const LiftedNode* nodes;
  LiftedShape shape;
  int window;
  double* costs;
  PairingBound* bounds;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int number, int pair, std::byte* scratch) const {
    const LiftedNode node = nodes[number];
    const int m = shape.size;
    const int i = pair / m;
    const int k = pair % m;
    auto* const tolls = reinterpret_cast<double*>(scratch + TollTable<double>::kBytes);
    double rebate = 0;  // The constant 2 of the inequality on all three sides, split among them.
    double mass = 0;
    team.each(shape.regions, [&](int region) {
      double toll = 0;
      const auto add = [&](Multipliers sums, int side) {
        toll += toll_on_side<double>(sums, side);
        rebate += 2.0 / 3 * sums.at[3];
        for (const float sum : sums.at) mass += sum;
      };
      if (i != k) each_triple_of(shape, node.multiplier_sum, i, k, region, add);
      tolls[region] = toll;
    });
    rebate = warp_fold<kWarpSize>(team, rebate, Plus());
    mass = warp_fold<kWarpSize>(team, mass, Plus());
    team.barrier();
    const TollTable<double> toll(team, tolls, shape.regions, scratch);

    const double unit = node.penalty / window;
    const double error = (32 * m + 64) * kUlp;
    each_cell(team, m, m, [&](int a, int b) {
      const std::size_t at = static_cast<std::size_t>(i * m + a) * shape.pairings + k * m + b;
      const double sent = node.flow[pair] * node.distance[a * m + b] / 2;
      const double received = node.flow[k * m + i] * node.distance[b * m + a] / 2;
      const double dual = node.dual_sum[at];
      const double extra = dual + toll(node.regions_of[a] ^ node.regions_of[b]) - rebate;
      const double terms = magnitude(sent) + magnitude(received) + unit * (magnitude(dual) + mass);
      costs[number * shape.entries() + at] = sent + received + unit * extra - error * terms;
      if (i == k && a == b) bounds[number * shape.pairings + i * m + a].chance = node.primal[at];
    });
  }
};

/// The assignment problem of the other facilities, given one pairing. A warp searches for shortest
/// augmenting paths, with its lanes on the columns. The paths only yield prices. The bound is then
/// computed from the prices, so it is valid even if they are not optimal.
class RowAssignment {
 public:
  static std::size_t scratch(int size) { return 40 * size + 128; }

  QAPX_INLINE RowAssignment(const double* costs, int m, int i, int a, std::byte* scratch)
      : costs_(costs), m_(m), i_(i), a_(a) {
    Arena arena(scratch);
    price_ = arena.take<double>(m);
    length_ = arena.take<double>(m);
    row_price_ = arena.take<double>(m);
    row_at_ = arena.take<short>(m);
    column_of_ = arena.take<short>(m);
    reached_from_ = arena.take<short>(m);
    settled_ = arena.take<bool>(m);
  }

  template <class Team>
  QAPX_INLINE double bound(Team& team) {
    team.each(m_, [&](int b) {
      price_[b] = 0;
      row_at_[b] = column_of_[b] = -1;
    });
    for (int k = 0; k < m_; ++k) {
      if (k != i_) add(team, k);
    }
    team.each(m_, [&](int k) {
      row_price_[k] = k == i_ ? 0 : cost(k, column_of_[k]) - price_[column_of_[k]];
    });
    team.barrier();
    const double error = (2 * m_ + 8) * kUlp;
    double sum = 0;
    team.each(m_, [&](int b) {
      double lowest = HUGE_VAL;
      for (int k = 0; k < m_; ++k) {
        const double terms = magnitude(cost(k, b)) + magnitude(row_price_[k]);
        if (k != i_) lowest = least(lowest, cost(k, b) - row_price_[k] - error * terms);
      }
      sum += (b == a_ ? 0 : lowest) + row_price_[b] - error * magnitude(row_price_[b]);
    });
    const double own = cost(i_, a_);
    return warp_fold<kWarpSize>(team, sum, Plus()) + (own - error * magnitude(own));
  }

  [[nodiscard]] QAPX_INLINE double row_price(int k) const { return row_price_[k]; }

 private:
  [[nodiscard]] QAPX_INLINE double cost(int k, int b) const { return costs_[k * m_ + b]; }

  /// A sort key that orders nearly as `length` does, with the column in its lowest byte.
  static QAPX_INLINE std::uint64_t key(double length, int column) {
    const std::uint64_t bits = bits_of(length);
    const std::uint64_t ordered = bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63;
    return (ordered & ~std::uint64_t{511}) | column;
  }

  template <class Team>
  QAPX_INLINE void add(Team& team, int first) {
    team.each(m_, [&](int b) {
      length_[b] = HUGE_VAL;
      reached_from_[b] = static_cast<short>(first);
      settled_[b] = b == a_;
    });
    int column = a_;
    double offset = 0;
    for (int row = first; row >= 0;) {
      std::uint64_t nearest = ~std::uint64_t{0};
      team.each(m_, [&](int b) {
        if (b == column) settled_[b] = true;
        if (settled_[b]) return;
        if (const double via = offset + cost(row, b) - price_[b]; via < length_[b]) {
          length_[b] = via;
          reached_from_[b] = static_cast<short>(row);
        }
        nearest = least(nearest, key(length_[b], b));
      });
      column = static_cast<int>(team.min(nearest) & 255);
      row = row_at_[column];
      if (row >= 0) offset = length_[column] - (cost(row, column) - price_[column]);
    }
    const double path = length_[column];
    team.once([&] {
      for (auto b = static_cast<short>(column); b >= 0;) {
        row_at_[b] = reached_from_[b];
        exchange(b, column_of_[row_at_[b]]);
      }
    });
    team.each(m_, [&](int b) {
      if (settled_[b] && b != a_) price_[b] += length_[b] - path;
    });
    team.barrier();
  }

  const double* costs_;
  int m_;
  int i_;
  int a_;
  double* price_;
  double* length_;
  double* row_price_;
  short* row_at_;
  short* column_of_;
  short* reached_from_;
  bool* settled_;
};

struct BoundPairing {
  LiftedShape shape;
  const double* costs;
  PairingBound* bounds;
  double* prices;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int pairing, std::byte* scratch) const {
    const int m = shape.size;
    const std::size_t row = static_cast<std::size_t>(node) * shape.pairings + pairing;
    RowAssignment assignment(costs + row * shape.pairings, m, pairing / m, pairing % m, scratch);
    const double bound = assignment.bound(team);
    if (team.leads()) bounds[row].cost = bound;
    if (prices != nullptr)
      team.each(m, [&](int k) { prices[row * m + k] = assignment.row_price(k); });
  }
};

struct StoreShifted {
  FaceMatrices<double> factor;
  FaceMatrices<double> residual;
  const double* shifts;

  QAPX_INLINE void operator()(int node, int row, int column, double value) const {
    row_of(factor, node, row)[column] = row_of(residual, node, row)[column] =
        (row == column ? shifts[node] : 0) - value;
  }
};

/// Zeroes everything outside the Cholesky factor. The library is column-major, so its lower
/// triangle is the upper one here.
struct KeepTriangle {
  FaceMatrices<double> factor;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int node, int row, std::byte*) const {
    team.each(row, [&](int column) { row_of(factor, node, row)[column] = 0; });
  }
};

}  // namespace

void bound_pairings(const LiftedBatch& batch, int window, PairingBound* bounds, double* prices) {
  auto* const costs = reinterpret_cast<double*>(batch.work);
  launch_over<1>(batch.device, "qapx::dnn::lift_costs", batch.count, batch.shape.pairings,
                 LiftCosts{batch.nodes, batch.shape, window, costs, bounds}, LiftCosts::kScratch);
  launch_over<1>(batch.device, "qapx::dnn::bound_pairings", batch.count, batch.shape.pairings,
                 BoundPairing{batch.shape, costs, bounds, prices},
                 RowAssignment::scratch(batch.shape.size));
}

void factor_duals(const LiftedBatch& batch, const double* shifts) {
  using qapx::detail::Precision;
  Arena arena(batch.work);
  const FaceMatrices<double> factor(batch, arena);
  const FaceMatrices<double> residual(batch, arena);
  const Reflection<double> reflection(batch, arena);
  const LiftedShape& shape = batch.shape;
  const NodeMatrices duals{batch.nodes, true, shape.pairings};
  sum_squares<double>(batch, duals, batch.sums);
  carry_onto_face(batch, duals, reflection, StoreShifted{factor, residual, shifts});
  batch.algebra.cholesky(shape.order, batch.count, factor.values);
  launch_over<4>(batch.device, "qapx::dnn::keep_triangle", batch.count, shape.order,
                 KeepTriangle{factor});
  const qapx::detail::Squares factors{factor.values, Precision::full};
  batch.algebra.multiply(
      shape.order, batch.count,
      {factors, factors, {residual.values, Precision::full}, -1, 1, false, true});
  sum_squares<double>(batch, residual, batch.sums + batch.count * shape.pairings);
}

}  // namespace qapx::qap::detail
