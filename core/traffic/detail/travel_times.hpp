// The links' times by the time of day: as a simulation records them, and as searches read them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "qapx/core/traffic/demand.hpp"
#include "qapx/core/traffic/roads.hpp"

namespace qapx::traffic::detail {

/// A link has two times: from entering it to leaving it, and from a departure to entering it.
enum Passage : std::uint32_t { kCrossing, kStarting };

/// Equal intervals of the day. The last one also covers all later times.
struct TimeBins {
  Time first = 0;
  Time width = 1;
  std::uint32_t count = 0;
  Link links = 0;

  [[nodiscard]] QAPX_INLINE std::size_t cells() const { return cell(count, kCrossing, 0); }
  [[nodiscard]] QAPX_INLINE std::size_t cell(std::size_t bin, Passage passage, Link link) const {
    return (2 * bin + passage) * links + link;
  }
};

struct TimeSum {
  std::int64_t seconds;
  std::int64_t vehicles;
};

/// Only one node writes to a cell: a link's head for kCrossing, and its tail for kStarting.
struct TimeSheet {
  TimeBins bins;
  TimeSum* sums = nullptr;  ///< Null if nothing is recorded.

  QAPX_INLINE void record(Link link, Passage passage, Time from, Time until) const {
    if (sums == nullptr) return;
    const std::uint32_t bin =
        least<std::uint32_t>((from - bins.first) / bins.width, bins.count - 1);
    TimeSum& sum = sums[bins.cell(bin, passage, link)];
    sum.seconds += until - from;
    ++sum.vehicles;
  }
};

/// A cell holds the cost for a vehicle that comes at the middle of its bin; between two middles the
/// cost is interpolated. From bin to bin it falls by at most a bin's width, so nobody arrives
/// earlier by coming later, and Dijkstra's algorithm stays exact (Kaufman and Smith, 1993).
struct TravelTimes {
  TimeBins bins;
  int shift;     ///< A bin lasts 2^shift units of cost.
  Cost dearest;  ///< The greatest cost of a cell.
  const std::uint32_t* costs;
  const Cost* closed_from;  ///< When each link closes for good, by the `clock`.
  /// The link of each of Roads::approaches, in the roads that are searched.
  const Link* link_of_approach;

  /// Converts a time of day to units of cost, counted from the middle of the first bin.
  [[nodiscard]] QAPX_INLINE Cost clock(Time time) const {
    return (Cost{time - bins.first} << shift) / bins.width - (Cost{1} << shift) / 2;
  }

  /// The time at which a vehicle that begins the passage at `now` completes it.
  [[nodiscard]] QAPX_INLINE Cost pass(Link link, Passage passage, Cost now) const {
    const Cost within = least(greatest<Cost>(now, 0), Cost{bins.count - 1} << shift);
    const Cost bin = within >> shift;
    const Cost before = costs[bins.cell(bin, passage, link)];
    const Cost next = costs[bins.cell(least<Cost>(bin + 1, bins.count - 1), passage, link)];
    return now + before + ((next - before) * (within - (bin << shift)) >> shift);
  }

  /// The cost of a route that starts at `start`, once this link is added to its `cost` so far. It
  /// is kFar if the link is closed.
  [[nodiscard]] QAPX_INLINE Cost after(Link link, Cost start, Cost cost) const {
    const Cost entry = cost == 0 ? pass(link, kStarting, start) : start + cost;
    if (entry >= closed_from[link]) return kFar;
    return least(pass(link, kCrossing, entry) - start, kFar);
  }
};

}  // namespace qapx::traffic::detail
