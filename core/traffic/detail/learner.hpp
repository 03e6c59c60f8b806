// The agents' routes from day to day. Every part knows all routes, and searches for a share of the
// agents. No choice depends on the number of parts.
#pragma once

#include <functional>
#include <vector>

#include "qapx/core/traffic/detail/diary.hpp"
#include "qapx/core/traffic/detail/timed_router.hpp"
#include "qapx/core/traffic/learning.hpp"
#include "qapx/core/traffic/simulation/simulation.hpp"

namespace qapx::traffic::detail {

/// All members but the accessors are collective.
class Learner {
 public:
  /// The references must outlive it. Throws InputError if `start` is of another scenario.
  Learner(const Part& part, const Scenario& scenario, const LearningSettings& settings,
          const PlanSettings& planning, Experience start, std::function<bool()> stop);

  /// Lets agents replan, unless this is the first day. The diary is for the day's simulation.
  Diary& begin_day();

  /// Learns from that day. If `stop` interrupts it, it returns false and learns nothing.
  bool end_day(const Journal& journal);

  [[nodiscard]] const std::vector<Day>& days() const { return known_.days; }

  /// What the agents know after the last complete day.
  [[nodiscard]] const Experience& experience();

 private:
  /// This part's share of the trips that `is_chosen` accepts.
  [[nodiscard]] std::vector<std::uint32_t> choose(
      const std::function<bool(const Trip&)>& is_chosen) const;
  std::optional<Alternatives> search(TimedRouter::Times times,
                                     const std::vector<std::uint32_t>& trips,
                                     const std::vector<Time>& departures);
  std::size_t adopt(NewRoutes own);
  [[nodiscard]] std::optional<double> relative_gap(const std::vector<Time>& departures);
  void compact();

  const Part& part_;
  const Scenario& scenario_;
  LearningSettings settings_;
  std::function<bool()> stop_;
  std::vector<Trip> trips_;
  TimedRouter router_;
  Experience known_;  ///< Its links also hold the new routes of the diary.
  Diary diary_;
  std::int64_t switched_ = 0;
};

}  // namespace qapx::traffic::detail
