// The options of `qapx solve`, checked. Every rank parses them, and fails alike.
#pragma once

#include <optional>
#include <string>

#include "qapx/app/command.hpp"
#include "qapx/parallel/qap/solver.hpp"

namespace qapx::app {

struct SolveOptions {
  explicit SolveOptions(const Invocation& call);

  [[nodiscard]] bool has_explicit_target() const { return target || gap; }

  std::optional<std::string> instance;
  parallel::SolverSetup solver;
  std::optional<Number> target;
  std::optional<double> gap;
  bool use_best_known = true;
  bool default_time_limit = false;
  double bound_time = 0;
  std::int64_t runs = 1;
  qap::RunSpec spec;  ///< Without what depends on the instance: target, start and seed.
  std::optional<std::uint64_t> seed;
  std::optional<std::string> start;
  std::optional<std::string> output;
  std::optional<std::string> log;
  std::optional<std::string> checkpoint;
  std::optional<std::string> resume;
  bool open_ended = false;  ///< Only a target or a signal ends a run.
  std::vector<std::string> members;
  bool exact = false;
  bool default_bound_time = false;
  std::optional<std::size_t> proof_memory;
  int top = 0;
  int apart = 1;
  std::vector<std::string> algorithms;  ///< Their names, at least one. `solver` has the first.
  std::optional<std::string> label;
};

void add_solve_options(po::options_description& options);

}  // namespace qapx::app
