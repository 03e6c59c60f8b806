// Updates the values of a relaxing program incrementally after a batch of changes.
//
// A value that came over a deleted arc is in doubt. It stays valid if it is the vertex's start
// value, or if a neighbour of strictly lower priority still sends it, which rules out circular
// support. Otherwise it falls: it is reset to the identity, and the values that may have come from
// it are in doubt. Fallen vertices then take the best that their neighbours offer, and the frontier
// plan goes on from them and from the new arcs.
//
// Values that spread have no priority, so a deletion would reset a whole component. In a graph of
// one part, vertex 0 serves as an anchor instead: a vertex that has the anchor's value and a short
// path to it is never in doubt. Resets then stay within the pieces that were cut off. If one of
// those holds the vertex that the anchor's value came from, a full run follows.
#pragma once

#include <array>

#include "qapx/core/graph/plans/frontier.hpp"
#include "qapx/core/graph/plans/pull.hpp"

namespace qapx::graph::detail {

struct RepairLedger {
  Index doubted[2];  ///< The lengths of the two lists of doubted vertices, which alternate.
  Index fallen;
  Offset work;  ///< The number of arcs out of fallen vertices.
};

template <class P>
struct Mending {
  using Value = ValueOf<P>;

  P program;
  VertexTable vertices;
  Index own;
  Rows in[2];
  int blocks;
  Rows out;
  Value* values;
  Word* pending;
  RepairLedger* ledger;
  Index* fallen;
  std::uint32_t* stamps;  ///< The last round that put a vertex into a list.
  std::uint32_t round;
  Index* next;  ///< The list that this round fills.

  [[nodiscard]] QAPX_INLINE bool shares_anchor(Value value) const {
    return P::kTraits.spreads && blocks == 1 && value == values[0];
  }

  /// Whether a short greedy walk from v reaches vertex 0. Hubs have low indices and come first in a
  /// row, so a few steps mostly suffice.
  [[nodiscard]] QAPX_INLINE bool walks_to_anchor(Index v) const {
    constexpr int kMostSteps = 16;
    constexpr Offset kArcsTried = 4;
    for (int step = 0; step < kMostSteps && v != 0 && out.length(v) > 0; ++step) {
      const Offset first = out.offsets[v];
      const Offset end = least(out.ends[v], first + kArcsTried);
      v = out.columns[first];
      for (Offset arc = first + 1; arc < end; ++arc) v = least(v, out.columns[arc]);
    }
    return v == 0;
  }

  /// Whether `from` sends at least `value` over an arc of this weight.
  [[nodiscard]] QAPX_INLINE bool covers(double weight, Value from, Value value) const {
    const Value offer = program.combine2(P::kTraits.weighted ? weight : 1, from);
    return program.combineAll(offer, value) == offer;
  }

