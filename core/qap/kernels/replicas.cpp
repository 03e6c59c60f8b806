// Where threads share a replica, a sweep has two phases. In the first each facility tries a swap,
// and claims both facilities if the swap is accepted. In the second a swap is made if it holds both
// claims and no facility that shares a flow with either has a stronger claim. Swaps that are made
// together therefore share no flow, and their deltas add up exactly. The result depends on no
// thread's timing.
#include "qapx/core/qap/sparse/detail/replicas.hpp"

#include <algorithm>

#include "qapx/core/portable/detail/whole_warps.hpp"
#include "qapx/core/portable/loops.hpp"
#include "qapx/core/qap/kernels/detail/launch.hpp"
#include "qapx/core/qap/model/detail/inverse.hpp"

namespace qapx::qap::detail {
namespace {

constexpr int kMostThreads = 1024;

struct Metropolis {
  SparseView problem;
  int* locations;
  int* holders;
  std::int64_t* gains;
  int* partners;
  float* deltas;
  std::uint64_t* claims;
  std::uint64_t key;
  float temperature;
  double per_quantum;

  struct Swap {
    int partner;  ///< kNobody if it is rejected.
    float delta;
  };

  [[nodiscard]] QAPX_INLINE std::size_t offset(int replica) const {
    return static_cast<std::size_t>(replica) * problem.size;
  }

  template <Geometry Kind>
  [[nodiscard]] QAPX_INLINE Swap attempt(int replica, int i, std::uint64_t bits) const {
    constexpr float kHopeless = 16;  // A rise of this many temperatures is always rejected.
    const int* const p = locations + offset(replica);
    const int k = holders[offset(replica) + problem.propose(p, i, bits)];
    if (k == i) return {kNobody, 0};
    const float delta = problem.swap_delta<Kind>(p, i, k);
    if (delta <= 0) return {k, delta};
    if (!(delta < kHopeless * temperature)) return {kNobody, 0};
    const float chance = static_cast<float>(static_cast<int>(mix(bits) >> 40)) * 0x1p-24F;
    return {chance < expf(-delta / temperature) ? k : kNobody, delta};
  }

  /// Returns the gain, in quanta.
  [[nodiscard]] QAPX_INLINE std::int64_t make(int replica, int i, Swap swap) const {
    int* const p = locations + offset(replica);
    exchange(p[i], p[swap.partner]);
    holders[offset(replica) + p[i]] = i;
    holders[offset(replica) + p[swap.partner]] = swap.partner;
    return static_cast<std::int64_t>(-swap.delta * per_quantum);
  }

  /// The least claim is the strongest. A later sweep wins, then an improving swap, and a hash
  /// breaks ties.
  [[nodiscard]] QAPX_INLINE static std::uint64_t claim(std::uint32_t sweep, int i, float delta) {
    const std::uint32_t lot = (i ^ sweep * 0x85ebca6bU) * 0x9e3779b1U;
    return ~(std::uint64_t{sweep + 1} << 33) >> 33 << 33 | std::uint64_t{delta >= 0} << 32 | lot;
  }

  template <Geometry Kind>
  QAPX_INLINE void try_swap(int replica, int i, std::uint32_t sweep) const {
    const std::size_t base = offset(replica);
    const Swap swap =
        attempt<Kind>(replica, i, mix(subkey(key, sweep) + (base + i) * kGoldenGamma));
    partners[base + i] = swap.partner;
    if (swap.partner == kNobody) return;
    deltas[base + i] = swap.delta;
    atomic::fetch_min(claims + base + i, claim(sweep, i, swap.delta));
    atomic::fetch_min(claims + base + swap.partner, claim(sweep, i, swap.delta));
  }

  [[nodiscard]] QAPX_INLINE bool prevails(int replica, int facility, std::uint64_t own) const {
    const std::uint64_t* const all = claims + offset(replica);
    const RowsView& flows = problem.flows;
    bool strongest = all[facility] == own;
    for (auto arc = flows.starts[facility]; strongest && arc < flows.starts[facility + 1]; ++arc) {
      strongest = all[flows.to[arc]] >= own;
    }
    return strongest;
  }

  QAPX_INLINE void settle(int replica, int i, std::uint32_t sweep) const {
    const int k = partners[offset(replica) + i];
    if (k == kNobody) return;
    const float delta = deltas[offset(replica) + i];
    const std::uint64_t own = claim(sweep, i, delta);
    if (!prevails(replica, i, own) || !prevails(replica, k, own)) return;
    if (const std::int64_t gain = make(replica, i, {k, delta}); gain != 0) {
      atomic::add(gains + replica, gain);
    }
  }
};

template <Geometry Kind>
struct SweepInTurn {
  Metropolis all;
  std::int64_t first;
  std::int64_t tries;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team&, int replica, std::byte*) const {
    const Metropolis own = all;  // A local copy lets the compiler rule out aliasing.
    Random random(subkey(own.key, replica) + first * kGoldenGamma);
    int i = static_cast<int>(first % own.problem.facilities);
    std::int64_t gain = 0;
    for (std::int64_t done = 0; done < tries; ++done) {
      const Metropolis::Swap swap = own.attempt<Kind>(replica, i, random.bits());
      if (swap.partner != kNobody) gain += own.make(replica, i, swap);
      if (++i == own.problem.facilities) i = 0;
    }
    own.gains[replica] += gain;
  }
};

template <Geometry Kind>
struct SweepByTeam {
  Metropolis all;
  std::uint32_t first;
  std::uint32_t end;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int replica, std::byte*) const {
    for (std::uint32_t sweep = first; sweep != end; ++sweep) {
      team.each(all.problem.facilities, [&](int i) { all.try_swap<Kind>(replica, i, sweep); });
      team.barrier();
      team.each(all.problem.facilities, [&](int i) { all.settle(replica, i, sweep); });
      team.barrier();
    }
  }
};

