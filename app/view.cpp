#include "qapx/app/view.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <utility>

#include <nlohmann/json.hpp>

#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

constexpr double kLeastRest = 0.2;  // The least seconds between two frames.
// The least pause, as a multiple of the time that the last frame took.
constexpr double kRestPerCost = 20;
constexpr double kFarewellSeconds = 1;  // For an open page to fetch the last frame.

}  // namespace

void add_view_options(po::options_description& options) {
  auto add = options.add_options();
  add("view", po::bool_switch(), "serve a live picture to a browser, on this machine's loopback");
  add("view-port", po::value<std::string>()->value_name("N"), "its port (a free one)");
  add("view-paused", po::bool_switch(), "start paused, until the page resumes or steps");
  add("view-linger", po::value<std::string>()->value_name("S"),
      "go on serving the result for S seconds after the job (0)");
}

std::optional<io::ViewSettings> view_settings(const Invocation& call) {
  const io::ViewSettings settings{static_cast<int>(count(call, "view-port", 65535).value_or(0)),
                                  call.flag("view-paused"),
                                  amount(call, "view-linger", true).value_or(0)};
  if (call.flag("view")) return settings;
  if (settings.port > 0 || settings.paused || given(call, "view-linger")) {
    throw InputError("--view-port, --view-paused and --view-linger need --view");
  }
  return std::nullopt;
}

bool Ration::due(const io::ViewServer& server) const {
  return outdated && age.seconds() >= rest && server.requests() > requests;
}

void Ration::renew(const io::ViewServer& server, double cost) {
  *this = {false, server.requests(), std::max(kLeastRest, kRestPerCost * cost)};
}

void nap() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

Json plot(io::Chart chart, std::vector<io::Datum> data) {
  if (data.size() == 1) chart.x.kind = io::Axis::Kind::from_zero;  // One point spans no range.
  const io::Mark mark = data.size() > 1 ? io::Mark::line : io::Mark::dots;
  chart.series.push_back({"", mark, 0, std::move(data)});
  return {{"title", chart.title}, {"svg", io::to_svg(chart)}};
}

void serve_last_frame(const Invocation& call, const io::ViewServer& server, bool signalled) {
  std::fflush(stdout);
  const double seconds = signalled ? 0 : amount(call, "view-linger", true).value_or(0);
  if (seconds > 0) {
    call.note(fmt::format("view: open for {:g} s more; Ctrl-C ends it", seconds));
  } else if (server.requests() == 0 && !signalled) {
    call.note("view: the job ended unseen; --view-paused or --view-linger S gives you time");
  }
  const Stopwatch clock;
  const auto awaited = [&] {
    return server.watched() && !server.delivered() && clock.seconds() < kFarewellSeconds;
  };
  while (awaited() || (clock.seconds() < seconds && !parallel::SignalTrap::caught())) nap();
}

}  // namespace qapx::app
