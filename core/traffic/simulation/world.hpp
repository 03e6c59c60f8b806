#pragma once

#include <functional>
#include <vector>

#include "qapx/core/traffic/road_map.hpp"
#include "qapx/core/traffic/simulation/scenario.hpp"
#include "qapx/core/traffic/simulation/state.hpp"

namespace qapx::traffic {

/// The whole seconds that a vehicle stays on the road at least.
Time crossing_time(const Road& road, double unit);

/// Planners see no link as slower than this, or than the slowest at free flow.
double longest_live_seconds(const Scenario& scenario);

/// The scenario's, and one for each link that has no capacity.
std::vector<Closure> closures_of(const Scenario& scenario);

/// Owns what `State` points to: one part's links, nodes and vehicles.
class World {
 public:
  /// `owners` is empty if there is only one part. The scenario must outlive the world. `stop` is
  /// RoadMap's.
  World(const Device& device, const Scenario& scenario, const std::vector<Trip>& trips,
        const std::vector<std::int32_t>& owners, int self, const std::function<bool()>& stop = {});

  static double bytes_for(const Network& network, std::size_t trips);

  /// It is outdated once the pool has changed.
  [[nodiscard]] State state() const;

  /// Takes the links' `reopens`, and returns whether any has changed.
  bool set_closures(const std::vector<Time>& reopens);

  RoadMap map;
  RoutePool pool;
  Buffer<Vehicle> vehicles;
  Buffer<Exit> exits;
  Buffer<Counters> counters;
  std::uint32_t opened = 0;
  detail::TimeSheet sheet = {};

 private:
  const Scenario& scenario_;
  int self_;
  std::vector<Rule> host_rules_;
  Buffer<Link> in_;
  Buffer<std::int32_t> owners_;
  Buffer<Errand> errands_;
  Buffer<Rule> rules_;
  Buffer<Entry> entries_;
  Buffer<Depot> depots_;
  Buffer<Time> wakes_;
  Buffer<Change> changes_;
  Buffer<Letter> letters_;
};

}  // namespace qapx::traffic
