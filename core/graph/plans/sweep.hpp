// The plan for any program: every iteration combines all arcs. While the ghosts' messages travel,
// the arcs between own vertices are combined.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>

#include "qapx/core/graph/monitor.hpp"
#include "qapx/core/graph/plans/detail/tile_pull.hpp"
#include "qapx/core/graph/plans/ghosts.hpp"
#include "qapx/core/graph/plans/pull.hpp"

namespace qapx::graph::detail {

template <class P>
struct Update {
  static constexpr int kSums = kSumsOf<P>;

  P program;
  VertexTable vertices;
  ValueOf<P>* values;
  MessageOf<P>* outgoing;  ///< Until it is written, it may hold a row's earlier messages.
  bool continues;

  QAPX_INLINE void operator()(Index row, MessageOf<P> combined, double* sums) const {
    if (continues) combined = program.combineAll(outgoing[row], combined);
    const Vertex vertex = vertices[row];
    const ValueOf<P> old = values[row];
    store(vertex, old, assign(program, vertex, old, combined), sums);
  }

  QAPX_INLINE void store(Vertex vertex, const ValueOf<P>& old, const ValueOf<P>& now,
                         double* sums) const {
    tally(program, vertex, old, now, sums);
    outgoing[vertex.index()] = send(program, vertex, now);
    values[vertex.index()] = now;
  }
};

template <class Message>
struct Keep {
  static constexpr int kSums = 0;
  Message* partial;

  QAPX_INLINE void operator()(Index row, const Message& combined, double*) const {
    partial[row] = combined;
  }
};

template <class P>
struct Start {
  Update<P> update;
  const Task* tasks;
  std::size_t task_count;
  double* subtotals;
  bool warm;
  /// In a warm start, the first `kept` vertices keep their values and the others start from zero.
  Index kept;

  template <class Team>
  QAPX_INLINE void operator()(Team& team, int index, std::byte* scratch) const {
    const Task task = tasks[index];
    double sums[kSumsOf<P>] = {};
    team.each(task.end - task.first, [&](int i) {
      const Vertex vertex = update.vertices[task.first + i];
      ValueOf<P> value{};
      if (!warm) value = update.program.start(vertex);
      if (vertex.index() < kept) value = update.values[vertex.index()];
      update.store(vertex, value, value, sums);
    });
    store_sums<kSumsOf<P>>(team, scratch, sums, subtotals + index, task_count);
  }
};

template <class P>
struct SweepArrays {
  static constexpr std::size_t kBytesEach = sizeof(ValueOf<P>) + 2 * sizeof(MessageOf<P>);

  SweepArrays(const Graph& graph, const P&)
      : values(graph.part.device, "qapx::graph::values", graph.vertices.room),
        incoming(graph.part.device, "qapx::graph::messages",
                 std::max(graph.forward.slots, graph.backward ? graph.backward->slots : 0)),
        outgoing(graph.part.device, "qapx::graph::messages", incoming.size()) {}

  Buffer<ValueOf<P>> values;
  Buffer<MessageOf<P>> incoming;
  Buffer<MessageOf<P>> outgoing;
};

/// An iteration makes one step with each of the program's matrices. The out-weight that a vertex
/// sees is that in the next step's matrix. If `warm` is set, that many vertices start from their
/// present values.
template <class P>
void sweep(const Graph& graph, P& program, SweepArrays<P>& arrays, std::optional<Index> warm,
           Monitor& monitor) {
  using Message = MessageOf<P>;
  const Device& device = graph.part.device;
  std::vector<const Matrix*> matrices{&graph.forward};
  if (P::kTraits.both_ways) matrices.push_back(graph.backward ? &*graph.backward : &graph.forward);
  std::size_t most_tasks = 0;
  std::deque<GhostUpdate<Message>> ghosts;
  std::vector<std::vector<TilePull<P>>> tiles;  // Indexed by step and block.
  for (const Matrix* matrix : matrices) {
    const bool repeats = !tiles.empty() && matrix == matrices.front();
    tiles.push_back(repeats ? tiles.front() : std::vector<TilePull<P>>());
    for (std::size_t block = 0; !repeats && block < matrix->blocks.size(); ++block) {
      tiles.back().emplace_back(graph, *matrix, block);
    }
    most_tasks = std::max(most_tasks, matrix->blocks.back().tasks.size());
    ghosts.emplace_back(graph, matrix->halo);
  }
  const Buffer<ValueOf<P>>& values = arrays.values;
  Buffer<Message>& incoming = arrays.incoming;
  Buffer<Message>& outgoing = arrays.outgoing;
  Totals<kSumsOf<P>> totals(graph.part, most_tasks);

  const auto update_for = [&](const Matrix& next) {
    return Update<P>{
        program, {graph, next}, values.data(), outgoing.data(), next.blocks.size() > 1};
  };
  const auto conclude = [&](const Block& block) {
    totals.add_up(block.tasks.size(), monitor.wants_out());
    if constexpr (Advances<P>) program.advance(totals.sums());
    std::swap(incoming, outgoing);
  };

  monitor.begin();
  const Block& any = matrices[0]->blocks.back();
  launch_teams<kTeamSize, 1>(device, "qapx::graph::start", static_cast<int>(any.tasks.size()),
                             team_shape<double>(),
                             Start<P>{update_for(*matrices[0]), any.tasks.data(), any.tasks.size(),
                                      totals.subtotals(), warm.has_value(), warm.value_or(0)});
  conclude(any);
  do {
    for (std::size_t step = 0; step < matrices.size(); ++step) {
      const std::vector<Block>& blocks = matrices[step]->blocks;
      if (blocks.size() > 1) {
        ghosts[step].start(incoming.data());
        pull(device, program, blocks.front(), incoming.data(), Keep<Message>{outgoing.data()},
             nullptr, tiles[step].front().begin(program, incoming.data()));
        ghosts[step].finish(incoming.data());
      }
      pull(device, program, blocks.back(), incoming.data(),
           update_for(*matrices[(step + 1) % matrices.size()]), totals.subtotals(),
           tiles[step].back().begin(program, incoming.data()));
      conclude(blocks.back());
    }
  } while (!monitor.last(residual(program, totals.sums()), totals.interrupted()));
}

}  // namespace qapx::graph::detail
