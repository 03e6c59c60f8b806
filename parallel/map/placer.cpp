#include "qapx/parallel/map/placer.hpp"

#include <algorithm>

#include "qapx/core/map/mapper.hpp"
#include "qapx/core/qap/search/exhaustive.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::parallel {
namespace {

constexpr double kBisectionShare = 0.75;  // Of the time, at most.

qap::Permutation inverse(const qap::Permutation& permutation) {
  qap::Permutation result(permutation.size());
  for (int k = 0; k < std::ssize(permutation); ++k) result[permutation[k]] = k;
  return result;
}

}  // namespace

qap::Permutation Placer::bisect(const qap::Problem& problem, int ranks,
                                const qap::Permutation& start) const {
  const std::int64_t searches = effort.searches.value_or(world.size());
  qap::Permutation best = start;
  struct {
    qap::Cost cost;
    std::int64_t search;
  } own{qap::kNoCost, 0};
  world.agree([&] {
    const map::Mapper mapper(problem, ranks);
    const double begun = work.seconds();
    if (begun >= effort.seconds) no_time_left();
    const double end = begun + (effort.seconds - begun) * kBisectionShare;
    for (std::int64_t search = world.rank(); search < searches; search += world.size()) {
      const std::int64_t turns_left = (searches - search + world.size() - 1) / world.size();
      const double now = work.seconds();
      const double left = end - now;
      if (left <= 0 || SignalTrap::caught()) break;
      const auto stop = [&] {
        progress("bisecting", work.seconds());
        return work.seconds() > now + left / turns_left || SignalTrap::caught();
      };
      qap::Permutation found = mapper.improve(start, subkey(effort.seed, search),
                                              effort.iterations.value_or(qap::kForever), stop);
      if (const qap::Cost cost = qap::cost(problem, found); cost < own.cost) {
        own = {cost, search};
        best = std::move(found);
      }
    }
  });
  const auto all = world.all_gather(own);
  const auto winner = std::ranges::min_element(
      all, {}, [](const auto& entry) { return std::pair(entry.cost, entry.search); });
  world.broadcast_span(std::span(best), static_cast<int>(winner - all.begin()));
  return best;
}

/// The solver passes over swaps of interchangeable facilities, but not of locations, and the
/// slots of a socket are interchangeable. So it is asked for the rank of each slot.
qap::RunResult Placer::search(const DeviceSet& devices, qap::Problem problem,
                              const qap::Permutation& start) const {
  std::swap(problem.flow, problem.distance);
  QapSolver solver(world, devices, problem, {{}, {}, effort.searches.value_or(0)});
  qap::RunSpec spec;
  spec.goal.seed = effort.seed;
  spec.goal.start = inverse(start);
  spec.goal.iterations = effort.iterations.value_or(qap::kForever);
  spec.goal.race = effort.iterations ? qap::Race::earliest : qap::Race::first;
  spec.goal.target =
      problem.size() <= qap::kMaxExhaustiveSize ? qap::exhaustive_minimum(problem) : 0;
  spec.time_limit = effort.seconds - work.seconds();
  RunCallbacks callbacks;
  callbacks.progress = [&](double, qap::Cost) { progress("searching", work.seconds()); };
  qap::RunResult result = solver.run(spec, callbacks);
  result.best.permutation = inverse(result.best.permutation);
  return result;
}

}  // namespace qapx::parallel
