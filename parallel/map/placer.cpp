#include "qapx/parallel/map/placer.hpp"

#include <algorithm>

#include "qapx/core/map/mapper.hpp"
#include "qapx/core/qap/model/detail/inverse.hpp"
#include "qapx/core/qap/search/exhaustive.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::parallel {
namespace {

constexpr double kBisectionShare = 0.75;  // Bisection gets at most this share of the time.
constexpr int kLargestDense = 248;        // Slots. Up to here the dense searches polish best.
// Seconds for each pair of ranks with traffic.
constexpr double kBisectionSetUp = 1.5e-7;
constexpr double kSearchSetUp = 3e-7;

/// Whether a stage would at least get beyond setting up, which cannot be interrupted. Collective.
bool has_time_for(const Placer& placer, const qap::SparseInstance& instance,
                  double seconds_per_pair) {
  double left = placer.effort.seconds - placer.work.seconds();
  placer.world.broadcast(left);
  return left > seconds_per_pair * static_cast<double>(instance.flow.entries.size());
}

/// The best of all ranks' searches with the mapper that `make_mapper` returns.
qap::Permutation bisect_on_ranks(const Placer& placer, const auto& make_mapper, const auto& cost_of,
                                 const qap::Permutation& start) {
  const Communicator& world = placer.world;
  const MapEffort& effort = placer.effort;
  const Stopwatch& work = placer.work;
  const std::int64_t searches = effort.searches.value_or(world.size());
  qap::Permutation best = start;
  struct {
    double cost;
    std::int64_t search;
  } own{HUGE_VAL, 0};
  world.agree([&] {
    const map::Mapper mapper = make_mapper();
    const double begun = work.seconds();
    if (begun >= effort.seconds) placer.no_time_left();
    const double end = begun + (effort.seconds - begun) * kBisectionShare;
    for (std::int64_t search = world.rank(); search < searches; search += world.size()) {
      const std::int64_t turns_left = (searches - search + world.size() - 1) / world.size();
      const double now = work.seconds();
      const double left = end - now;
      if (left <= 0 || SignalTrap::caught()) break;
      const auto stop = [&] {
        placer.progress("bisecting", work.seconds());
        return work.seconds() > now + left / turns_left || SignalTrap::caught();
      };
      qap::Permutation found = mapper.improve(start, subkey(effort.seed, search),
                                              effort.iterations.value_or(qap::kForever), stop);
      found.resize(start.size());
      if (const double cost = cost_of(found); cost < own.cost) {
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

}  // namespace

qap::Permutation Placer::bisect(const qap::Problem& problem, int ranks,
                                const qap::Permutation& start) const {
  return bisect_on_ranks(
      *this, [&] { return map::Mapper(problem, ranks); },
      [&](const qap::Permutation& p) { return static_cast<double>(qap::cost(problem, p)); }, start);
}

qap::Assignment Placer::bisect(const qap::SparseInstance& instance,
                               const qap::Assignment& start) const {
  if (!has_time_for(*this, instance, kBisectionSetUp)) {
    no_time_left();
    return start;
  }
  return bisect_on_ranks(
      *this, [&] { return map::Mapper(instance); },
      [&](const qap::Assignment& a) { return to_double(qap::objective(instance, a)); }, start);
}

qap::RunResult Placer::search(const DeviceSet& devices, const qap::SparseInstance& instance,
                              const qap::Assignment& start) const {
  if (instance.locations() <= kLargestDense) {
    std::optional<qap::Formulation> dense;
    world.agree([&] { dense.emplace(qap::to_dense(instance)); });
    qap::RunResult result = search(devices, dense->problem(), dense->encode(start));
    result.best.permutation = dense->decode(result.best.permutation);
    return result;
  }
  qap::RunResult result;
  result.best.permutation = start;
  const bool signalled = std::ranges::max(world.all_gather(int{SignalTrap::caught()})) != 0;
  result.reason = signalled ? qap::StopReason::signal : qap::StopReason::time_limit;
  if (signalled || !has_time_for(*this, instance, kSearchSetUp)) return result;
  const double left = effort.seconds - work.seconds();
  const qap::Result found = qap::solve(
      Executor(world, devices), instance,
      {.time_limit = std::max(left, 1e-6),
       .iterations = effort.iterations,
       .seed = effort.seed,
       .searches = effort.searches.value_or(0),
       .start = start,
       .on = {.progress = [&](const qap::Progress&) { progress("searching", work.seconds()); }},
       .members = {"embedding", "spectral", "reannealing"}});
  result.best.permutation = found.assignment;
  result.best.finding.iterations = found.iterations;
  result.best.finding.evaluations = found.evaluations;
  result.reason = found.stopped                       ? qap::StopReason::signal
                  : found.proven_optimal              ? qap::StopReason::target
                  : found.stop_reason == "iterations" ? qap::StopReason::iterations
                                                      : qap::StopReason::time_limit;
  return result;
}

/// The solver skips swaps of interchangeable facilities, but not of locations, and the slots of a
/// socket are interchangeable. So the two sides are exchanged, and it assigns a rank to each slot.
qap::RunResult Placer::search(const DeviceSet& devices, qap::Problem problem,
                              const qap::Permutation& start) const {
  std::swap(problem.flow, problem.distance);
  QapSolver solver(world, devices, problem, {{}, {}, effort.searches.value_or(0)});
  qap::RunSpec spec;
  spec.goal.seed = effort.seed;
  spec.goal.start = qap::detail::inverse(start);
  spec.goal.iterations = effort.iterations.value_or(qap::kForever);
  spec.goal.race = effort.iterations ? qap::Race::earliest : qap::Race::first;
  spec.goal.target =
      problem.size() <= qap::kMaxExhaustiveSize ? qap::exhaustive_minimum(problem) : 0;
  spec.time_limit = effort.seconds - work.seconds();
  RunCallbacks callbacks;
  callbacks.progress = [&](double, qap::Cost) { progress("searching", work.seconds()); };
  qap::RunResult result = solver.run(spec, callbacks);
  result.best.permutation = qap::detail::inverse(result.best.permutation);
  return result;
}

}  // namespace qapx::parallel
