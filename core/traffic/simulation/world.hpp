#pragma once

#include <functional>
#include <vector>

#include "qapx/core/traffic/road_map.hpp"
#include "qapx/core/traffic/simulation/scenario.hpp"
#include "qapx/core/traffic/simulation/state.hpp"

namespace qapx::traffic {

/// The least whole number of seconds that a vehicle stays on the road.
Time crossing_time(const Road& road, double unit);

/// The cap on the link times that planners see. RoadMap raises it to the slowest free-flow time.
double longest_live_seconds(const Scenario& scenario);

/// The scenario's closures, plus a permanent one for each link of capacity 0.
std::vector<Closure> closures_of(const Scenario& scenario);

/// Owns what `State` points to: one part's links, nodes and vehicles.
class World {
 public:
  /// `owners` is empty if there is only one part. The scenario must outlive the world. `stop` is
  /// RoadMap's.
  World(const Device& device, const Scenario& scenario, const std::vector<Trip>& trips,
        const std::vector<std::int32_t>& owners, int self, const std::function<bool()>& stop = {});

  static double bytes_for(const Network& network, std::size_t trips);

  /// The pointers that it returns become invalid when the pool changes.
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
