#include "qapx/parallel/graph/checkpoints.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/parallel/detail/pass_values.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::parallel {
namespace {

using detail::pass_values;
using Yields = graph::Algorithm::Yields;

/// The number of values in a piece.
constexpr std::size_t kCheckpointPiece = std::size_t{1} << 16;

/// Moves columns between the parts' own vertices and the store on part 0, a piece at a time.
class Hub {
 public:
  Hub(const graph::Graph& graph, ProgressStore store)
      : peers_(graph.part.peers),
        sizes_(peers_.all_gather<std::size_t>(graph.vertices.size())),
        store_(std::move(store)) {}

  /// If the store cannot be read to its end, all parts throw.
  [[nodiscard]] GraphProgress scatter() const {
    const GraphOutline outline = peers_.broadcast(leads() ? store_.open() : GraphOutline{});
    GraphProgress own{outline, std::vector<std::vector<double>>(outline.columns)};
    std::string complaint;
    for (std::vector<double>& column : own.columns) {
      column.reserve(sizes_[peers_.self()]);
      for_each_piece([&](int part, std::size_t, std::size_t count) {
        std::vector<double> piece(leads() ? count : 0);
        try {
          if (leads() && complaint.empty()) store_.read(piece);
        } catch (const InputError& error) {
          complaint = error.what();  // The other parts still await their pieces.
        }
        piece = pass_values<double>(peers_, 0, part, piece);
        column.insert(column.end(), piece.begin(), piece.end());
      });
    }
    peers_.refuse(complaint);
    return own;
  }

  void gather(const GraphProgress& own) const {
    if (peers_.sum(leads() && store_.begin({own, own.columns.size()}) ? 1 : 0) == 0) return;
    for (const std::span<const double> column : own.columns) {
      for_each_piece([&](int part, std::size_t first, std::size_t count) {
        // A part waits to be asked, or MPI would pile up the short pieces of all parts on rank 0.
        pass_values<char>(peers_, 0, part, std::array{'?'});
        const auto held = peers_.self() == part ? column.subspan(first, count) : column.first(0);
        const std::vector<double> piece = pass_values(peers_, part, 0, held);
        if (leads()) store_.write(piece);
      });
    }
    if (leads()) store_.commit();
  }

 private:
  [[nodiscard]] bool leads() const { return peers_.self() == 0; }

  /// Visits the pieces of a column in order: all of them on part 0, and elsewhere the part's own.
  template <class Visit>
  void for_each_piece(const Visit& visit) const {
    const int end = leads() ? peers_.count() : peers_.self() + 1;
    for (int part = peers_.self(); part < end; ++part) {
      for (std::size_t first = 0; first < sizes_[part]; first += kCheckpointPiece) {
        visit(part, first, std::min(kCheckpointPiece, sizes_[part] - first));
      }
    }
  }

  Peers& peers_;
  std::vector<std::size_t> sizes_;  ///< The vertices of each part.
  ProgressStore store_;
};

/// The store of a caller who gives and takes the whole progress at once.
ProgressStore store_in_memory(const Checkpointing& plan, std::size_t rows) {
  struct State {
    std::size_t position = 0;  ///< Counted through all columns.
    GraphProgress whole;
  };
  const auto state = std::make_shared<State>();
  return {[&plan] {
            return GraphOutline{plan.resume, plan.resume.columns.size()};
          },
          [&plan, state, rows](std::span<double> piece) {
            const std::size_t at = std::exchange(state->position, state->position + piece.size());
            std::copy_n(&plan.resume.columns[at / rows][at % rows], piece.size(), piece.begin());
          },
          [state, rows](const GraphOutline& outline) {
            *state = {0, {outline, std::vector(outline.columns, std::vector<double>(rows))}};
            return true;
          },
          [state, rows](std::span<const double> piece) {
            const std::size_t at = std::exchange(state->position, state->position + piece.size());
            std::ranges::copy(piece, &state->whole.columns[at / rows][at % rows]);
          },
          [&plan, state] { plan.save(std::exchange(state->whole, {})); }};
}

void extend(graph::History& history, const graph::History& more) {
  history.iterations.insert(history.iterations.end(), more.iterations.begin(),
                            more.iterations.end());
  history.flows.insert(history.flows.end(), more.flows.begin(), more.flows.end());
  history.programs += more.programs;
  history.residual = more.residual;
  history.ending = more.ending;
  history.figures = more.figures;
}

}  // namespace

graph::History run_resumably(const graph::Graph& graph, const graph::Algorithm& algorithm,
                             const graph::Settings& settings, graph::Limits limits,
                             const graph::Monitor::Observer& observer, const Checkpointing& plan,
                             const graph::Outlet& outlet) {
  Peers& peers = graph.part.peers;
  const Hub hub(graph, plan.store.open ? plan.store : store_in_memory(plan, graph.counts.vertices));
  // Scores go on from their columns. Other programs start again, so they stop between sources.
  const bool resumes_within = algorithm.yields == Yields::scores;
  const bool saves_columns = !names_vertices(algorithm.yields) &&
                             algorithm.yields != Yields::radii &&
                             algorithm.yields != Yields::measures;
  const std::size_t source_columns = algorithm.has_column_a_source() ? settings.sources.size() : 0;
  const std::size_t wanted = std::max(source_columns, algorithm.columns.size());
  GraphProgress progress = hub.scatter();
  graph::History history;
  for (bool again = std::cmp_less(progress.finished, wanted); again;) {
    graph::Settings rest = settings;
    if (source_columns > 0) {
      rest.sources.erase(rest.sources.begin(), rest.sources.begin() + progress.finished);
    }
    const Stopwatch clock;
    bool due = false;
    graph::Monitor monitor(peers, limits, [&](std::int64_t iterations, double residual) {
      observer(std::ssize(history.iterations) + iterations, residual);
      return due || (resumes_within && clock.seconds() >= plan.interval) || SignalTrap::caught();
    });
    if (resumes_within) {
      monitor.resume(progress.iterations,
                     {std::make_move_iterator(progress.columns.begin() + progress.finished),
                      std::make_move_iterator(progress.columns.end())});
    }
    progress.columns.resize(progress.finished);
    graph::Outlet keeper = outlet;
    if (saves_columns) {
      keeper.column = [&](const Buffer<double>& column) {
        progress.columns.push_back(column.read());
        if (monitor.interrupted()) return;
        ++progress.finished;
        progress.converged &= monitor.history().ending == graph::Ending::converged;
        progress.residual = std::max(progress.residual, monitor.history().residual);
        due = clock.seconds() >= plan.interval;
      };
    }
    algorithm.run(graph, rest, monitor, keeper);
    progress.iterations = monitor.iterations();
    extend(history, std::move(monitor).finish(plan.flows));

    hub.gather(progress);
    again = history.ending == graph::Ending::signal && peers.sum(SignalTrap::caught() ? 1 : 0) == 0;
  }
  if (saves_columns && history.ending != graph::Ending::signal) {
    history.ending = progress.converged ? graph::Ending::converged : graph::Ending::iterations;
    history.residual = progress.residual;
  }
  for (std::vector<double>& column : progress.columns) {
    outlet.column({graph.part.device, "qapx::graph::column", std::exchange(column, {})});
  }
  return history;
}

}  // namespace qapx::parallel
