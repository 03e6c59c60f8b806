#include "qapx/parallel/qap/detail/proof.hpp"

#include <thread>

#include "qapx/core/qap/exact/detail/root_bound.hpp"
#include "qapx/core/qap/model/lower_bound.hpp"
#include "qapx/parallel/qap/detail/stealing.hpp"
#include "qapx/parallel/qap/detail/workforce.hpp"
#include "qapx/parallel/signals.hpp"
#include "qapx/parallel/stop_vote.hpp"

namespace qapx::qap::detail {
namespace {

using parallel::Ballot;
using parallel::Communicator;

std::size_t default_memory(const parallel::DeviceSlot& slot) {
  constexpr std::size_t kOfGpuRank = 8'000'000'000;
  constexpr std::size_t kOfCore = 1'000'000'000;
  if (slot.device.traits().is_gpu()) return kOfGpuRank;
  return std::min(slot.memory / 4, kOfCore * cores_of(slot));
}

class Proof {
 public:
  Proof(const Executor& executor, const Root& root, const Permutation& start, bool with_dnn,
        const ProofSpec& spec, const ProofCallbacks& callbacks)
      : ranks_(executor.ranks()),
        root_(root),
        spec_(spec),
        callbacks_(callbacks),
        frontier_(root, root.convert(start),
                  spec.memory.value_or(default_memory(executor.devices().slots().front())),
                  probes()),
        vote_(ranks_),
        next_checkpoint_(spec.spent + spec.checkpoint_interval) {
    ranks_.agree([&] { setups_ = plan_workers(executor.devices(), root, with_dnn); });
    double devices = 0;
    for (const WorkerSetup& setup : setups_) {
      capacity_ += std::max(1, setup.capacity);
      devices += setup.share;
    }
    status_.devices = sum_over_ranks(devices);
    workers_ = static_cast<int>(sum_over_ranks(static_cast<double>(setups_.size())));
    before_.depths.resize(root.size() + 1);
  }

  /// Fills rank 0's frontier. The other ranks steal their nodes from it.
  void begin(const ProofState* saved, Cost bound) {
    if (saved == nullptr) return frontier_.add({{.pins = {}, .bound = bound, .is_probe = true}});
    std::vector<Node> nodes = read_nodes(root_, saved->open);
    if (saved->depths.size() != before_.depths.size() || !accounts_for_all(saved->covered, nodes))
      throw InputError("the checkpoint is damaged: its nodes do not add up to the whole tree");
    before_ = {{}, saved->covered, saved->depths, saved->trace};
    // Which nodes were probes is not saved, so some of the deepest take their place.
    std::ranges::stable_sort(nodes, std::greater(), &Node::depth);
    for (Node& node : std::span(nodes).first(std::min<std::size_t>(nodes.size(), probes())))
      node.is_probe = true;
    frontier_.add(std::move(nodes));
  }

  ProofResult run() {
    const Region region("qapx::qap::prove");
    std::optional<Workforce> workforce;
    meet();
    ranks_.agree([&] { workforce.emplace(root_, frontier_, setups_); });
    Ballot verdict = vote(*workforce);
    for (; !verdict.finished && !verdict.timed_out && !verdict.signalled;
         verdict = vote(*workforce)) {
      if (verdict.exchange_due || verdict.checkpoint_due) meet();
      if (verdict.checkpoint_due) checkpoint();
    }
    // A job that is being killed may not live until a long iteration ends.
    const bool saves = spec_.checkpoint_interval != kNoTimeLimit;
    if (saves && verdict.signalled) checkpoint();
    ranks_.agree([&] {
      const std::string handicap = workforce->stop();
      if (!handicap.empty() && ranks_.is_root()) callbacks_.handicap(handicap);
    });
    take_stock(ranks_.all_gather(RankLoad{frontier_.load(), capacity_}), true);
    const auto [best, state] = collect();
    ranks_.on_root([&] {
      if (!is_whole(state)) throw std::logic_error("the proof has lost a subtree");
      if (saves) callbacks_.checkpoint(status_, best, state);
    });
    return {status_, best, verdict.signalled && status_.bound < status_.cost, state};
  }

