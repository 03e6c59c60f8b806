// A sparse problem as kernels read it, and what a swap costs in it.
//
//   cost(p) = factor * sum over linked pairs i < j of (out_ij d(p_i, p_j) + in_ij d(p_j, p_i))
//             + sum_i (linear(i, p_i) + loops_i own_distances(p_i))
//
// Unless the distances are directed, `out` holds the mean of both directions and `in` is null.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "qapx/core/portable/intrinsics.hpp"
#include "qapx/core/portable/random.hpp"

namespace qapx::qap::detail {

/// Compressed rows, with sorted columns. All pointers are null where there are no entries.
struct RowsView {
  const std::uint32_t* starts;
  const int* to;
  const float* out;
  const float* in;

  static constexpr std::uint32_t kAbsent = ~std::uint32_t{0};

  [[nodiscard]] QAPX_INLINE int degree(int row) const {
    return static_cast<int>(starts[row + 1] - starts[row]);
  }

  /// The place of an entry, or kAbsent.
  [[nodiscard]] QAPX_INLINE std::uint32_t find(int row, int column) const {
    std::uint32_t at = starts[row];
    int count = degree(row);
    if (count == 0) return kAbsent;
    while (count > 1) {
      const int half = count / 2;
      at += to[at + half] <= column ? half : 0;
      count -= half;
    }
    return to[at] == column ? at : kAbsent;
  }

  /// One of a row's columns, or `otherwise` if it has none.
  [[nodiscard]] QAPX_INLINE int draw(int row, std::uint32_t bits, int otherwise) const {
    if (to == nullptr || degree(row) == 0) return otherwise;
    return to[starts[row] + scale_below(bits, degree(row))];
  }
};

enum class Geometry { manhattan, euclidean, hierarchy, table, graph };

using Point = Pack<float, 4>;  ///< Axes that are not used hold 0.

/// A slot of a hash table. Each location has its own table, with twice as many slots as it has
/// links and one more, so that the look-ups of a swap stay within a few lines of the cache.
struct Link {
  int to = -1;
  float out = 0;
  float in = 0;
};

inline constexpr int kAnyClass = -1;  ///< The class of the dummies that fill spare locations.

struct SparseView {
  int size;        ///< The locations, and the facilities with their dummies.
  int facilities;  ///< Without dummies.
  float factor;
  RowsView flows;
  RowsView linear;  ///< A ban costs infinity.
  const float* loops;
  const float* own_distances;

  Geometry geometry;
  const Point* points;
  const int* parts;
  int levels;
  const float* level_costs;
  const float* table;  ///< Between the locations, or between a hierarchy's outermost parts.
  int table_size;
  RowsView links;  ///< The distances, if they are a graph.
  const Link* link_slots;
  RowsView near;  ///< For each location, those at which a facility would like its partners.

  /// A facility may only have a location of its own class. Null if all are of one.
  const int* facility_classes;
  const int* location_classes;
  RowsView class_members;

  /// Where a link is in `link_slots`, or else the empty slot where it belongs.
  [[nodiscard]] QAPX_INLINE std::size_t link_slot(int from, int to) const {
    const std::size_t first = std::size_t{2} * links.starts[from] + from;
    const Link* const slots = link_slots + first;
    const int count = 2 * links.degree(from) + 1;
    int slot = scale_below(to * 0x9e3779b1U, count);
    while (slots[slot].to != to && slots[slot].to >= 0) slot = slot + 1 == count ? 0 : slot + 1;
    return first + slot;
  }

  /// The distance between two different locations.
  template <Geometry Kind>
  [[nodiscard]] QAPX_INLINE float distance(int from, int to) const {
    if constexpr (Kind == Geometry::table) {
      return table[static_cast<std::size_t>(from) * table_size + to];
    } else if constexpr (Kind == Geometry::graph) {
      return link_slots[link_slot(from, to)].out;
    } else if constexpr (Kind == Geometry::hierarchy) {
      const int* const a = parts + static_cast<std::size_t>(from) * levels;
      const int* const b = parts + static_cast<std::size_t>(to) * levels;
      if (table != nullptr && *a != *b) return distance<Geometry::table>(*a, *b);
      int level = 0;
      while (level < levels && a[level] == b[level]) ++level;
      return level_costs[level];
    } else {
      const Point a = points[from];
      const Point b = points[to];
      const float x = a.at[0] - b.at[0];
      const float y = a.at[1] - b.at[1];
      const float z = a.at[2] - b.at[2];
      return Kind == Geometry::manhattan ? fabsf(x) + fabsf(y) + fabsf(z)
                                         : sqrtf(x * x + y * y + z * z);
    }
  }

