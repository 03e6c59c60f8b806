// The plan for programs that reduce their neighbours' values in a way of their own. A round visits
// the vertices that the last one's changes have disturbed, or all if the changes were many.
//
// Each round computes its values from the previous round's. A monotone program has only one fixed
// point, so its values are updated in place, and a part runs small rounds locally before it
// communicates.
#pragma once

#include <array>
#include <optional>
#include <utility>

#include "qapx/core/graph/monitor.hpp"
#include "qapx/core/graph/neighbours.hpp"
#include "qapx/core/graph/plans/detail/news.hpp"

namespace qapx::graph::detail {

/// What the kernels of the plan share. Its members are those kernels.
template <class P>
struct Reducing {
  using Value = ValueOf<P>;
  static constexpr bool kInPlace = P::kTraits.monotone;

  P program;
  VertexTable vertices;
  Adjacency in;
  Adjacency out;
  Value* values;
  /// For a changed vertex: its new value before the commit, and its old value after.
  Value* others;
  Value* heard;           ///< The latest news of each ghost.
  std::uint32_t* stamps;  ///< The last round in which each own vertex was listed in `due`.
  RowList::View due;
  RowList::View changed;
  typename Neighbours<P>::Tables::View tables;

  KOKKOS_FORCEINLINE_FUNCTION void reduce(RowGroup& group) const {
    const Index v = group.row();
    const Value old = values[v];
    Neighbours<P> neighbours(group, values, tables);
    const Value now = program.reduce(vertices[v], old, neighbours);
    const bool changes = group.leads() && now != old;
    if (changes) {
      others[v] = kInPlace ? old : now;
      // A neighbour that has read the old value meanwhile is disturbed, and reads again.
      if (kInPlace) values[v] = now;
    }
    changed.add(changes, v, out, group.warp_lane());
  }

  [[nodiscard]] QAPX_INLINE Index hear(Index ghost) const {
    if (heard[ghost] == values[ghost]) return kNoIndex;
    others[ghost] = atomic::plain_swap(values + ghost, heard[ghost]);
    return ghost;
  }

  /// A changed vertex may disturb its targets, and itself.
  KOKKOS_FORCEINLINE_FUNCTION void disturb(RowGroup& group, Index own, std::uint32_t round) const {
    const Value before = others[group.row()];
    const Value now = values[group.row()];
    const auto disturbed = [&](Index v, Offset) {
      return disturbs(program, before, now, values[v]) && stamps[v] != round ? v : kNoIndex;
    };
    const auto wake = [&](bool real, Index v) {
      const bool first = real && v != kNoIndex && atomic::swap(stamps + v, round) != round;
      due.add(first, v, in, group.warp_lane());
    };
    const bool is_own = group.leads() && group.row() < own;
    wake(is_own, is_own ? disturbed(group.row(), 0) : kNoIndex);
    group.each_together(disturbed, wake);
  }

  // NewsExchange's listener.
  QAPX_INLINE void set(Index slot, Value value) const { heard[slot] = value; }
  QAPX_INLINE void mark(Index, std::uint64_t) const {}
};

template <class P>
static Buffer<ValueOf<P>> run_reducing(const Graph& graph, const P& program, Monitor& monitor) {
  using Value = ValueOf<P>;
  using Tables = typename Neighbours<P>::Tables;
  constexpr bool kInPlace = Reducing<P>::kInPlace;
  constexpr std::size_t kSlotBytes = P::kTraits.frequencies ? Tables::kSlotBytes : sizeof(Index);
  constexpr int kMostLocalRounds = 256;
  constexpr Offset kSmallRound = kOnGpu ? 1 << 16 : 1 << 12;  // In arcs.
  const Device& device = graph.part.device;
  Peers& peers = graph.part.peers;
  const Index own = graph.vertices.size();
  const Index room = graph.vertices.room;
  const Index slots = graph.forward.slots;
  graph.require_state(5 * sizeof(Value) + sizeof(std::uint32_t) + 2 * RowList::kBytesEach);

  monitor.note_full_run();
  monitor.begin();
  const VertexTable vertices(graph, graph.forward);
  const Buffer<Value> values = tabulate<Value>(
      device, "qapx::graph::start", slots,
      KOKKOS_LAMBDA(std::size_t v) { return v < own ? program.start(vertices[v]) : Value{}; });
  NewsExchange<P> news(graph);
  news.refresh(values.data());
  Value* const value = values.data();
  const Buffer<Value> heard = tabulate<Value>(
      device, "qapx::graph::heard", slots > room ? slots : 0,
      KOKKOS_LAMBDA(std::size_t v) { return value[v]; });
  const Buffer<Value> others(device, "qapx::graph::others", slots);
  const auto stamps = zeros<std::uint32_t>(device, "qapx::graph::stamps", own);
  const RowList due(device, own);
  const RowList changed(device, slots);
  const Adjacency in = incoming(graph, P::kTraits.weighted);
  std::optional<Tables> tables;
  if (P::kTraits.frequencies) tables.emplace(graph.part, in, own, slots);
  const Reducing<P> kernels{program,
                            vertices,
                            in,
                            {graph.forward.out.value().rows()},
                            value,
                            others.data(),
                            heard.data(),
                            stamps.data(),
                            due.view(),
                            changed.view(),
                            tables ? tables->view() : typename Tables::View{}};

  // Hubs have the lowest indices. In place they go last, to gain from the others' new values.
  const auto every_vertex = KOKKOS_LAMBDA(Index i) { return kInPlace ? own - 1 - i : i; };
  const auto reduce = KOKKOS_LAMBDA(RowGroup & group) { kernels.reduce(group); };
  const auto commit = KOKKOS_LAMBDA(std::size_t i) {
    const Index v = kernels.changed[i];
    qapx::exchange(kernels.values[v], kernels.others[v]);
  };
  const auto hear = KOKKOS_LAMBDA(Index ghost) { return kernels.hear(room + ghost); };

  due.add(in, own, every_vertex);
  double changes = 0;
  for (std::uint32_t round = 1, local_rounds = 0;; ++round) {
    changed.clear();
    for_rows<kSlotBytes>("qapx::graph::reduce", due, in, reduce,
                         kInPlace ? RowOrder::short_first : RowOrder::long_first);
    RowList::Size size = changed.size();
    changes += size.rows;
    if (!kInPlace) for_each(device, "qapx::graph::commit", size.rows, commit);

    if (!kInPlace || size.rows == 0 || size.arcs > kSmallRound ||
        ++local_rounds == kMostLocalRounds) {
      news.exchange(value, AlwaysDue{}, kernels);
      if (peers.count() > 1) {
        changed.add(kernels.out, slots - room, hear);
        size = changed.size();
      }
      std::array sums{std::exchange(changes, 0), monitor.wants_out() ? 1.0 : 0.0};
      peers.sum(sums);
      if (monitor.last(sums[0], sums[1] > 0)) return values;
      local_rounds = 0;
    }

    due.clear();
    if (size.arcs > graph.forward.arcs / 3) {
      due.add(in, own, every_vertex);
    } else if (size.rows > 0) {
      for_rows(
          "qapx::graph::disturb", changed, kernels.out,
          KOKKOS_LAMBDA(RowGroup & group) { kernels.disturb(group, own, round); });
    }
  }
}

}  // namespace qapx::graph::detail
