// The options of `qapx tune`, checked. Every rank parses them, and fails alike.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "qapx/app/command.hpp"
#include "qapx/core/tune/control.hpp"
#include "qapx/core/tune/planner.hpp"

namespace qapx::app {

struct TuneOptions {
  explicit TuneOptions(const Invocation& call);

  std::optional<std::string> space;
  std::optional<std::string> replay;
  bool simulate = false;
  tune::Goal goal;  ///< The session adds the seed and what depends on the subject.
  std::string rule;
  std::optional<std::uint64_t> seed;
  std::optional<tune::Adaptation> adaptation;
  std::vector<std::string> situations;
  double setup = 0;
  std::int64_t repetitions = 0;
  std::optional<std::string> output;
  std::optional<std::string> log;
  bool resume = false;
  std::string target_unit;  ///< If --target has one.
};

void add_tune_options(po::options_description& options);

}  // namespace qapx::app