template <Geometry Kind>
struct TrySwaps {
  Metropolis all;
  std::uint32_t sweep;

  KOKKOS_FUNCTION void operator()(std::size_t index) const {
    const auto item = static_cast<int>(index);
    all.try_swap<Kind>(item / all.problem.facilities, item % all.problem.facilities, sweep);
  }
};

struct SettleSwaps {
  Metropolis all;
  std::uint32_t sweep;

  KOKKOS_FUNCTION void operator()(std::size_t index) const {
    const auto item = static_cast<int>(index);
    all.settle(item / all.problem.facilities, item % all.problem.facilities, sweep);
  }
};

struct Adopt {
  const int* parents;
  int* locations;
  int* holders;
  std::int64_t* gains;
  int size;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team& team, int replica, std::byte*) const {
    const std::size_t parent = parents[replica];
    const std::size_t child = replica;
    if (parent == child) return;
    team.copy(locations + child * size, locations + parent * size, size);
    team.copy(holders + child * size, holders + parent * size, size);
    if (team.leads()) gains[child] = gains[parent];
  }
};

TeamShape team_for(int facilities) {
  return {kWideTeams ? qapx::detail::whole_warps(std::min(facilities, kMostThreads)) : 1, 0};
}

}  // namespace

ReplicaLayout usual_layout(const DeviceTraits& device, int facilities) {
  constexpr int kLargestForTeam = 4096;
  constexpr int kLargestForCore = 32768;
  if (!device.is_gpu()) {
    const bool shared = device.units > 1 && facilities > kLargestForCore;
    return shared ? ReplicaLayout{Sweep::by_device, 1}
                  : ReplicaLayout{Sweep::in_turn, device.units};
  }
  if (facilities > kLargestForTeam) {
    return {Sweep::by_device, std::max(1, device.units * kMostThreads / facilities)};
  }
  return {Sweep::by_team, team_for(facilities).resident(device, kMostThreads)};
}

Replicas::Replicas(const Device& device, const SparseView& view, ReplicaLayout layout,
                   double quantum)
    : device_(device),
      view_(view),
      layout_(layout),
      quantum_(quantum),
      locations_(device, "qapx::qap::locations",
                 static_cast<std::size_t>(layout.count) * view.size),
      holders_(device, "qapx::qap::holders", locations_.size()),
      gains_(device, "qapx::qap::gains", layout.count),
      parents_(device, "qapx::qap::parents", layout.count),
      partners_(device, "qapx::qap::partners",
                layout.sweep == Sweep::in_turn ? 0 : locations_.size()),
      deltas_(device, "qapx::qap::deltas", partners_.size()),
      claims_(device, "qapx::qap::claims", partners_.size()) {}

void Replicas::load(const Permutation& permutation) {
  locations_.write(permutation);
  holders_.write(inverse(permutation));
  gains_.zero();
  if (claims_.size() > 0) claims_.write(std::vector(claims_.size(), ~std::uint64_t{0}));
  adopt(std::vector(layout_.count, 0));
  tries_ = 0;
}

std::int64_t Replicas::advance(std::int64_t tries, float temperature, std::uint64_t key) {
  const int m = view_.facilities;
  const int count = layout_.count;
  const Metropolis all{view_,
                       locations_.data(),
                       holders_.data(),
                       gains_.data(),
                       partners_.data(),
                       deltas_.data(),
                       claims_.data(),
                       key,
                       temperature,
                       1 / quantum_};
  if (layout_.sweep != Sweep::in_turn) tries = round_up<std::int64_t>(tries, m);
  const auto first = static_cast<std::uint32_t>(tries_ / m);
  const auto end = static_cast<std::uint32_t>((tries_ + tries) / m);
  with_geometry(view_.geometry, [&]<class Tag>(Tag) {
    if (layout_.sweep == Sweep::in_turn) {
      launch<1, 1>(device_, "qapx::qap::sweep_in_turn", count, {},
                   SweepInTurn<Tag::kKind>{all, tries_, tries});
    } else if (layout_.sweep == Sweep::by_team) {
      launch<kMostThreads, 1>(device_, "qapx::qap::sweep_by_team", count, team_for(m),
                              SweepByTeam<Tag::kKind>{all, first, end});
    } else {
      for (std::uint32_t sweep = first; sweep != end; ++sweep) {
        for_each(device_, "qapx::qap::try_swaps", count * m, TrySwaps<Tag::kKind>{all, sweep});
        for_each(device_, "qapx::qap::settle_swaps", count * m, SettleSwaps{all, sweep});
      }
    }
  });
  device_.fence();
  tries_ += tries;
  return tries;
}

std::vector<double> Replicas::gains() const {
  std::vector<double> gains;
  for (const std::int64_t quanta : gains_.read()) gains.push_back(quanta * quantum_);
  return gains;
}

void Replicas::adopt(const std::vector<int>& parents) {
  parents_.write(parents);
  launch<kMostThreads, 1>(
      device_, "qapx::qap::adopt", layout_.count, team_for(view_.size),
      Adopt{parents_.data(), locations_.data(), holders_.data(), gains_.data(), view_.size});
}

Permutation Replicas::permutation(int replica) const {
  return locations_.read(static_cast<std::size_t>(replica) * view_.size, view_.size);
}

}  // namespace qapx::qap::detail
