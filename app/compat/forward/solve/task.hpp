// The class with which release 0.1 prepared a solve. New code calls qap::solve.
#pragma once

#include <optional>

#include "qapx/app/qap_input.hpp"
#include "qapx/app/solve/detail/input.hpp"
#include "qapx/app/solve/options.hpp"
#include "qapx/core/run_record.hpp"

namespace qapx::app {

struct SolveTask : detail::SolveInput {
  /// Reads the input files, and checks that the output files can be written.
  SolveTask(const Invocation& call, const SolveOptions& options);

  /// Computes the lower bound, and from it and the options the target.
  void set_target(const Invocation& call, const SolveOptions& options);

  /// The problem's cost at which a run stops: the target's, or one that is provably the least.
  [[nodiscard]] qap::Cost stop_cost() const;

  [[nodiscard]] bool proves_optimal(qap::Cost cost) const;

  /// How much worse `objective` is than the best-known cost, in percent of that cost.
  [[nodiscard]] std::optional<double> gap_percent(const Number& objective) const;

  [[nodiscard]] RunRecord record(const qap::Answer& answer, qap::StopReason reason,
                                 std::uint64_t run_seed) const;

  LoadedInstance loaded;
  qap::Permutation start;
  std::optional<qap::Cost> lower_bound;
  std::optional<Number> target;
  qap::Cost target_cost = qap::kNoTarget;  ///< The problem's greatest cost that reaches it.
};

}  // namespace qapx::app
