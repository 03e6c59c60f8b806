// What the live views of all workloads share on rank 0.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "qapx/app/command.hpp"
#include "qapx/io/report/chart.hpp"
#include "qapx/io/view/server.hpp"

namespace qapx::app {

void add_view_options(po::options_description& options);

/// Nothing without --view.
std::optional<io::ViewSettings> view_settings(const Invocation& call);

/// Limits how often something is rebuilt for the live view: only if it is outdated, a browser has
/// asked again, and a pause has passed.
struct Ration {
  bool outdated = true;
  std::int64_t requests = 0;  ///< The server's count of requests at the last rebuild.
  double rest = 0;            ///< The seconds that must pass after the last rebuild.
  Stopwatch age{};

  [[nodiscard]] bool due(const io::ViewServer& server) const;
  void renew(const io::ViewServer& server, double cost);
};

/// Sleeps briefly, between two polls of the server.
void nap();

/// An entry of a frame's `charts`, with one series.
Json plot(io::Chart chart, std::vector<io::Datum> data);

/// Serves the last frame briefly to an open page, and for --view-linger or until a signal.
void serve_last_frame(const Invocation& call, const io::ViewServer& server, bool signalled);

}  // namespace qapx::app
