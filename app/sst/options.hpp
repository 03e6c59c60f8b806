// The options of qapx sst, checked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "qapx/app/command.hpp"
#include "qapx/core/sst/findings.hpp"
#include "qapx/core/sst/windows.hpp"
#include "qapx/io/sst/series.hpp"

namespace qapx::app {

void add_sst_options(po::options_description& options);

struct SstOptions {
  /// One value of --window.
  struct Window {
    std::string stream;  ///< Empty for all that have none of their own.
    int length = 0;
  };

  explicit SstOptions(const Invocation& call);

  [[nodiscard]] bool paced() const { return limits.lengthy > 0; }

  io::SeriesSource source;
  sst::Choices choices;
  std::vector<Window> windows;
  double deviations = 0;
  sst::Both<double> limits;  ///< Of --latency; a single one is `lengthy`.
  double rate = 0;
  std::optional<std::string> output;
  std::optional<std::string> long_output;
  std::optional<std::string> events;  ///< Standard output, unless that has another use.
  std::optional<std::string> log;
  sst::Detection detection;
  bool segment = false;
};

}  // namespace qapx::app
