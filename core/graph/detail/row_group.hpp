// Runs a function on each row of a list, with a group of threads for each: on a GPU from one
// thread to a whole team, by the row's length, and on a CPU always one.
#pragma once

#include <cstdint>
#include <type_traits>

#include "qapx/core/graph/detail/row_list.hpp"
#include "qapx/core/portable/detail/team_atomics.hpp"
#include "qapx/core/portable/fold.hpp"

namespace qapx::graph::detail {

namespace team_atomic = qapx::detail::team_atomic;

/// What launch_teams passes to a kernel. nvcc takes no `auto` among a KOKKOS_LAMBDA's parameters.
#if defined(QAPX_EMULATED_WARP)
using KernelTeam = Team<emulation::Member>;
#else
using KernelTeam = Team<std::conditional_t<kOnGpu, Kokkos::TeamPolicy<Space>::member_type, Alone>>;
#endif

/// The slots of scratch memory that each thread has for a hash table or a histogram.
inline constexpr Index kLaneSlots = 8;

/// The start of a team's scratch. The slots follow.
struct alignas(16) GroupScratch {
  static constexpr std::size_t kLargestJoined = 32;

  std::byte joined[kFoldSlots * kLargestJoined];
  std::uint64_t shared[2];
  Index counters[kTeamSize];
};

/// The threads that work on one row. Members marked collective wait for the whole team, whose other
/// groups have rows of their own: every thread must make the same calls in the same order.
class RowGroup {
 public:
  QAPX_INLINE RowGroup(KernelTeam& team, int index, std::byte* scratch, const Adjacency& arcs,
                       RowList::Ledger* ledger)
      : team_(team),
        arcs_(arcs),
        scratch_(reinterpret_cast<GroupScratch*>(scratch)),
        ledger_(ledger),
        team_index_(index) {}

  /// Assigns a row to the group. If not `present`, `row` is any valid index, with no arcs.
  QAPX_INLINE void take(Index row, bool present, int lanes) {
    index_ = row;
    present_ = present;
    lanes_ = lanes;
    row_ = present ? arcs_.row(row) : Row{};
  }

  [[nodiscard]] QAPX_INLINE KernelTeam& team() const { return team_; }
  [[nodiscard]] QAPX_INLINE int team_index() const { return team_index_; }
  [[nodiscard]] QAPX_INLINE const Adjacency& arcs() const { return arcs_; }
  [[nodiscard]] QAPX_INLINE Index row() const { return index_; }
  [[nodiscard]] QAPX_INLINE Index length() const { return row_.length; }
  [[nodiscard]] QAPX_INLINE Offset arc(Index k) const { return row_.arc(k); }
  [[nodiscard]] QAPX_INLINE int lanes() const { return kWideTeams ? lanes_ : 1; }
  [[nodiscard]] QAPX_INLINE int lane() const { return team_.rank() & (lanes() - 1); }
  [[nodiscard]] QAPX_INLINE int warp_lane() const { return team_.rank() % kWarpSize; }

  /// Whether this is the first thread of a group that has a row.
  [[nodiscard]] QAPX_INLINE bool leads() const { return present_ && lane() == 0; }

  /// Calls use(true, fetch(column, arc)) for this thread's arcs, until done() returns true. Several
  /// fetches are in flight at once. All lanes of a warp call `use` together, and a lane that has no
  /// arc passes false.
  template <class Fetch, class Use, class Done>
  QAPX_INLINE void each_together(const Fetch& fetch, const Use& use, const Done& done) const {
    constexpr Index kAtOnce = kWideTeams ? 4 : 16;
    const auto item_at = [&](Index k) {
      const Offset at = row_.arc(k);
      return fetch(load_once(arcs_.rows.columns + at), at);
    };
    using Item = decltype(item_at(0));
    Index end = length();
    for (Index first = lane(); warp_ballot(first < end) != 0; first += kAtOnce * lanes()) {
      Item items[kAtOnce];
      if constexpr (kWideTeams) {
        QAPX_UNROLL
        for (Index k = 0; k < kAtOnce; ++k) {
          items[k] = first + k * lanes() < end ? item_at(first + k * lanes()) : Item{};
        }
        QAPX_UNROLL
        for (Index k = 0; k < kAtOnce; ++k) use(first + k * lanes() < end, items[k]);
      } else {
        const Index count = least(kAtOnce, end - first);
        read_ahead(arcs_.rows.columns + row_.arc(first));
        for (Index k = 0; k < count; ++k) items[k] = item_at(first + k);
        for (Index k = 0; k < count; ++k) use(true, items[k]);
      }
      if (done()) end = 0;
    }
  }

  template <class Fetch, class Use>
  QAPX_INLINE void each_together(const Fetch& fetch, const Use& use) const {
    each_together(fetch, use, [] { return false; });
  }

  /// The same, but it calls use(item), and only for real arcs.
  template <class Fetch, class Use, class... Done>
  QAPX_INLINE void each(const Fetch& fetch, const Use& use, const Done&... done) const {
    const auto use_real = [&](bool real, const auto& item) {
      if (real) use(item);
    };
    each_together(fetch, use_real, done...);
  }

  /// Reduces the group's values with `join`, and returns the result to all its threads. Collective.
  template <class T, class Join>
  QAPX_INLINE T join(T value, const Join& join) const {
    static_assert(sizeof(T) <= GroupScratch::kLargestJoined);
    if (lanes() == kTeamSize) {
      return team_fold(team_, reinterpret_cast<T*>(scratch_->joined), value, join);
    }
    for (int step = lanes() / 2; step > 0; step /= 2) {
      value = join(value, warp_read(value, team_.rank() ^ step));
    }
    return value;
  }

