// A simulation as one part sees it: plannings at fixed times, and steps of a second between them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "qapx/core/traffic/detail/diary.hpp"
#include "qapx/core/traffic/simulation/border.hpp"
#include "qapx/core/traffic/simulation/kernels.hpp"

namespace qapx::traffic {

/// Counts of the whole job's trips, up to `time`.
struct Census {
  Time time = 0;
  std::int64_t trips = 0;
  std::int64_t departed = 0;
  std::int64_t driving = 0;
  std::int64_t arrived = 0;
  std::int64_t unroutable = 0;
  std::int64_t forced = 0;
  std::int64_t searches = 0;
};

/// Complete on part 0 alone, as is the Journal.
struct Snapshot {
  std::vector<double> seconds;  ///< The links' live times; infinite while closed.
  std::vector<kernels::Sighting> vehicles;
};

struct TripRecord {
  std::uint32_t number;
  std::uint32_t flow;
  std::uint32_t agent;
  Time departure;  ///< kNever if its time has not come.
  Time arrival;    ///< kNever unless it has arrived.
  Time free_time;
  float length;
  std::uint16_t replans;
  Stage stage;
};

struct Journal {
  std::vector<TripRecord> trips;  ///< In the order of the input.
  std::vector<double> volumes;    ///< The vehicles that have left each link.
  std::vector<double> seconds;    ///< The total time that they spent on it.
  double planning_seconds = 0;    ///< On part 0.
  std::size_t device_bytes = 0;   ///< The peak, on part 0.
};

namespace detail {
/// Returns the scenario's `schedule`, or throws if its simulation cannot fit the device.
/// Collective.
std::vector<Trip> checked_schedule(const Part& part, const Scenario& scenario);
}  // namespace detail

/// All members but the accessors are collective.
class Simulation {
 public:
  /// The arguments must outlive it. Throws InputError if the scenario does not fit the device.
  /// Either all parts give a `stop`, or none does. It is called a few times a second, and all parts
  /// stop if it returns true on one.
  Simulation(const Part& part, const Scenario& scenario, const PlanSettings& settings,
             std::function<bool()> stop = {});

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] bool ended() const { return ended_; }

  /// Whether `stop` has ended it. Its census, snapshot and journal are then those so far.
  [[nodiscard]] bool stopped() const { return stopped_; }

  /// Takes steps until `limit` or the next planning, and then skips any time in which nothing
  /// moves. The choice of limits does not change the results.
  void advance(Time limit);

  /// Makes this a day of learning. Call it before the first step; the diary must outlive it.
  void follow(detail::Diary& diary);

  /// Closes the link for good, or opens it if it is closed.
  void toggle(Link link);

  [[nodiscard]] Census census() const;
  [[nodiscard]] Snapshot snapshot(std::int64_t about_vehicles) const;
  [[nodiscard]] Journal journal() const;

 private:
  void take_slice(Time limit);
  void step(bool last);
  void plan();
  void plan_routes(kernels::Occasion occasion, const std::vector<Time>& reopens);
  void write_down(const std::vector<kernels::Wish>& wishes, const std::vector<Route>& routes,
                  std::size_t first_link);
  void skip_idle_time();
  [[nodiscard]] std::vector<Time> reopenings() const;
  [[nodiscard]] Time next_closure_event(Time after) const;
  [[nodiscard]] std::vector<double> live_seconds() const;

  const Part& part_;
  const Scenario& scenario_;
  std::function<bool()> stop_;
  std::vector<Closure> closures_;
  std::vector<Trip> trips_;
  std::vector<std::int32_t> owners_;
  World world_;
  Router router_;
  std::optional<Border> border_;
  detail::Diary* diary_ = nullptr;
  Time now_ = 0;
  Time next_planning_ = 0;
  Time lookahead_ = 1;  ///< The steps left before the next exchange; 0 until they are agreed.
  int turn_ = 0;
  bool ended_ = false;
  bool stopped_ = false;
  std::size_t slice_ = 1;  ///< The steps between two calls of `stop_`.
  std::uint32_t first_unfinished_ = 0;
  std::size_t compact_above_ = 0;
  std::size_t largest_pool_ = 0;
  double planning_seconds_ = 0;
};

}  // namespace qapx::traffic
