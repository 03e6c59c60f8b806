#include "qapx/parallel/graph/driver.hpp"

#include <algorithm>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/core/graph/edit/editor.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/parallel/crew.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::parallel {
namespace {

using graph::Graph;
using graph::Id;

std::vector<Id> named_sources(Peers& peers, const Names& names, const std::vector<Id>& own,
                              const std::vector<std::string>& wanted) {
  const std::vector<std::optional<Id>> found = names.find(wanted);
  std::vector<double> owners;
  std::vector<Id> ids;
  for (const std::optional<Id>& id : found) {
    owners.push_back(id && std::ranges::binary_search(own, *id) ? 1 : 0);
    ids.push_back(id.value_or(0));
  }
  peers.sum(owners);
  if (const auto missing = std::ranges::find(owners, 0); missing != owners.end()) {
    throw InputError("{} {}: the graph has no such vertex", option_name("source"),
                     wanted[missing - owners.begin()]);
  }
  return ids;
}

/// Takes the vertices with the least hashes, so that the choice does not depend on the parts.
std::vector<Id> random_sources(const Graph& graph, std::size_t count, std::uint64_t seed) {
  const std::vector<Id> ids = graph.vertices.ids.read();
  const std::vector<double> out_weights = graph.forward.out_weights.read();
  std::vector<Id> candidates;
  for (std::size_t v = 0; v < ids.size(); ++v) {
    if (out_weights[v] > 0) candidates.push_back(ids[v]);
  }
  candidates = graph.part.peers.top_k(
      std::move(candidates), count, [&](Id a, Id b) { return subkey(seed, a) < subkey(seed, b); });
  if (candidates.size() < count) {
    throw InputError("{} {}: only {} vertices have an outgoing edge", option_name("random_sources"),
                     count, candidates.size());
  }
  return candidates;
}

std::vector<Id> choose_sources(const Graph& graph, const Names& names, const std::vector<Id>& own,
                               const GraphJob& job) {
  std::vector<Id> sources = named_sources(graph.part.peers, names, own, job.sources);
  if (job.random_sources > 0) {
    for (const Id id : random_sources(graph, job.random_sources, job.settings.seed)) {
      sources.push_back(id);
    }
  }
  if (!sources.empty() || job.algorithm->sources != graph::Algorithm::Sources::all_by_default) {
    return sources;
  }
  if (graph.counts.vertices > kMostSources) {
    throw InputError(
        "all pairs of {} vertices are beyond the limit of {} sources; choose some "
        "with {} or {}",
        graph.counts.vertices, kMostSources, option_name("source"), option_name("random_sources"));
  }
  return graph.part.peers.join(own);
}

/// One part's share of a job.
class Work {
 public:
  Work(const Part& part, const GraphJob& job, graph::EdgeList list, const GraphCallbacks& callbacks)
      : peers_(part.peers),
        job_(job),
        algorithm_(*job.algorithm),
        callbacks_(callbacks),
        names_(peers_, list),
        graph_(
            build(part, job.recipe ? generate(part, *job.recipe) : upload(part, std::move(list)),
                  job.follows_updates ? graph::Editor::needs(algorithm_.needs) : algorithm_.needs)),
        build_seconds_(building_.seconds()),
        directory_(graph_.vertices),
        settings_(job.settings) {
    if (graph_.counts.vertices == 0 && !job.follows_updates)
      throw InputError("the graph has no vertex");
    settings_.sources = choose_sources(graph_, names_, directory_.rising_ids(), job);
    if (algorithm_.has_column_a_source() && (settings_.wants_values || job.checkpoint_interval)) {
      part.require(8.0 * graph_.vertices.size() * settings_.sources.size(), "keeping the result");
    }
    if (job.follows_updates)
      editor_.emplace(graph_, directory_, algorithm_.needs, job.weighted_updates);
  }

  /// Collective.
  [[nodiscard]] BuiltGraph describe() const {
    return {graph_.counts,
            graph_.weighted,
            graph_.undirected,
            names_.labelled(),
            build_seconds_,
            graph_.ordering_seconds,
            names_.spell(settings_.sources),
            graph_.vertices.met_degree};
  }

  double time(const graph::Bins& bins) {
    recut(graph_, bins);
    const graph::Iteration total = compute().total();
    return total.compute_seconds + total.communication_seconds;
  }

  /// Returns whether a signal ended it.
  bool run() {
    const BuiltGraph built = describe();
    peers_.refuse(leads() ? callbacks_.built(built) : "");
    const std::optional<graph::Bins> bins =
        peers_.broadcast(leads() && callbacks_.bins ? callbacks_.bins(built) : std::nullopt);
    if (bins) recut(graph_, *bins);
    for (std::int64_t run = 0; run < job_.runs && !signalled_; ++run) {
      const graph::History history = compute();
      if (leads()) callbacks_.run_ended(history);
      signalled_ = history.ending == graph::Ending::signal;
      offer_excerpt(false);
    }
    if (editor_ && !follow_updates(*editor_)) return signalled_;
    offer_excerpt(true);
    GraphResults& last = results_.value();
    const GraphSummary summary = last.summarise();
    if (leads()) callbacks_.summarised(summary, graph_.counts, last.column_count());
    if (settings_.wants_values) last.stream(callbacks_.rows);
    return signalled_;
  }

 private:
  [[nodiscard]] bool leads() const { return peers_.self() == 0; }