 private:
  static constexpr double kBetweenMeetings = 0.1;

  static int probes() { return backend_is_gpu() ? 48 : 24; }

  [[nodiscard]] double seconds() const { return spec_.spent + clock_.seconds(); }

  [[nodiscard]] double sum_over_ranks(double mine) const {
    const std::vector<double> all = ranks_.all_gather(mine);
    return std::accumulate(all.begin(), all.end(), 0.0);
  }

  [[nodiscard]] bool accounts_for_all(std::int64_t covered, std::span<const Node> open) const {
    if (covered < 0 || covered >= kModulus) return false;
    for (const Node& node : open)
      covered = add_counts(covered, permutations_under(node, root_.size()));
    return covered == permutations_under({}, root_.size());
  }

  [[nodiscard]] bool is_whole(const ProofState& state) const {
    return accounts_for_all(state.covered, read_nodes(root_, state.open));
  }

  [[nodiscard]] bool is_out_of_time(double now) const {
    const bool is_promising =
        status_.done.nodes > 0 && now + status_.seconds_left() < spec_.time_limit;
    return now >= spec_.time_limit || (now >= spec_.patience && !is_promising && ranks_.is_root());
  }

  /// Sleeps between polls, since a worker may need this core.
  Ballot vote(const Workforce& workforce) {
    while (true) {
      const Frontier::Load load = frontier_.load();
      const double now = seconds();
      // Meetings take the workers some time, so a long proof has fewer.
      const bool is_hungry = load.waiting == 0 && capacity_ > 0 && ranks_.size() > 1;
      const double interval =
          is_hungry ? std::clamp(clock_.seconds() / 400, 0.002, 0.05) : kBetweenMeetings;
      const std::optional<Ballot> verdict =
          vote_.poll({.best = load.best,
                      .finished = load.open == 0,
                      .timed_out = is_out_of_time(now),
                      .signalled = parallel::SignalTrap::caught() || callbacks_.stop() ||
                                   workforce.has_failed(),
                      .checkpoint_due = now >= next_checkpoint_,
                      .exchange_due = now >= status_.seconds + interval});
      if (verdict) {
        frontier_.hear_of(verdict->best);
        if (verdict->finished || verdict->timed_out || verdict->signalled ||
            verdict->checkpoint_due || verdict->exchange_due)
          return *verdict;
      }
      std::this_thread::sleep_for(std::chrono::microseconds(clock_.seconds() < 0.1 ? 100 : 1000));
    }
  }

  void meet() {
    const std::vector<RankLoad> loads = ranks_.all_gather(RankLoad{frontier_.load(), capacity_});
    take_stock(loads, false);
    frontier_.set_demand(workers_, status_.open - loads[ranks_.rank()].nodes.open);
    carry_out(ranks_, root_, frontier_, plan_thefts(loads));
    if (ranks_.is_root()) callbacks_.progress(status_);
  }

  /// The forecast and the trace are rank 0's alone.
  void take_stock(const std::vector<RankLoad>& loads, bool is_last) {
    status_.seconds = seconds();
    status_.cost = status_.bound = loads[0].nodes.best;
    status_.open = 0;
    for (const RankLoad& load : loads) {
      status_.cost = std::min(status_.cost, load.nodes.best);
      status_.bound = std::min(status_.bound, load.nodes.bound);
      status_.open += load.nodes.open;
    }
    const std::vector<DepthCensus> all = ranks_.gather(frontier_.census());
    if (!ranks_.is_root()) return;
    depths_.assign(before_.depths.size(), {});
    for (std::size_t k = 0; k < all.size(); ++k) {
      DepthCensus& depth = depths_[k % depths_.size()];
      if (k < depths_.size()) depth.done = before_.depths[k];
      depth = sum_depths(std::array{depth, all[k]});
    }
    const DepthCensus whole = sum_depths(depths_);
    status_.done = whole.done;
    status_.left = forecast(depths_);
    status_.is_sampled = whole.probes == 0;

    // Points thin out as the run goes on, so a proof of weeks has a few thousand.
    std::vector<ProofPoint>& trace = before_.trace;
    if (is_last || trace.empty() || status_.cost < trace.back().cost ||
        status_.seconds >
            (status_.bound > trace.back().bound ? 1.005 : 1.05) * trace.back().seconds)
      trace.push_back({status_.seconds, status_.bound, status_.cost, status_.nodes()});
  }

