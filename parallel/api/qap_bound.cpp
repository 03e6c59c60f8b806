#include <thread>

#include "qapx/core/qap/exact/detail/root_bound.hpp"
#include "qapx/parallel/detail/call.hpp"
#include "qapx/parallel/qap/detail/workforce.hpp"
#include "qapx/parallel/signals.hpp"
#include "qapx/parallel/stop_vote.hpp"
#include "qapx/qap.hpp"

namespace qapx::qap {
namespace {

using parallel::detail::Call;

/// Brings any rank's signal to rank 0, which works while the others wait.
class Lookout {
 public:
  Lookout(const parallel::Communicator& ranks, Call& call) : vote_(ranks), call_(call) {}

  bool is_stopped() {
    poll(false);
    return verdict_.signalled;
  }

  /// Sleeps between polls, since rank 0 may need this core.
  void wait_for_all() {
    while (!poll(true)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

 private:
  /// Whether the vote is over.
  bool poll(bool finished) {
    if (verdict_.finished || verdict_.signalled) return true;
    const bool signalled = parallel::SignalTrap::caught() || call_.stopped();
    verdict_ = vote_.poll({.finished = finished, .signalled = signalled}).value_or(verdict_);
    return verdict_.finished || verdict_.signalled;
  }

  parallel::StopVote vote_;
  Call& call_;
  parallel::Ballot verdict_{};
};

class Bounding {
 public:
  Bounding(const Executor& executor, const Formulation& formulation, const BoundOptions& options,
           Call& call, Lookout& lookout)
      : devices_(executor.devices()),
        formulation_(formulation),
        options_(options),
        call_(call),
        lookout_(lookout),
        root_(formulation.problem()) {}

  BoundResult run() {
    const std::optional<std::string> obstacle =
        detail::dnn_obstacle(devices_, root_.size(), options_.time_limit);
    if (!obstacle) root_.orient(detail::find_orientation(root_.problem()));
    // The first, cheap bound is computed however short the time limit is.
    std::optional<Certificate> first =
        detail::cheap_bound(root_, options_.time_limit, [this] { return lookout_.is_stopped(); });
    if (!first) return without_bound();
    best_ = std::move(*first);
    const bool lacks_time = detail::dnn_lacks_time(devices_, root_.size(), options_.time_limit);
    result_.stop_reason = lacks_time ? "time_limit" : "converged";
    if (obstacle) result_.obstacle = "it " + *obstacle;
    tell(0, best_.bound);
    try {
      if (!obstacle && !ascend()) result_.stop_reason = "time_limit";
    } catch (const qapx::detail::LibraryMissing& missing) {
      result_.obstacle = missing.what();
    }
    result_.stopped = lookout_.is_stopped();
    result_.reached_target = options_.target && best_.bound >= enough();
    if (result_.stopped) result_.stop_reason = "signal";
    if (result_.reached_target) result_.stop_reason = "target";
    result_.bound = formulation_.to_bound(best_.bound);
    result_.method = best_.method;
    result_.seconds = watch_.seconds();
    if (options_.certificate) {
      best_.problem = root_.problem();
      best_.transposed = root_.transposed();
      best_.regions = root_.regions().of_location;
      result_.certificate = std::move(best_);
    }
    return std::move(result_);
  }

 private:
  BoundResult without_bound() {
    result_.bound = formulation_.instance().maximize ? HUGE_VAL : -HUGE_VAL;
    result_.method = "none";
    result_.stop_reason = "signal";
    result_.stopped = true;
    result_.seconds = watch_.seconds();
    return std::move(result_);
  }

  /// The least cost whose bound is at least the target.
  [[nodiscard]] Cost enough() const {
    if (!options_.target) return kMaxCost;
    const Cost cost = formulation_.to_target(*options_.target);
    return to_double(formulation_.to_bound(cost)) == to_double(*options_.target) ? cost : cost + 1;
  }

  void tell(std::int64_t iterations, Cost bound) {
    result_.iterations = iterations;
    const Number objective = formulation_.to_bound(bound);
    const TracePoint point{watch_.seconds(), to_double(objective)};
    if (result_.trace.empty() || result_.trace.back().cost != point.cost)
      result_.trace.push_back(point);
    call_.tell(options_.progress, BoundProgress{objective, point.seconds, iterations});
  }

  bool ascend() {
    const parallel::DeviceSlot& slot = devices_.slots().front();
    const double left = options_.time_limit - watch_.seconds();
    const Stopwatch own;
    return detail::ascend(
        slot.device, root_,
        {.seconds = left,
         .enough = enough(),
         .with_witness = options_.certificate,
         .threads = detail::cores_of(slot),
         .give_up = [&] { return lookout_.is_stopped() || own.seconds() > left; },
         .progress = [this](std::int64_t iterations, Cost bound) { tell(iterations, bound); }},
        best_);
  }

  const Stopwatch watch_;
  const parallel::DeviceSet& devices_;
  const Formulation& formulation_;
  const BoundOptions& options_;
  Call& call_;
  Lookout& lookout_;
  detail::Root root_;
  Certificate best_;
  BoundResult result_;
};

}  // namespace

BoundResult bound(const Executor& executor, const Formulation* formulation,
                  const BoundOptions& options) {
  using parallel::detail::require_option;
  Call call(executor, "qapx::qap::bound", options.stop);
  const parallel::Communicator& ranks = executor.ranks();
  BoundResult result;
  ranks.on_root([&] {
    require_option(options.time_limit > 0, "time_limit", options.time_limit, "a number above 0");
    const double target = to_double(options.target.value_or(0.0));
    require_option(std::isfinite(target), "target", target, "a finite cost");
  });
  Lookout lookout(ranks, call);
  ranks.agree([&] {
    try {
      if (ranks.is_root()) result = Bounding(executor, *formulation, options, call, lookout).run();
    } catch (...) {
      lookout.wait_for_all();
      throw;
    }
    lookout.wait_for_all();
  });
  const auto share = [&](auto&... values) { (ranks.broadcast(values), ...); };
  share(result.bound, result.iterations, result.seconds, result.stopped, result.reached_target);
  for (std::string* text : {&result.method, &result.obstacle, &result.stop_reason})
    ranks.broadcast_resized(*text);
  call.finish();
  return result;
}

BoundResult bound(const Executor& executor, const Instance& instance, const BoundOptions& options) {
  std::optional<Formulation> formulation;
  executor.ranks().on_root([&] { formulation.emplace(instance); });
  return bound(executor, formulation ? &*formulation : nullptr, options);
}

}  // namespace qapx::qap