  /// Calls visit(weight, value) for this thread's share of the arcs into v, while it returns true.
  template <class Team, class Visit>
  QAPX_INLINE void each_offer(Team& team, Index v, const Visit& visit) const {
    for (int block = 0; block < blocks; ++block) {
      const Rows& rows = block == 0 ? in[0] : in[1];
      for (Offset arc = rows.offsets[v] + team.rank(); arc < rows.ends[v]; arc += team.size()) {
        const Value from = values[rows.columns[arc]];
        if (from != P::identity() && !visit(rows.weight(arc), from)) return;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void doubt(double weight, Value from, Index v) const {
    const Value value = values[v];
    if (value == P::identity() || !covers(weight, from, value)) return;
    if (shares_anchor(value) && walks_to_anchor(v)) return;
    if (atomic::swap(stamps + v, round) == round) return;
    next[atomic::add<Index>(&ledger->doubted[round % 2], 1)] = v;
  }

  KOKKOS_FORCEINLINE_FUNCTION void offer(Index v, Value value) const {
    if (improve(program, values + v, value)) make_pending(pending, v);
  }
};

/// Adds the ghosts that have fallen in their own parts to this round's list.
template <class P>
struct DoubtGhosts {
  Index* list;
  Index* length;

  KOKKOS_FORCEINLINE_FUNCTION void set(Index slot, ValueOf<P>) const {
    list[atomic::add<Index>(length, 1)] = slot;
  }
  QAPX_INLINE void mark(Index, std::uint64_t) const {}
};

/// One team checks each listed vertex, and resets it unless it has support. A ghost is listed
/// because it has fallen in its own part. If a vertex's support falls in the same round, the vertex
/// is listed again for the next.
template <class P>
struct Judge : Mending<P> {
  const Index* list;
  Offset budget;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    using Value = ValueOf<P>;
    const P& p = this->program;
    const Index v = list[index];
    const Value value = this->values[v];
    bool stands = value == P::identity();
    if (!stands && v < this->own) {
      stands = p.start(this->vertices[v]) == value;
      if (stands && this->shares_anchor(value) && team.leads()) {
        atomic::add(&this->ledger->work, budget + 1);
      }
      if (!stands && HasPriority<P>) {
        this->each_offer(team, v, [&](double weight, Value from) {
          stands = priority(p, from) < priority(p, value) && this->covers(weight, from, value);
          return !stands;
        });
      }
    }
    if (team.sum(stands ? 1 : 0) > 0) return;

    const Rows& rows = this->out;
    bool too_much = false;
    if (team.leads()) {
      this->values[v] = P::identity();
      if (v < this->own) this->fallen[atomic::add<Index>(&this->ledger->fallen, 1)] = v;
      too_much = atomic::add(&this->ledger->work, rows.length(v)) + rows.length(v) > budget;
    }
    if (team.sum(too_much ? 1 : 0) > 0) return;
    for (Offset arc = rows.offsets[v] + team.rank(); arc < rows.ends[v]; arc += team.size()) {
      this->doubt(rows.weight(arc), value, rows.columns[arc]);
    }
  }
};

/// One team gives each fallen vertex the best value that its neighbours offer.
template <class P>
struct Raise : Mending<P> {
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    const P& p = this->program;
    const Index v = this->fallen[index];
    ValueOf<P> best = p.start(this->vertices[v]);
    this->each_offer(team, v, [&](double weight, ValueOf<P> from) {
      best = p.combineAll(best, p.combine2(P::kTraits.weighted ? weight : 1, from));
      return true;
    });
    this->offer(v, best);
  }
};

template <class P>
static void doubt_old_arcs(const Device& device, Mending<P> mend, const Buffer<ArcChange>& arcs) {
  const ArcChange* const arc = arcs.data();
  for_each(
      device, "qapx::graph::doubt", arcs.size(), KOKKOS_LAMBDA(std::size_t i) {
        const ValueOf<P> from = mend.values[arc[i].source];
        if (arc[i].before == kAbsent || from == P::identity()) return;
        mend.doubt(arc[i].before, from, arc[i].target);
      });
}

template <class P>
static void offer_new_arcs(const Device& device, Mending<P> mend, const Buffer<ArcChange>& arcs) {
  const ArcChange* const arc = arcs.data();
  for_each(
      device, "qapx::graph::offer", arcs.size(), KOKKOS_LAMBDA(std::size_t i) {
        const ValueOf<P> from = mend.values[arc[i].source];
        if (arc[i].after == kAbsent || from == P::identity()) return;
        mend.offer(arc[i].target,
                   mend.program.combine2(P::kTraits.weighted ? arc[i].after : 1, from));
      });
}

template <class P>
class Repair {
 public:
  static constexpr std::size_t kBytesEach = LocalSearch<P>::kBytesEach + 4 * sizeof(Index);

  Repair(const Graph& graph, const P& program)
      : graph_(graph),
        device_(graph.part.device),
        program_(program),
        search_(graph, program),
        lists_(device_, "qapx::graph::doubted", std::size_t{2} * graph.forward.slots),
        fallen_(device_, "qapx::graph::fallen", graph.vertices.room),
        stamps_(device_, "qapx::graph::stamps", graph.vertices.room),
        ledger_(device_, "qapx::graph::ledger", 1) {
    stamps_.zero();
  }

