#include "qapx/parallel/graph/checkpoints.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "qapx/parallel/signals.hpp"

namespace qapx::parallel {
namespace {

using Yields = graph::Algorithm::Yields;

/// Moves columns between the parts' own vertices and the whole on part 0.
class Hub {
 public:
  explicit Hub(const graph::Graph& graph)
      : peers_(graph.part.peers),
        whole_(peers_.all_gather<std::size_t>(graph.vertices.size())),
        own_(peers_.count() + 1, graph.vertices.size()) {
    whole_.insert(whole_.begin(), 0);
    std::partial_sum(whole_.begin(), whole_.end(), whole_.begin());
    if (peers_.self() != 0) whole_.assign(whole_.size(), 0);
    own_.front() = 0;
  }

  [[nodiscard]] GraphProgress scatter(const GraphProgress& whole) const {
    GraphProgress own{peers_.all_gather<GraphStanding>(whole).front(), {}};
    const std::size_t columns = peers_.all_gather(whole.columns.size()).front();
    for (std::size_t i = 0; i < columns; ++i) {
      const auto column = peers_.self() == 0 ? whole.columns[i] : std::span<const double>();
      own.columns.push_back(peers_.exchange<double>(column, whole_, own_));
    }
    return own;
  }

  [[nodiscard]] GraphProgress gather(const GraphProgress& own) const {
    GraphProgress whole{static_cast<const GraphStanding&>(own), {}};
    for (const std::vector<double>& column : own.columns) {
      whole.columns.push_back(peers_.exchange<double>(column, own_, whole_));
    }
    return whole;
  }

 private:
  Peers& peers_;
  Runs whole_;
  Runs own_;
};

void extend(graph::History& history, const graph::History& more) {
  history.iterations.insert(history.iterations.end(), more.iterations.begin(),
                            more.iterations.end());
  history.flows.insert(history.flows.end(), more.flows.begin(), more.flows.end());
  history.programs += more.programs;
  history.residual = more.residual;
  history.ending = more.ending;
}

}  // namespace

graph::History run_resumably(const graph::Graph& graph, const graph::Algorithm& algorithm,
                             const graph::Settings& settings, graph::Limits limits,
                             const graph::Monitor::Observer& observer, const Checkpointing& plan,
                             const graph::Outlet& outlet) {
  Peers& peers = graph.part.peers;
  const Hub hub(graph);
  // Scores go on from their columns. Other programs start again, so they stop between sources.
  const bool resumes_within = algorithm.yields == Yields::scores;
  const bool saves_columns =
      algorithm.yields != Yields::groups && algorithm.yields != Yields::radii;
  const std::size_t wanted = std::max(settings.sources.size(), algorithm.columns.size());
  GraphProgress progress = hub.scatter(plan.resume);
  graph::History history;
  for (bool again = std::cmp_less(progress.finished, wanted); again;) {
    graph::Settings rest = settings;
    if (!rest.sources.empty()) {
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
                     {progress.columns.begin() + progress.finished, progress.columns.end()});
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
    extend(history, std::move(monitor).finish());

    const GraphProgress whole = hub.gather(progress);
    if (peers.self() == 0) plan.save(whole);
    again = history.ending == graph::Ending::signal && peers.sum(SignalTrap::caught() ? 1 : 0) == 0;
  }
  if (history.ending != graph::Ending::signal) {
    history.ending = progress.converged ? graph::Ending::converged : graph::Ending::iterations;
    history.residual = progress.residual;
  }
  for (std::vector<double>& column : progress.columns) {
    outlet.column({graph.part.device, "qapx::graph::column", std::exchange(column, {})});
  }
  return history;
}

}  // namespace qapx::parallel
