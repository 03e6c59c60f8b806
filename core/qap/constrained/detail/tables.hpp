// A constrained problem as plain pointers, with the formulas that the host and the kernel share.
#pragma once

#include <cstddef>
#include <cstdint>

#include "qapx/core/portable/intrinsics.hpp"
#include "qapx/core/qap/problem.hpp"

namespace qapx::qap::detail {

/// One end of a separation.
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
  double typical_change = 1;  ///< Of the cost, in a random move.
  double typical_size = 1;
  double typical_span = 1;
};

struct ConstrainedTables : ConstrainedShape {
  /// A broken separation counts so much, and as much again for each typical span that it is off.
  static constexpr int kBrokenTether = 16;

  const double* flows;        ///< Terms x m x m, with diagonals of zeros.
  const double* distances;    ///< Terms x n x n.
  const double* round_trips;  ///< Likewise: there and back, less both distances within.
  const double* linear;       ///< m x n.
  const std::uint8_t* banned;
  const std::int64_t* sizes;
  const std::int64_t* capacities;
  const double* spans;       ///< The distances that separations refer to, if there are any.
  const int* tether_starts;  ///< Of each facility's tethers, and their end.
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

  /// What a swap changes beyond the sum of its two halves, each made with the other left in place.
  [[nodiscard]] QAPX_INLINE double swap_correction(const Move& move) const {
    double cost = 0;
    for (int t = 0; t < terms; ++t)
      cost += flow_row(t, move.facility)[move.partner] *
              round_trips[(std::size_t(t) * n + move.from) * n + move.to];
    return cost;
  }

  /// 0 if the separation is kept between these two locations.
  [[nodiscard]] QAPX_INLINE int breach(const Tether& tether, int k, int l) const {
    const double there = spans[k * n + l];
    const double back = spans[l * n + k];
    const double off =
        greatest(tether.least - least(there, back), greatest(there, back) - tether.most);
    if (off <= 0) return 0;
    return kBrokenTether + static_cast<int>(kBrokenTether * least(off / typical_span, 64.0));
  }

  /// Of all separations of a facility at `location`, but for those from `ignored`.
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