  /// The best permutation on all ranks, and the state on rank 0. A rank's nodes and its permutation
  /// are recorded together, so no node was closed by a cost whose permutation is missing.
  std::pair<Permutation, ProofState> collect() {
    const Frontier::Record mine = frontier_.record();
    const std::vector<Cost> costs = ranks_.all_gather(cost(root_.problem(), mine.best));
    Permutation best = root_.convert(mine.best);
    ranks_.broadcast_span(std::span(best),
                          static_cast<int>(std::ranges::min_element(costs) - costs.begin()));
    ProofState state{ranks_.gather(mine.open), before_.covered, {}, before_.trace};
    for (const std::int64_t more : ranks_.all_gather(mine.covered))
      state.covered = add_counts(state.covered, more);
    for (const DepthCensus& depth : depths_) state.depths.push_back(depth.done);
    return {best, state};
  }

  void checkpoint() {
    const auto [best, state] = collect();
    // A worker that has failed may have lost nodes, and the last checkpoint must then stay.
    if (ranks_.is_root() && is_whole(state)) callbacks_.checkpoint(status_, best, state);
    ranks_.barrier();  // All ranks count the next interval from the end of the write.
    next_checkpoint_ = seconds() + spec_.checkpoint_interval;
  }

  const Communicator& ranks_;
  const Root& root_;
  const ProofSpec& spec_;
  const ProofCallbacks& callbacks_;
  Frontier frontier_;
  parallel::StopVote vote_;
  std::vector<WorkerSetup> setups_;
  std::int64_t capacity_ = 0;
  int workers_ = 0;
  Stopwatch clock_;
  double next_checkpoint_;
  ProofState before_;  ///< What earlier jobs did, on rank 0. Its trace grows.
  std::vector<DepthCensus> depths_;
  ProofStatus status_;
};

}  // namespace

ProofResult prove(const Executor& executor, const Problem& problem, Permutation start,
                  const ProofState* resume, const ProofSpec& spec,
                  const ProofCallbacks& callbacks) {
  const Stopwatch setting_up;
  const Communicator& ranks = executor.ranks();
  ranks.broadcast_resized(start);
  const Cost first_bound = gilmore_lawler_bound(problem).value();
  const std::optional<std::string> obstacle =
      dnn_obstacle(executor.devices(), problem.size(), spec.time_limit - spec.spent);
  const bool is_open = first_bound < cost(problem, start);
  if (obstacle && is_open && ranks.is_root()) callbacks.handicap("it " + *obstacle);

  // Warm starts pass between ranks, so all must have the same regions.
  Root root(problem);
  Orientation orientation;
  if (ranks.is_root() && is_open && !obstacle) orientation = find_orientation(root.problem());
  ranks.broadcast(orientation.transposed);
  ranks.broadcast(orientation.regions.count);
  ranks.broadcast_resized(orientation.regions.of_location);
  root.orient(std::move(orientation));

  const Cost bound = cheap_bound(root, kNoTimeLimit, [] { return false; }).value().bound;
  ProofSpec own = spec;
  own.spent += setting_up.seconds();
  Proof proof(executor, root, start, is_open && !obstacle, own, callbacks);
  ranks.on_root([&] { proof.begin(resume, bound); });
  ProofResult result = proof.run();
  // With more time the DNN bound would give a different tree, so this forecast would mislead.
  if (result.status.open > 0 &&
      dnn_lacks_time(executor.devices(), problem.size(), spec.time_limit - spec.spent)) {
    result.status.left = {};
    result.status.is_sampled = false;
  }
  return result;
}

}  // namespace qapx::qap::detail
