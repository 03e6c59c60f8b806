// Adds up the weights of a row's arcs by key, in a hash table with linear probing.
//
// A GPU keeps the table in scratch memory. It tries that for a long row too, which often has few
// keys, and starts again in device memory if they do not fit. A CPU thread has one table, which it
// leaves empty after each row.
#pragma once

#include <bit>
#include <cstdint>

#include "qapx/core/graph/detail/arrays.hpp"
#include "qapx/core/graph/detail/row_group.hpp"
#include "qapx/core/portable/random.hpp"

namespace qapx::graph::detail {

template <class Key, class Weight>
struct Keyed {
  Key key;
  Weight weight;
};

/// The slot at which probing for `key` starts, in a table of `size` slots.
template <class Key>
QAPX_INLINE Index first_slot(Key key, Index size) {
  return (static_cast<std::uint64_t>(key) * kGoldenGamma >> 32) * size >> 32;
}

/// The table size for this many keys. It is below 2^32 for up to 2^31 keys.
QAPX_INLINE Index slots_for(Index keys) {
  return kWideTeams ? keys + keys / 2 + 1
                    : keys + 1 + least<Offset>(3 * Offset{keys}, keys / 2 + 4096);
}

/// The table slots in device memory that one launch may need for the first `count` rows. On a GPU
/// this is the total for all teams, and on a CPU the number for each.
std::size_t table_slots(const Device& device, const Adjacency& arcs, Index count, Index most_keys);

template <class Key, class Weight>
class Frequencies {
 public:
  using Entry = Keyed<Key, Weight>;
  static constexpr std::size_t kSlotBytes = sizeof(Key) + sizeof(Weight);

  /// The tables, as kernels see them.
  struct View {
    Key* keys;  // A GPU uses `keys` and `weights`.
    Weight* weights;
    Entry* entries;  // A CPU uses `entries` and `used`.
    Index* used;
    std::size_t slots;
    Index most_keys;

    /// Adds up the Entry fetch(column, arc) of each arc by key. Then, for each key but `own`, one
    /// thread calls visit(key, weight). Returns the total weight of `own`. Collective.
    template <class Fetch, class Visit>
    QAPX_INLINE Weight tally(RowGroup& group, Key own, const Fetch& fetch,
                             const Visit& visit) const {
      const Index size = slots_for(least(group.length(), most_keys));
      if constexpr (kWideTeams) {
        const bool fits = group.length() <= kLongRow;
        Table table{group.slots<Key>(), group.slots<Weight>(sizeof(Key)),
                    least<Index>(size, group.lanes() * kLaneSlots), own};
        Weight own_weight = 0;
        const bool full = table.fill(group, fetch, fits ? table.size : kMostProbes, own_weight);
        if (fits || group.team().sum(full ? 1 : 0) == 0) {
          table.read(group, visit);
        } else {
          const std::uint64_t first = group.spill(size);
          const Table spilled{keys + first, weights + first, size, own};
          own_weight = 0;
          spilled.fill(group, fetch, size, own_weight);
          spilled.read(group, visit);
        }
        return group.join(own_weight, Plus());
      } else {
        return tally_alone(group, size, own, fetch, visit);
      }
    }

   private:
    static constexpr Index kMostProbes = 24;

    /// The key `own` is counted in registers and never stored, so it serves to mark empty slots.
    struct Table {
      Key* keys;
      Weight* weights;
      Index size;
      Key own;

      /// Returns whether one of this thread's keys found no slot.
      template <class Fetch>
      QAPX_INLINE bool fill(RowGroup& group, const Fetch& fetch, Index most_probes,
                            Weight& own_weight) const {
        for (Index slot = group.lane(); slot < size; slot += group.lanes()) {
          keys[slot] = own;
          weights[slot] = 0;
        }
        group.team().barrier();
        bool full = false;
        const auto use = [&](const Entry& entry) {
          if (entry.key == own) {
            own_weight += entry.weight;
          } else if (!add(entry, most_probes)) {
            full = true;
          }
        };
        group.each(fetch, use, [&] { return full; });
        group.team().barrier();
        return full;
      }

      [[nodiscard]] QAPX_INLINE bool add(const Entry& entry, Index probes) const {
        QAPX_ROLLED
        for (Index slot = first_slot(entry.key, size); probes > 0; --probes) {
          // If this read is stale, the compare-and-swap below returns the true key.
          Key found = keys[slot];
          if (found == own) found = team_atomic::compare_exchange(keys + slot, own, entry.key);
          if (found == own || found == entry.key) {
            team_atomic::add(weights + slot, entry.weight);
            return true;
          }
          if (++slot == size) slot = 0;
        }
        return false;
      }

      template <class Visit>
      QAPX_INLINE void read(const RowGroup& group, const Visit& visit) const {
        for (Index slot = group.lane(); slot < size; slot += group.lanes()) {
          if (keys[slot] != own && weights[slot] > 0) visit(keys[slot], weights[slot]);
        }
      }
    };

    /// The CPU's version. A slot of weight 0 is empty. Whether a key is new is unpredictable, so
    /// the code does not branch on it.
    template <class Fetch, class Visit>
    QAPX_INLINE Weight tally_alone(RowGroup& group, Index size, Key own, const Fetch& fetch,
                                   const Visit& visit) const {
      Entry* const table = entries + group.team_index() * slots;
      Index* const taken = used + group.team_index() * slots;
      Index count = 0;
      group.each(fetch, [&](const Entry& entry) {
        Index slot = first_slot(entry.key, size);
        while ((table[slot].weight > 0) & (table[slot].key != entry.key)) {
          if (++slot == size) slot = 0;
        }
        const Weight before = table[slot].weight;
        taken[count] = slot;
        count += (before == 0) & (entry.weight > 0);
        table[slot] = {entry.key, before + entry.weight};
      });
      Weight own_weight = 0;
      for (Index k = 0; k < count; ++k) {
        const Entry entry = table[taken[k]];
        table[taken[k]].weight = 0;
        if (entry.key == own) {
          own_weight = entry.weight;
        } else {
          visit(entry.key, entry.weight);
        }
      }
      return own_weight;
    }
  };

  /// For the first `count` rows, none of which has more than `most_keys` keys. Collective.
  Frequencies(const Part& part, const Adjacency& arcs, Index count, Index most_keys)
      : slots_(table_slots(part.device, arcs, count, most_keys)),
        most_keys_(most_keys),
        keys_(part.device),
        weights_(part.device),
        entries_(part.device),
        used_(part.device) {
    const Device& device = part.device;
    const std::size_t all = kWideTeams ? slots_ : slots_ * resident_teams(device, 1);
    part.require(1.0 * all * (kWideTeams ? kSlotBytes : sizeof(Entry) + sizeof(Index)),
                 "the tables of its longest rows");
    if constexpr (kWideTeams) {
      keys_ = {device, "qapx::graph::tables", all};
      weights_ = {device, "qapx::graph::tables", all};
    } else {
      entries_ = zeros<Entry>(device, "qapx::graph::tables", all);
      used_ = {device, "qapx::graph::tables", all};
    }
  }

  [[nodiscard]] View view() const {
    return {keys_.data(), weights_.data(), entries_.data(), used_.data(), slots_, most_keys_};
  }

 private:
  std::size_t slots_;
  Index most_keys_;
  Buffer<Key> keys_;
  Buffer<Weight> weights_;
  Buffer<Entry> entries_;
  Buffer<Index> used_;
};

}  // namespace qapx::graph::detail