  [[nodiscard]] QAPX_INLINE bool in_class(int facility, int location) const {
    return facility_classes == nullptr || facility_classes[facility] == kAnyClass ||
           facility_classes[facility] == location_classes[location];
  }

  /// What a facility costs at a location whatever the others do; infinity if it may not be there.
  [[nodiscard]] QAPX_INLINE float own_cost(int facility, int location) const {
    if (!in_class(facility, location)) return HUGE_VALF;
    const float loop = loops == nullptr ? 0 : loops[facility] * own_distances[location];
    if (linear.to == nullptr) return loop;
    const std::uint32_t at = linear.find(facility, location);
    return at == RowsView::kAbsent ? loop : loop + linear.out[at];
  }

  /// The change of the cost if two facilities swap, in time proportional to their degrees.
  template <Geometry Kind>
  [[nodiscard]] QAPX_INLINE float swap_delta(const int* p, int i, int k) const {
    const int a = p[i];
    const int b = p[k];
    float own = 0;
    if (facility_classes != nullptr || loops != nullptr || linear.to != nullptr) {
      own = own_cost(i, b) - own_cost(i, a) + (own_cost(k, a) - own_cost(k, b));
      if (own == HUGE_VALF) return own;
    }
    return own + factor * (move_delta<Kind>(p, i, k, a, b) + move_delta<Kind>(p, k, i, b, a));
  }

  /// A location for a facility to try: mostly one near a partner's, or near its own.
  [[nodiscard]] QAPX_INLINE int propose(const int* p, int i, std::uint64_t bits) const {
    const auto high = static_cast<std::uint32_t>(bits >> 32);
    const auto low = static_cast<std::uint32_t>(bits);
    const std::uint32_t kind = low % 16;
    if (kind > 0 && flows.degree(i) > 0) {
      const int anchor = kind < 4 && links.to == nullptr ? i : flows.draw(i, low, i);
      if (const int location = near.draw(p[anchor], high, -1); location >= 0) return location;
    }
    if (facility_classes == nullptr) return scale_below(high, size);
    return class_members.draw(facility_classes[i], high, p[i]);
  }

 private:
  /// The change in the cost of i's flows as it moves. The flows between i and its swap partner k
  /// are split between their two calls.
  template <Geometry Kind>
  [[nodiscard]] QAPX_INLINE float move_delta(const int* p, int i, int k, int from, int to) const {
    const std::uint32_t end = flows.starts[i + 1];
    float sum = 0;
    if (flows.in == nullptr) {
      QAPX_UNROLL_BY(4)
      for (std::uint32_t arc = flows.starts[i]; arc < end; ++arc) {
        const int j = flows.to[arc];
        const float change = distance<Kind>(to, p[j]) - distance<Kind>(from, p[j]);
        sum += j == k ? 0 : flows.out[arc] * change;
      }
      return sum;
    }
    for (std::uint32_t arc = flows.starts[i]; arc < end; ++arc) {
      const int there = p[flows.to[arc]];
      if (flows.to[arc] == k) {
        sum += flows.out[arc] * (distance<Kind>(to, from) - distance<Kind>(from, to));
      } else if constexpr (Kind == Geometry::graph) {
        const Link& next = link_slots[link_slot(to, there)];
        const Link& last = link_slots[link_slot(from, there)];
        sum += flows.out[arc] * (next.out - last.out) + flows.in[arc] * (next.in - last.in);
      } else {
        sum += flows.out[arc] * (distance<Kind>(to, there) - distance<Kind>(from, there)) +
               flows.in[arc] * (distance<Kind>(there, to) - distance<Kind>(there, from));
      }
    }
    return sum;
  }
};

template <Geometry Kind>
struct GeometryTag {
  static constexpr Geometry kKind = Kind;
};

/// Calls use(GeometryTag<geometry>()).
template <class Use>
auto with_geometry(Geometry geometry, const Use& use) {
  switch (geometry) {
    case Geometry::manhattan:
      return use(GeometryTag<Geometry::manhattan>());
    case Geometry::euclidean:
      return use(GeometryTag<Geometry::euclidean>());
    case Geometry::hierarchy:
      return use(GeometryTag<Geometry::hierarchy>());
    case Geometry::table:
      return use(GeometryTag<Geometry::table>());
    default:
      return use(GeometryTag<Geometry::graph>());
  }
}

}  // namespace qapx::qap::detail
