// A constrained problem as plain pointers, with the formulas that the host and the kernel share.
#pragma once

#include <cstddef>
#include <cstdint>

#include "qapx/core/portable/intrinsics.hpp"
#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {

/// A separation as one of its facilities sees it: the other facility and the range of distances.
struct Tether {
  int other;
  double least;
  double most;
};

/// In how many facilities a layout may differ from a reference layout.
struct Differences {
  int least;
  int most;

  [[nodiscard]] QAPX_INLINE int excess(int count) const {
    return count < least ? least - count : count > most ? count - most : 0;
  }
};

/// A facility goes to another location. Its partner there, if any, comes to take its place.
struct Move {
  int facility;
  int partner;
  int from;
  int to;
};

struct ConstrainedShape {
  int m = 0;  ///< Facilities.
  int n = 0;  ///< Locations.
  int terms = 0;
  bool unit_sizes = true;
  bool has_room = false;      ///< Whether a facility can ever move without a partner.
  bool limits_moves = false;  ///< If so, the first reference is the origin.
  double ceiling = 0;         ///< Above every cost's magnitude.
  double margin = 0;          ///< Costs that differ by less are equal.
  double typical_change = 1;  ///< The mean change of the cost in a random move.
  double typical_size = 1;
  double typical_span = 1;
};

struct ConstrainedTables : ConstrainedShape {
  /// A broken separation counts as a violation of this size, plus as much again for each
  /// `typical_span` by which the distance is out of range.
  static constexpr int kBrokenTether = 16;

  const double* flows;        ///< Terms x m x m, with diagonals of zeros.
  const double* distances;    ///< Terms x n x n.
  const double* round_trips;  ///< Terms x n x n: d(k, l) + d(l, k) - d(k, k) - d(l, l).
  const double* linear;       ///< m x n.
  const std::uint8_t* banned;
  const std::int64_t* sizes;
  const std::int64_t* capacities;
  const double* spans;       ///< The distances that separations refer to, if there are any.
  const int* tether_starts;  ///< Offsets into `tethers`: one for each facility, and the end.
  const Tether* tethers;
  const int* references;  ///< Layouts, end to end.
  const Differences* differences;
  int reference_count;

  [[nodiscard]] QAPX_INLINE int cell(int facility, int location) const {
    return facility * n + location;
  }
  [[nodiscard]] QAPX_INLINE const double* flow_row(int term, int facility) const {
    return flows + (std::size_t(term) * m + facility) * m;
  }
  [[nodiscard]] QAPX_INLINE const double* distance_row(int term, int location) const {
    return distances + (std::size_t(term) * n + location) * n;
  }
  [[nodiscard]] QAPX_INLINE const int* reference(int index) const { return references + index * m; }

  /// The cost of the pair if facility i is at k and facility j is at l.
  [[nodiscard]] QAPX_INLINE double pair_cost(int i, int j, int k, int l) const {
    double cost = 0;
    for (int t = 0; t < terms; ++t) cost += flow_row(t, i)[j] * distance_row(t, k)[l];
    return cost;
  }

  /// The change of a swap, minus the changes of its two moves if each were made alone.
  [[nodiscard]] QAPX_INLINE double swap_correction(const Move& move) const {
    double cost = 0;
    for (int t = 0; t < terms; ++t)
      cost += flow_row(t, move.facility)[move.partner] *
              round_trips[(std::size_t(t) * n + move.from) * n + move.to];
    return cost;
  }

  /// How badly the separation is broken between locations k and l; 0 if it holds.
  [[nodiscard]] QAPX_INLINE int breach(const Tether& tether, int k, int l) const {
    const double there = spans[k * n + l];
    const double back = spans[l * n + k];
    const double off =
        greatest(tether.least - least(there, back), greatest(there, back) - tether.most);
    if (off <= 0) return 0;
    return kBrokenTether + static_cast<int>(kBrokenTether * least(off / typical_span, 64.0));
  }

  /// The summed breaches of a facility at `location`, except its separations from `ignored`.
  [[nodiscard]] QAPX_INLINE std::int64_t breaches(const int* at, int facility, int location,
                                                  int ignored = kNobody) const {
    std::int64_t sum = 0;
    for (int k = tether_starts[facility]; k < tether_starts[facility + 1]; ++k) {
      if (tethers[k].other != ignored) sum += breach(tethers[k], location, at[tethers[k].other]);
    }
    return sum;
  }
};

}  // namespace qapx::qap::detail
