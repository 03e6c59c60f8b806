#include "qapx/core/qap/model/bans.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>

#include "qapx/core/error.hpp"

namespace qapx::qap {
namespace {

Matrix<std::uint8_t> allowed_pairs(const Instance& instance) {
  Matrix<std::uint8_t> allowed(instance.facilities(), instance.locations(), 1);
  for (const auto [facility, location] : instance.pins) {
    for (int k = 0; k < instance.locations(); ++k) allowed(facility, k) = 0;
    for (int i = 0; i < instance.facilities(); ++i) allowed(i, location) = 0;
    allowed(facility, location) = 1;
  }
  for (const auto [facility, location] : instance.bans) allowed(facility, location) = 0;
  return allowed;
}

[[noreturn]] void fail_for_lack_of_room(const Instance& instance, std::vector<int> facilities) {
  constexpr std::size_t kMaxNamed = 8;
  std::ranges::sort(facilities);
  std::string names = instance.facility_name(facilities.front());
  if (facilities.size() == 1) {
    throw InputError("no assignment exists: pins and bans leave facility {} no location", names);
  }
  for (std::size_t k = 1; k < std::min(facilities.size(), kMaxNamed); ++k) {
    names += ", " + instance.facility_name(facilities[k]);
  }
  throw InputError(
      "no assignment exists: pins and bans leave the {} facilities {}{} only {} location(s)",
      facilities.size(), names, facilities.size() > kMaxNamed ? ", ..." : "",
      facilities.size() - 1);
}

struct Range {
  Cost low = 0;
  Cost high = 0;
};

/// Bounds the sum of the entries of `weights`, each times some entry of `others`, within +-`limit`.
Range product_range(const Matrix<Cost>& weights, const Matrix<Cost>& others, Cost limit) {
  const auto [least, most] = std::ranges::minmax(others.values());
  __int128 low = 0;
  __int128 high = 0;
  for (const Cost weight : weights.values()) {
    low += std::min(weight * least, weight * most);
    high += std::max(weight * least, weight * most);
  }
  return {static_cast<Cost>(std::max<__int128>(low, -limit)),
          static_cast<Cost>(std::min<__int128>(high, limit))};
}

/// A range that holds the cost of every permutation. A narrow range keeps the penalty, and so the
/// costs, small.
Range cost_range(const Problem& problem) {
  const Cost limit = std::llrint(cost_bound(problem)) + 1;
  const Range by_flow = product_range(problem.flow, problem.distance, limit);
  const Range by_distance = product_range(problem.distance, problem.flow, limit);
  Range range{problem.constant + std::max(by_flow.low, by_distance.low),
              problem.constant + std::min(by_flow.high, by_distance.high)};
  for (int i = 0; i < problem.linear.rows(); ++i) {
    const auto [least, most] = std::ranges::minmax(problem.linear.row(i));
    range.low += least;
    range.high += most;
  }
  return range;
}

}  // namespace

Assignment find_feasible(const Instance& instance) {
  const Matrix<std::uint8_t> allowed = allowed_pairs(instance);
  Assignment location_of(instance.facilities(), kNobody);
  std::vector<int> facility_at(instance.locations(), kNobody);
  for (int newcomer = 0; newcomer < instance.facilities(); ++newcomer) {
    // Search breadth first for a chain of moves that ends at a vacant location.
    std::vector<int> movers{newcomer};
    std::vector<int> wanted_by(instance.locations(), kNobody);
    int vacant = kNobody;
    for (std::size_t next = 0; vacant == kNobody; ++next) {
      if (next == movers.size()) fail_for_lack_of_room(instance, movers);
      for (int k = 0; k < instance.locations() && vacant == kNobody; ++k) {
        if (allowed(movers[next], k) == 0 || wanted_by[k] != kNobody) continue;
        wanted_by[k] = movers[next];
        if (facility_at[k] == kNobody) {
          vacant = k;
        } else {
          movers.push_back(facility_at[k]);
        }
      }
    }
    while (vacant != kNobody) {
      facility_at[vacant] = wanted_by[vacant];
      std::swap(vacant, location_of[facility_at[vacant]]);
    }
  }
  return location_of;
}

Cost add_penalties(Problem& problem, std::span<const Pairing> bans) {
  if (bans.empty()) return kMaxCost;
  const Range range = cost_range(problem);
  const Cost penalty = range.high - range.low + 1;
  if (problem.linear.empty()) problem.linear = Matrix<Cost>(problem.size(), problem.size());
  std::set<std::pair<int, int>> penalised;
  for (const auto [facility, location] : bans) {
    if (penalised.emplace(facility, location).second) problem.linear(facility, location) += penalty;
  }
  if (cost_bound(problem) > kMaxCost) {
    throw InputError(
        "with penalties for the forbidden pairs, costs may reach {:.2e} and overflow 64-bit "
        "arithmetic; give the flows or the distances in a larger unit",
        cost_bound(problem));
  }
  return range.high;
}

int penalty_headroom(const Instance& instance) {
  // A permutation pays at most one penalty for each facility, and costs lie on either side of zero.
  return 1 +
         2 * static_cast<int>(std::min<std::size_t>(instance.bans.size(), instance.facilities()));
}

}  // namespace qapx::qap
