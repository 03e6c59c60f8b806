// What `qapx solve` writes on rank 0: the log and the solution as runs end, and then the result.
#pragma once

#include <optional>

#include "qapx/app/outputs.hpp"
#include "qapx/app/solve/detail/input.hpp"
#include "qapx/io/log/run_log.hpp"

namespace qapx::app::detail {

class SolveReport {
 public:
  SolveReport(const Invocation& call, const SolveOptions& options, const SolveInput& input,
              const parallel::DeviceSet& devices);

  [[nodiscard]] qap::Callbacks callbacks();

  /// Prints the result and closes the log. A failed write is thrown last, so that it loses nothing
  /// else.
  Exit finish(const qap::Result& result);

 private:
  /// Opens the log, and says what is about to run.
  void begin(const qap::Plan& plan);
  void add(const qap::Result& result, std::span<const RunRecord> records);
  void show(const qap::Progress& progress);
  /// Whether the user asks for a proof of optimality, or resumes one.
  [[nodiscard]] bool insists() const {
    return options_.exact || (input_.resume && input_.resume->proof);
  }
  void warn_of_thin_sample(const qap::Result& result) const;

  const Invocation& call_;
  const SolveOptions& options_;
  const SolveInput& input_;
  const Subject& subject_;
  JobRecord job_;
  std::optional<io::RunLog> log_;
  Progress progress_;
  Writes writes_;
  std::int64_t ended_runs_ = 0;
};

}  // namespace qapx::app::detail
