// One list of alarms from the findings of the monitors and the alarms of the scores.
//
// The monitors keep to the rate of false alarms, and name the kind of a change. The score does
// neither: a spike of heavy-tailed noise lifts it, and so does each edge of a square wave. So its
// alarm waits. It is raised only if the stream's monitor then suspects a change and names none.
#pragma once

#include <deque>
#include <limits>
#include <span>
#include <vector>

#include "qapx/core/sst/rows.hpp"

namespace qapx::sst::detail {

class Arbiter {
 public:
  explicit Arbiter(Kinds kinds) : kinds_(kinds) {}

  /// `of_scores` are the alarms that the scores of `rows` would raise alone. They and the result
  /// are sorted by row.
  std::vector<Alarm> judge(const Rows& rows, std::span<const Channel> channels,
                           std::span<const Alarm> of_scores);

 private:
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::min();

  struct Stream {
    std::int64_t last_alarm = kNever;
    std::int64_t last_suspicion = kNever;
  };

  Kinds kinds_;
  std::vector<Stream> streams_;
  std::deque<Alarm> waiting_;
};

}  // namespace qapx::sst::detail
