// Quickest routes on the link times of a day, or of the last days.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "qapx/core/peers.hpp"
#include "qapx/core/traffic/detail/travel_times.hpp"
#include "qapx/core/traffic/road_map.hpp"
#include "qapx/core/traffic/simulation/scenario.hpp"

namespace qapx::traffic::detail {

struct TimedTrip {
  const Flow* flow;
  Time departure;
  std::optional<std::span<const Link>> route;
};

/// The cost of each trip's own route, and its quickest route. A missing route costs kFar.
struct Alternatives {
  std::vector<Cost> own_costs;
  std::vector<Cost> costs;
  std::vector<Route> routes;  ///< The quickest, in `links`.
  std::vector<Link> links;
};

/// Finds quickest routes on time-dependent link times, of which every part has the same copy.
class TimedRouter {
 public:
  enum class Times { today, expected };

  /// The bins cover the `trips`. The part must outlive it. Throws InputError if the times do not
  /// fit the device. Collective.
  TimedRouter(const Part& part, const Scenario& scenario, const std::vector<Trip>& trips,
              Time bin_width, PlanSettings settings);

  /// Returns an empty sheet for a simulation to fill.
  [[nodiscard]] TimeSheet new_sheet() const;

  /// Takes today's times from the sheets of all parts. Collective.
  void read_sheets();

  /// Moves the expected times `weight` 256ths of the way towards today's.
  void expect_today(int weight) const;

  // These save and restore the expected times. `expect` throws InputError if their number is wrong.
  [[nodiscard]] std::vector<std::uint32_t> expected() const { return expected_.read(); }
  void expect(const std::vector<std::uint32_t>& costs) const;

  /// Returns nothing if `go_on` returns false on any part. Collective.
  std::optional<Alternatives> search(Times times, std::span<const TimedTrip> trips,
                                     const std::function<bool()>& go_on);

 private:
  const Part& part_;
  Network reversed_;
  TravelTimes times_;  ///< With today's costs.
  RoadMap map_;
  Buffer<Link> link_of_approach_;
  Buffer<Closure> closures_;
  Buffer<Cost> closed_from_;
  Buffer<TimeSum> sums_;
  Buffer<std::uint32_t> today_;
  Buffer<std::uint32_t> expected_;
  Buffer<TravelTimes> searched_;
  Router router_;
};

}  // namespace qapx::traffic::detail
