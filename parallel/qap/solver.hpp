// Independent QAP searches on all ranks and devices, stopped by one found flag.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "qapx/core/qap/search/run.hpp"
#include "qapx/parallel/qap/share.hpp"
#include "qapx/parallel/stop_vote.hpp"

namespace qapx::parallel {

struct SolverSetup {
  std::optional<qap::Algorithm> algorithm;  ///< Chosen by the problem's features if empty.
  qap::Settings settings;
  std::int64_t searches = 0;  ///< Over the whole job; 0 to fill every device.
  double load = 1;            ///< How many times over the devices are then filled.
  double launch = 1;          ///< A factor on the length of a launch.
  qap::TeamChoice teams{};
  qap::Overrides overrides{};  ///< Where both name a parameter, `settings` wins.
};

/// All but `stop` are called on rank 0 only.
struct RunCallbacks {
  std::function<void(double seconds, qap::Cost best)> progress;
  /// Called as soon as the result is known: a job that is being killed may not live much longer.
  std::function<void(const qap::RunResult&)> concluded;
  /// Called at the spec's interval, and after `concluded`. It must not throw.
  std::function<void(const qap::Snapshot&)> checkpoint;
  /// Polled between launches. Returning true on any rank ends the run as a signal does. It must not
  /// throw.
  std::function<bool()> stop{};
};

/// Gives every rank the problem of rank 0.
void broadcast(const Communicator& ranks, qap::Problem& problem);

/// All members but the accessors are collective, with equal arguments on all ranks.
class QapSolver {
 public:
  /// `ranks`, `devices` and `problem` must outlive the solver.
  QapSolver(const Communicator& ranks, const DeviceSet& devices, const qap::Problem& problem,
            const SolverSetup& setup);

  [[nodiscard]] const qap::Params& params() const { return params_; }
  [[nodiscard]] const qap::Model& model() const { return *model_; }
  [[nodiscard]] const Division& division() const { return division_; }

  /// The result's `trace` and `samples` are on rank 0, the rest on all ranks. Only rank 0's
  /// `resume` is read; it has the solver's settings, and at most its number of searches.
  qap::RunResult run(const qap::RunSpec& spec, const RunCallbacks& callbacks = {},
                     const qap::Snapshot* resume = nullptr);

 private:
  class Run;

  void make_pools(const DeviceSet& devices, const SolverSetup& setup);

  const Communicator& ranks_;
  const qap::Problem& problem_;
  std::optional<qap::Model> model_;
  qap::Params params_;
  Division division_;
  std::deque<qap::Pool> pools_;
  bool threaded_ = false;  ///< Whether each pool but the first has a thread of its own.
  StopVote vote_;
};

}  // namespace qapx::parallel