  graph::History compute() {
    const Region region("qapx::graph::iterate");
    results_.emplace(graph_, names_, directory_.rising_ids(), algorithm_.yields,
                     settings_.wants_values);
    graph::Outlet outlet = results_->outlet();
    if (job_.offers_excerpts) outlet = excerpter_.tap(std::move(outlet));
    const auto observe = [&](std::int64_t iterations, double residual) {
      if (leads()) callbacks_.progress(iterations, residual);
      return !editor_ && (SignalTrap::caught() || (callbacks_.stop && callbacks_.stop()));
    };
    using Flows = graph::Monitor::Flows;
    const Flows flows = job_.wants_flows ? Flows::on_first_part : Flows::nowhere;
    if (job_.checkpoint_interval) {
      Checkpointing plan{*job_.checkpoint_interval, {}, callbacks_.save, callbacks_.store, flows};
      if (leads() && !plan.store.open) plan.resume = callbacks_.resume();
      return run_resumably(graph_, algorithm_, settings_, job_.limits, observe, plan, outlet);
    }
    graph::Monitor monitor(peers_, job_.limits, observe, editor_ ? &memory_ : nullptr);
    algorithm_.run(graph_, settings_, monitor, outlet);
    return std::move(monitor).finish(flows);
  }

  void offer_excerpt(bool last) {
    if (!job_.offers_excerpts) return;
    if (peers_.sum(leads() && callbacks_.wants_excerpt(last) ? 1 : 0) == 0) return;
    GraphExcerpt excerpt = excerpter_.take();
    if (leads()) callbacks_.excerpt(std::move(excerpt));
  }

  /// Part 0's batch, in the graph's ids, on all parts.
  graph::UpdateBatch share(graph::UpdateBatch batch) {
    static_cast<graph::BatchHead&>(batch) = peers_.broadcast<graph::BatchHead>(batch);
    if (batch.lines == 0) return batch;
    batch.updates = peers_.broadcast(std::move(batch.updates));
    batch.labels = broadcast_texts(peers_, batch.labels);
    if (batch.labels.empty()) return batch;
    const std::vector<Id> ids = names_.admit(batch.labels);
    for (graph::Update& update : batch.updates) {
      update.source = ids[update.source];
      update.target = ids[update.target];
    }
    return batch;
  }

  /// Returns whether there is a result.
  bool follow_updates(graph::Editor& editor) {
    constexpr std::int64_t kSmallBatch = 100;
    // A batch with more than one update for this many arcs is cheaper to run from scratch.
    constexpr std::int64_t kArcsAnUpdate = 50;
    bool stale = false;
    for (bool last = false; !last;) {
      if (!stale) offer_excerpt(false);
      graph::UpdateBatch batch = leads() ? callbacks_.next_batch() : graph::UpdateBatch{};
      const Stopwatch clock;
      batch = share(std::move(batch));
      if (batch.abandoned) return false;
      signalled_ = peers_.sum(SignalTrap::caught() ? 1 : 0) > 0;
      last = batch.last || signalled_;
      if (batch.lines == 0) continue;

      const graph::Changes changes = editor.apply(batch.updates);
      BatchReport report{changes.counts, graph_.counts, false, clock.seconds(), 0, {}, {}};
      if (changes.renumbered) memory_.forget();
      const std::int64_t size = std::ssize(batch.updates);
      const bool mends =
          !stale && size <= std::max(kSmallBatch, graph_.counts.arcs / kArcsAnUpdate);
      memory_.rewind(mends ? &changes : nullptr);
      stale = batch.replayed;
      if (stale) continue;
      report.history = compute();
      report.incremental = memory_.full_runs == 0;
      report.summary = results_.value().summarise();
      report.latency = clock.seconds();
      if (leads()) callbacks_.batch_ended(report);
    }
    memory_.rewind(nullptr);
    if (stale) compute();
    return true;
  }

  Peers& peers_;
  const GraphJob& job_;
  const graph::Algorithm& algorithm_;
  const GraphCallbacks& callbacks_;
  Stopwatch building_;
  Names names_;
  Graph graph_;
  double build_seconds_;
  graph::Directory directory_;
  Excerpter excerpter_{graph_, directory_, names_, algorithm_};
  graph::Settings settings_;
  std::optional<graph::Editor> editor_;
  graph::Memory memory_;
  std::optional<GraphResults> results_;
  bool signalled_ = false;
};

}  // namespace

bool run_graph(const Communicator& ranks, const DeviceSet& devices, const GraphJob& job,
               std::vector<graph::EdgeList> lists, const GraphCallbacks& callbacks) {
  lists.resize(devices.slots().size());
  std::optional<SignalTrap> stop_signals;
  bool signalled = false;
  run_parts(ranks, devices, [&](const Part& part) {
    const std::size_t slot = part.peers.self() % lists.size();
    Work work(part, job, std::move(lists[slot]), callbacks);
    if (slot == 0 && job.traps_signals) stop_signals.emplace({SIGINT, SIGTERM});
    const bool stopped = work.run();
    if (slot == 0) signalled = stopped;
  });
  return signalled;
}

void time_graph(const Communicator& ranks, const DeviceSet& devices, const GraphJob& job,
                graph::EdgeList list,
                const std::function<void(const BuiltGraph&, const TimeBins&)>& experiment) {
  GraphCallbacks silent;
  silent.progress = [](std::int64_t, double) {};
  run_parts(ranks, devices, [&](const Part& part) {
    Work work(part, job, std::move(list), silent);
    experiment(work.describe(), [&](const graph::Bins& bins) { return work.time(bins); });
  });
}

}  // namespace qapx::parallel