  [[nodiscard]] LocalSearch<P>& search() { return search_; }

  /// Returns false, and leaves the values invalid, if a full run would be cheaper. Collective.
  bool mend(const Changes& changes, Monitor& monitor) {
    NewsExchange<P> news(graph_);
    monitor.begin();
    const Buffer<ArcChange> arcs(device_, "qapx::graph::changes", changes.arcs);
    if (!cleared_) search_.clear();
    cleared_ = true;
    start_values(graph_, program_, search_.values().first(graph_.vertices.size()),
                 changes.old_vertices);
    search_.wake(changes.old_vertices);
    news.refresh(search_.values().data());

    ledger_.zero();
    doubt_old_arcs(arcs);
    const std::optional<Index> fallen = judge(news);
    if (!fallen) return false;
    launch("qapx::graph::raise", *fallen, Raise<P>{mending()});
    offer_new_arcs(arcs);
    settle(graph_, program_, search_, news, Window(graph_, Window::Start::warm), monitor);
    return true;
  }

  void doubt_old_arcs(const Buffer<ArcChange>& arcs) {
    ++round_;
    detail::doubt_old_arcs(device_, mending(), arcs);
  }

  void offer_new_arcs(const Buffer<ArcChange>& arcs) {
    detail::offer_new_arcs(device_, mending(), arcs);
  }

 private:
  /// The number of own vertices that fell, or nothing if some part went beyond its budget.
  std::optional<Index> judge(NewsExchange<P>& news) {
    // A full run by contraction reads few arcs, so only a very small repair is cheaper.
    const Offset budget = graph_.forward.arcs / (P::kTraits.spreads ? 1000 : 20) + 1000;
    for (;;) {
      const std::size_t list = round_ % 2 * std::size_t{graph_.forward.slots};
      news.exchange(search_.values().data(), AlwaysDue{},
                    DoubtGhosts<P>{lists_.data() + list, &ledger_.data()->doubted[round_ % 2]});
      RepairLedger ledger = ledger_.read()[0];
      const Index count = std::exchange(ledger.doubted[round_ % 2], 0);

      std::array totals{static_cast<double>(count), ledger.work > budget ? 1.0 : 0.0};
      graph_.part.peers.sum(totals);
      if (totals[1] > 0) return std::nullopt;
      if (totals[0] == 0) return ledger.fallen;
      ledger_.write({&ledger, 1});
      ++round_;
      launch("qapx::graph::judge", count, Judge<P>{mending(), lists_.data() + list, budget});
    }
  }

  [[nodiscard]] Mending<P> mending() const {
    const Matrix& matrix = graph_.forward;
    return {program_,
            {graph_, matrix},
            graph_.vertices.size(),
            {matrix.blocks.front().rows, matrix.blocks.back().rows},
            static_cast<int>(matrix.blocks.size()),
            matrix.out->rows(),
            search_.values().data(),
            search_.pending(),
            ledger_.data(),
            fallen_.data(),
            stamps_.data(),
            round_,
            lists_.data() + round_ % 2 * std::size_t{matrix.slots}};
  }

  template <class Kernel>
  void launch(const char* label, Index teams, const Kernel& kernel) const {
    launch_teams<kTeamSize, 1>(device_, label, static_cast<int>(teams), team_shape<double>(),
                               kernel);
  }

  const Graph& graph_;
  Device device_;
  P program_;
  LocalSearch<P> search_;
  Buffer<Index> lists_;
  Buffer<Index> fallen_;
  Buffer<std::uint32_t> stamps_;
  Buffer<RepairLedger> ledger_;
  std::uint32_t round_ = 0;
  /// A run by contraction does not initialise the search's bitmap and stamps.
  bool cleared_ = false;
};

}  // namespace qapx::graph::detail
