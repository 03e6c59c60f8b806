#include "qapx/core/traffic/equilibrium.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "qapx/core/error.hpp"
#include "qapx/core/stopwatch.hpp"
#include "qapx/core/traffic/detail/forest.hpp"

namespace qapx::traffic {
namespace {

using detail::Forest;
using detail::Origin;
using detail::Visit;

constexpr int kShiftsOfPart = 20;
/// Pairs whose costs differ by less than this share of the mean trip's excess cost are left alone.
constexpr double kNegligibleShare = 0.2;
/// After this many iterations without a new least gap or objective, rounding has stalled the run.
constexpr int kPatience = 100;

/// Fills in all that follows from each class's passenger car equivalents on the links, and returns
/// the objective.
double evaluate(const StaticScenario& scenario, std::vector<std::vector<double>> by_class,
                Equilibrium& result) {
  const std::vector<Road>& roads = scenario.network.links;
  result.volumes.assign(roads.size(), 0);
  result.times.assign(roads.size(), HUGE_VAL);
  result.total_time = result.total_cost = result.total_length = 0;
  long double objective = 0;
  for (Link link = 0; link < roads.size(); ++link) {
    const Road& road = roads[link];
    if (road.capacity == 0) continue;
    double& volume = result.volumes[link];
    for (const std::vector<double>& volumes : by_class) volume += volumes[link];
    const detail::Bpr law = detail::Bpr::of(road, 1, false);
    const double time = result.times[link] = law.time(volume);
    objective += scenario.system_optimum ? volume * time : law.integral(volume);
    for (std::size_t kind = 0; kind < by_class.size(); ++kind) {
      const UserClass& users = scenario.classes[kind];
      const double fixed = detail::fixed_cost(road, users.toll_factor, users.distance_factor);
      objective += by_class[kind][link] * fixed;
      const double vehicles = by_class[kind][link] /= users.pce;
      result.total_time += vehicles * time;
      result.total_cost += vehicles * (time + fixed);
      result.total_length += vehicles * road.length;
    }
  }
  result.classes.resize(by_class.size());
  for (std::size_t kind = 0; kind < by_class.size(); ++kind)
    result.classes[kind].volumes = std::move(by_class[kind]);
  return static_cast<double>(objective);
}

double relative_gap(detail::BushCosts costs) {
  if (costs.excess <= 0) return 0;
  // The cheapest routes may all cost 0, so the divisor needs a floor.
  return costs.excess / std::max(costs.total - costs.excess, 1e-16 * costs.excess);
}

std::optional<Ending> verdict(const std::vector<Convergence>& history,
                              const EquilibriumSettings& settings) {
  const Convergence& last = history.back();
  if (last.relative_gap <= settings.gap) return Ending::converged;
  if (last.iteration >= settings.iterations) return Ending::iterations;
  const int last_gain =
      std::max(std::ranges::min(history, {}, &Convergence::relative_gap).iteration,
               std::ranges::min(history, {}, &Convergence::objective).iteration);
  if (last.iteration - last_gain >= kPatience) return Ending::stalled;
  return std::nullopt;
}

/// Improves each bush once, and then balances its pairs many times, which is far cheaper. Returns
/// false if it was cut short.
bool iterate(Forest& forest, double negligible) {
  // Each part takes only its share of a step, so more parts need more steps.
  const int shifts = kShiftsOfPart * (forest.weight() + 1);
  bool goes_on = forest.visit(Visit::improve, negligible);
  for (int shift = 0; shift < shifts && goes_on; ++shift)
    goes_on = forest.visit(Visit::shift, negligible);
  return goes_on;
}

/// The skims of the flows and, if they are wanted, of all pairs of zones. Collective.
void gather_skims(Peers& peers, const StaticScenario& scenario, const detail::Origins& origins,
                  Forest& forest, bool all_pairs, Equilibrium& result) {
  const std::span<const Node> zones = all_pairs ? origins.zones() : std::span<const Node>();
  forest.price_by_time();
  const std::vector<Skim> skims = peers.gather(forest.skims([&](const Origin& origin) {
    std::vector<Node> ends(zones.begin(), zones.end());
    const std::vector<Flow>& flows = scenario.classes[origin.user_class].demand.flows;
    for (const std::uint32_t flow : origin.flows)
      ends.push_back(end_of(scenario.network, flows[flow]));
    return ends;
  }));
  if (peers.self() != 0) return;

  for (std::size_t kind = 0; kind < result.classes.size(); ++kind) {
    result.classes[kind].flows.resize(scenario.classes[kind].demand.flows.size());
    result.classes[kind].skims.resize(zones.size() * zones.size());
  }
  auto next = skims.begin();
  for (int part = 0; part < peers.count(); ++part) {
    for (const Origin& origin : origins.share(part, peers.count())) {
      ClassResult& own = result.classes[origin.user_class];
      const std::size_t row = std::ranges::lower_bound(zones, origin.node) - zones.begin();
      for (std::size_t k = 0; k < zones.size(); ++k) own.skims[row * zones.size() + k] = *next++;
      for (const std::uint32_t flow : origin.flows) {
        if (std::isinf(next->cost))
          result.unroutable += scenario.classes[origin.user_class].demand.flows[flow].count;
        own.flows[flow] = *next++;
      }
    }
  }
}

}  // namespace

double StaticScenario::trips() const {
  double sum = 0;
  for (const UserClass& users : classes) sum += users.demand.trips();
  return sum;
}

double StaticScenario::load() const {
  double sum = 0;
  for (const UserClass& users : classes) sum += users.pce * users.demand.trips();
  return sum;
}

Equilibrium equilibrate(const Part& part, const StaticScenario& scenario, const Bushes& start,
                        const EquilibriumSettings& settings,
                        const EquilibriumCallbacks& callbacks) {
  const Stopwatch clock;
  const detail::Origins origins(scenario, settings.skims);
  Equilibrium result;
  result.zones = origins.zones();
  if (settings.skims && origins.size() * result.zones.size() > kMostSkims) {
    throw InputError("{} zones have {} skims, beyond the limit of {}", result.zones.size(),
                     origins.size() * result.zones.size(), kMostSkims);
  }
  const double trips = scenario.load();

  // The time limit applies only once the network has been loaded.
  Forest forest(part, scenario, origins, [&] {
    return callbacks.stop() || (!result.history.empty() && clock.seconds() > settings.time_limit);
  });
  if (!forest.plant(start)) {
    result.ending = Ending::stopped;
    return result;
  }
  for (bool cut_short = false;;) {
    const detail::BushCosts costs = forest.measure();
    const double objective = evaluate(scenario, forest.class_volumes(), result);
    result.history.push_back(
        {static_cast<int>(result.history.size()), relative_gap(costs), objective, clock.seconds()});
    callbacks.progress(result.history.back());
    std::optional<Ending> ending = verdict(result.history, settings);
    if (!ending && cut_short)
      ending = part.peers.sum(callbacks.stop() ? 1 : 0) > 0 ? Ending::stopped : Ending::time_limit;
    if (ending) {
      result.ending = *ending;
      break;
    }
    cut_short = !iterate(forest, kNegligibleShare * costs.excess / trips);
  }
  gather_skims(part.peers, scenario, origins, forest, settings.skims, result);
  if (settings.keep_bushes) result.bushes = forest.bushes();
  return result;
}

}  // namespace qapx::traffic
