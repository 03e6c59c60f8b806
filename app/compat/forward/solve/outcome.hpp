// The class with which release 0.1 reported on the runs of a QapSolver.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "qapx/app/outputs.hpp"
#include "qapx/io/log/run_log.hpp"

#include "task.hpp"

namespace qapx::app {

class SolveOutcome {
 public:
  /// Opens the log, and says what is about to run.
  SolveOutcome(const Invocation& call, const SolveOptions& options, const SolveTask& task,
               const parallel::DeviceSet& devices, const parallel::QapSolver& solver);

  /// The callbacks for the run with this seed.
  [[nodiscard]] parallel::RunCallbacks callbacks(std::uint64_t seed);

  /// Prints the result and closes the log. A failed write is thrown last, so that it loses nothing
  /// else.
  Exit finish(double seconds);

 private:
  struct Parts;
  std::shared_ptr<Parts> parts_;
};

}  // namespace qapx::app
