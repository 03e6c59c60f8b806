// Static traffic assignment: the link volumes at which no traveller has a cheaper route (Wardrop,
// 1952), by Dial's Algorithm B (2006). docs/traffic-assignment.md gives the model and the method.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "qapx/core/peers.hpp"
#include "qapx/core/traffic/demand.hpp"

namespace qapx::traffic {

inline constexpr std::size_t kMostClasses = 100;
inline constexpr std::size_t kMostSkims = 200'000'000;

/// Travellers with the same generalised cost: a link's time, plus these factors times its toll and
/// its length.
struct UserClass {
  std::string name{};
  Demand demand{};  ///< Times of day, planners and routes play no part.
  double toll_factor = 0;
  double distance_factor = 0;
  double pce = 1;  ///< Passenger car equivalents: what one vehicle adds to a link's volume.
};

struct StaticScenario {
  Network network;
  std::vector<UserClass> classes;
  /// Minimise the total cost, instead of seeking the user equilibrium.
  bool system_optimum = false;

  [[nodiscard]] double trips() const;
  /// The trips in passenger car equivalents.
  [[nodiscard]] double load() const;
};

/// The share of one origin's traffic to a node that arrives by this link.
struct LinkShare {
  Link link;
  double share;
};

/// The links that the traffic of one class from one origin uses. They form no cycle.
struct Bush {
  std::uint32_t user_class;
  Node origin;
  std::uint64_t links;  ///< The number of its links.
};

struct Bushes {
  std::vector<Bush> bushes;
  std::vector<LinkShare> links;  ///< Those of each bush in turn.
};

struct EquilibriumSettings {
  double gap = 1e-6;  ///< The relative gap at which it ends.
  int iterations = 10000;
  double time_limit = HUGE_VAL;  ///< Seconds. The results are gathered after that.
  bool skims = false;            ///< Whether to return skims for all pairs of zones.
  bool keep_bushes = false;      ///< Whether to return the bushes.
};

/// The state after one iteration. Iteration 0 only loads the network.
struct Convergence {
  int iteration = 0;
  /// The total cost of all trips divided by that of their cheapest routes, minus 1.
  double relative_gap = 0;
  double objective = 0;  ///< Beckmann's, or the total cost under `system_optimum`.
  double seconds = 0;
};

/// The totals along a cheapest route under the final times. All are infinite if there is no route.
struct Skim {
  double cost = HUGE_VAL;
  double time = HUGE_VAL;
  double length = HUGE_VAL;
  double toll = HUGE_VAL;
};

struct ClassResult {
  std::vector<double> volumes;  ///< Vehicles on each link.
  std::vector<Skim> flows;      ///< For each flow of the class's demand.
  std::vector<Skim> skims;      ///< From each zone to each, row by row.
};

enum class Ending { converged, iterations, time_limit, stalled, stopped };

/// Complete on part 0 alone. Times and costs are in the network's unit.
struct Equilibrium {
  std::vector<double> volumes;  ///< In passenger car equivalents.
  std::vector<double> times;    ///< Infinite for a closed link.
  std::vector<ClassResult> classes;
  std::vector<Node> zones;  ///< The nodes at which flows start or end, in rising order.
  Bushes bushes;
  std::vector<Convergence> history;  ///< Empty if it was stopped before the network was loaded.
  Ending ending = Ending::converged;
  double total_time = 0;  ///< The three totals are over all vehicles.
  double total_cost = 0;
  double total_length = 0;
  double unroutable = 0;  ///< The trips that have no route.
};

struct EquilibriumCallbacks {
  std::function<void(const Convergence&)> progress;
  std::function<bool()> stop;  ///< If it returns true on any part, all parts stop.
};

/// Each part holds the bushes of a share of the origins. It starts from those in `start`, which may
/// stem from another demand, and need not reach all nodes. Collective.
Equilibrium equilibrate(const Part& part, const StaticScenario& scenario, const Bushes& start,
                        const EquilibriumSettings& settings, const EquilibriumCallbacks& callbacks);

}  // namespace qapx::traffic