  /// The sum of the values of the group's earlier threads. Collective.
  [[nodiscard]] QAPX_INLINE Index sum_before(Index value) const {
    const auto through = static_cast<Index>(warp_prefix(value, warp_lane()));
    Index before = through - value;
    if (lanes() < kTeamSize) return before - warp_read(before, team_.rank() - lane());
    const int warp = team_.rank() / kWarpSize;
    if (warp_lane() == kWarpSize - 1) scratch_->counters[warp] = through;
    team_.barrier();
    for (int earlier = 0; earlier < warp; ++earlier) before += scratch_->counters[earlier];
    team_.barrier();
    return before;
  }

  /// Calls emit(next), where next() gives the group's threads the numbers 0, 1, ... in any order,
  /// and returns how many were drawn. Collective.
  template <class Emit>
  QAPX_INLINE Index number(const Emit& emit) const {
    Index own_counter = 0;
    Index* const counter = kWideTeams ? scratch_->counters + (team_.rank() - lane()) : &own_counter;
    if (lane() == 0) *counter = 0;
    team_.barrier();
    emit([&] { return team_atomic::add<Index>(counter, 1); });
    team_.barrier();
    return *counter;
  }

  /// This group's share of a scratch array that has kLaneSlots values for each thread. `skipped` is
  /// the summed element size of the arrays before it. Only wide teams have this scratch.
  template <class T>
  [[nodiscard]] QAPX_INLINE T* slots(std::size_t skipped = 0) const {
    std::byte* const first = reinterpret_cast<std::byte*>(scratch_ + 1);
    return reinterpret_cast<T*>(first + skipped * kLaneSlots * kTeamSize) +
           (team_.rank() - lane()) * kLaneSlots;
  }

  /// Reserves `count` places in a pool that the launch's teams share, and returns the first. A
  /// later call may return the same places to the same team. Collective.
  QAPX_INLINE std::uint64_t spill(std::uint64_t count) {
    if (count > spilled_count_) {
      spilled_first_ = draw(&ledger_->spilled, count);
      spilled_count_ = count;
    }
    return spilled_first_;
  }

  /// Adds `amount` to `counter` once for the team, and returns the old value to all threads.
  /// Collective.
  QAPX_INLINE std::uint64_t draw(std::uint64_t* counter, std::uint64_t amount) {
    if constexpr (kWideTeams) {
      turn_ = 1 - turn_;  // Slow threads may still be reading the other word.
      if (team_.leads()) scratch_->shared[turn_] = atomic::add(counter, amount);
      team_.barrier();
      return scratch_->shared[turn_];
    } else {
      return atomic::add(counter, amount);
    }
  }

 private:
  KernelTeam& team_;
  const Adjacency& arcs_;
  GroupScratch* scratch_;
  RowList::Ledger* ledger_;
  int team_index_;
  int turn_ = 0;
  std::uint64_t spilled_first_ = 0;
  std::uint64_t spilled_count_ = 0;
  Index index_ = 0;
  bool present_ = false;
  int lanes_ = 1;
  Row row_;
};

/// Which rows a GPU takes first. A long row that comes last keeps one team busy after all others.
enum class RowOrder { long_first, short_first };

/// Teams take work from a shared counter. Each ticket stands for as many rows of one bin as a team
/// handles at once.
template <class Body>
struct ForRows {
  static constexpr Index kCpuRows = 64;

  Body body;
  RowList::View list;
  Adjacency arcs;
  RowOrder order;
  int teams;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(KernelTeam& team, int index,
                                              std::byte* scratch) const {
    RowGroup group(team, index, scratch, arcs, list.ledger);
    std::uint64_t ticket = group.draw(&list.ledger->tickets, 1);
    std::uint64_t earlier = 0;  // The tickets of the bins before.
    QAPX_ROLLED
    for (int step = 0; step < kRowBins; ++step) {
      const int bin = order == RowOrder::long_first ? step : kRowBins - 1 - step;
      const int lanes = lanes_of(bin);
      const Index count = list.count(bin);
      const Index rows = kWideTeams ? kTeamSize / lanes : kCpuRows;
      const std::uint64_t end = earlier + divide_up(count, rows);
      for (; ticket < end; ticket = group.draw(&list.ledger->tickets, 1)) {
        const Index first = (ticket - earlier) * rows + team.rank() / lanes;
        const Index last = kWideTeams ? first + 1 : least(first + rows, count);
        for (Index i = first; i < last; ++i) {
          group.take(list.at(bin, least(i, count - 1)), i < count, lanes);
          body(group);
        }
      }
      earlier = end;
    }
    // Each team draws one ticket beyond the work. Whichever draws the last can reset the counters.
    if (team.leads() && ticket == earlier + teams - 1)
      list.ledger->tickets = list.ledger->spilled = 0;
  }
};

inline constexpr int kRowTeamsAUnit = 5;

/// Queues body(RowGroup&) for each listed row of `arcs`, with `kSlotBytes` in each slot of scratch.
template <std::size_t kSlotBytes = 0, class Body>
void for_rows(const char* label, const RowList& list, const Adjacency& arcs, const Body& body,
              RowOrder order = RowOrder::long_first) {
  const int teams = resident_teams(list.device(), kRowTeamsAUnit);
  constexpr TeamShape kShape{kWideTeams ? kTeamSize : 1,
                             sizeof(GroupScratch) + kSlotBytes * kLaneSlots * kTeamSize};
  // A desktop GPU has enough scratch memory for only three teams with tables on each unit.
  launch_teams<kTeamSize, (kSlotBytes > 4 ? 3 : kRowTeamsAUnit)>(
      list.device(), label, teams, kShape, ForRows<Body>{body, list.view(), arcs, order, teams});
}

}  // namespace qapx::graph::detail
