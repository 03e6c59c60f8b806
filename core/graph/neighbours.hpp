// What a program's `reduce` sees: the values of one vertex's in-neighbours, as a multiset. The
// vertex itself is not among them, even if it has a self loop.
//
// Several threads may run `reduce` for one vertex, each on some of the arcs, and the members here
// combine their results. So `reduce` must make the same calls for every vertex, unconditionally.
#pragma once

#include <cstdint>
#include <type_traits>

#include "qapx/core/graph/detail/frequencies.hpp"
#include "qapx/core/graph/program.hpp"

namespace qapx::graph {

template <class P>
class Neighbours {
 public:
  using Value = ValueOf<P>;
  /// An arc's weight, or without weights the number of edges that it stands for.
  using Weight = std::conditional_t<P::kTraits.weighted, double, std::uint32_t>;
  using Tables = detail::Frequencies<Value, Weight>;

  QAPX_INLINE Neighbours(detail::RowGroup& group, const Value* values,
                         const typename Tables::View& tables)
      : group_(group), values_(values), tables_(tables) {}

  /// The value with the greatest total weight, with ties going to the least; `own` if there are no
  /// neighbours. It is fastest where many have the value `own`. It needs the trait `frequencies`.
  QAPX_INLINE Value most_frequent(Value own) {
    static_assert(P::kTraits.frequencies && std::is_integral_v<Value> && sizeof(Value) >= 4);
    const auto better = [](const Entry& a, const Entry& b) {
      return b.weight > a.weight || (b.weight == a.weight && b.weight > 0 && b.key < a.key) ? b : a;
    };
    Entry best{own, 0};
    const Weight own_weight =
        tables_.tally(group_, own, Fetch{*this}, [&](Value key, Weight weight) {
          best = better(best, {key, weight});
        });
    return better(group_.join(best, better), {own, own_weight}).key;
  }

  /// The greatest h, up to `most`, for which at least h neighbours have at least the value h.
  QAPX_INLINE Value h_index(Value most) {
    static_assert(!P::kTraits.weighted && std::is_unsigned_v<Value> && sizeof(Value) >= 4);
    const Index edges = group_.length() * (group_.arcs().rows.has_weights() ? 2 : 1);
    Range range{0, static_cast<Index>(least<Value>(most, edges))};
    do {
      range = narrow(range);
    } while (group_.team().sum(range.low < range.high ? 1 : 0) > 0);
    return range.low;
  }

  /// Whether accepts(value) holds for a neighbour. It stops reading at the first.
  template <class Accepts>
  QAPX_INLINE bool any(const Accepts& accepts) {
    bool found = false;
    group_.each(
        Fetch{*this}, [&](const Entry& entry) { found |= entry.weight > 0 && accepts(entry.key); },
        [&] { return found; });
    return group_.join(found ? 1 : 0, Greatest()) != 0;
  }

  /// Joins map(value, weight) over the neighbours. `identity` must change nothing in a join.
  template <class T, class Map, class Join>
  QAPX_INLINE T fold(T identity, const Map& map, const Join& join) {
    group_.each(Fetch{*this}, [&](const Entry& entry) {
      if (entry.weight > 0) identity = join(identity, map(entry.key, entry.weight));
    });
    return group_.join(identity, join);
  }

 private:
  using Entry = typename Tables::Entry;

  struct Fetch {
    const Neighbours& of;

    QAPX_INLINE Entry operator()(Index column, Offset arc) const {
      const detail::Adjacency& arcs = of.group_.arcs();
      const Weight weight = arcs.rows.has_weights() ? static_cast<Weight>(arcs.weight(arc)) : 1;
      return {of.values_[column], column == of.group_.row() ? 0 : weight};
    }
  };

  /// An interval that contains the h-index.
  struct Range {
    Index low;
    Index high;
  };

  /// Narrows the interval with a histogram of the values, whose buckets go down from range.high. It
  /// returns the first bucket with a lower bound h that at least h neighbours reach. If each value
  /// has a bucket of its own, that is the h-index.
  QAPX_INLINE Range narrow(Range range) {
    constexpr Index kLaneBuckets = kWideTeams ? detail::kLaneSlots : 4096;
    const auto [low, high] = range;
    int shift = 0;
    while ((high - low) > (Offset{kLaneBuckets} * group_.lanes()) << shift) ++shift;
    const Index buckets = high > low ? ((high - low - 1) >> shift) + 1 : 0;
    Index own_counts[kWideTeams ? 1 : kLaneBuckets + 1];
    Index* const counts = kWideTeams ? group_.slots<Index>() : own_counts;
    const Index first = least(group_.lane() * kLaneBuckets, buckets);
    const Index end = least(first + kLaneBuckets, buckets);
    for (Index b = first; b < (kWideTeams ? end : end + 1); ++b) counts[b] = 0;
    group_.team().barrier();

    Index top = 0;  // Bucket 0 is counted in a register, to avoid contention on a GPU.
    group_.each(Fetch{*this}, [&, high = high](const Entry& entry) {
      const auto b = static_cast<Index>((high - least<Value>(entry.key, high)) >> shift);
      if constexpr (!kWideTeams) {
        counts[least(b, buckets)] += entry.weight;
      } else if (b == 0) {
        top += entry.weight;
      } else if (b < buckets) {
        detail::team_atomic::add(counts + b, entry.weight);
      }
    });
    top = group_.join(top, Plus());
    group_.team().barrier();

    Index own_sum = 0;
    for (Index b = first; kWideTeams && b < end; ++b) own_sum += counts[b];
    Index reached = top + group_.sum_before(own_sum);
    const auto floor_of = [&, high = high](Index b) {
      return static_cast<std::int64_t>(high) + 1 - (std::int64_t{b + 1} << shift);
    };
    Index b = first;
    while (b < end && (reached += counts[b]) < floor_of(b)) ++b;
    b = group_.join(b < end ? b : buckets, [](Index x, Index y) { return least(x, y); });
    if (b == buckets) return {low, low};
    return {static_cast<Index>(greatest<std::int64_t>(floor_of(b), low)), high - (b << shift)};
  }

  detail::RowGroup& group_;
  const Value* values_;
  const typename Tables::View& tables_;
};

}  // namespace qapx::graph
