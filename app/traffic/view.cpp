#include "qapx/app/traffic/view.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include <nlohmann/json.hpp>

#include "qapx/core/error.hpp"
#include "qapx/core/traffic/topology.hpp"
#include "qapx/io/report/markup.hpp"
#include "qapx/io/traffic/read.hpp"
#include "qapx/io/view/traffic_script.hpp"

namespace qapx::app {
namespace {

constexpr std::size_t kMostDrawnLinks = 500'000;
constexpr std::size_t kChartPoints = 200;

std::string script_for(const io::NamedScenario& named) {
  const traffic::Network& network = named.scenario.network;
  if (network.links.size() > kMostDrawnLinks) {
    throw InputError("--view draws at most {} links, and the network has {}", kMostDrawnLinks,
                     network.links.size());
  }
  const std::vector<traffic::Point> points = drawing(network);
  const double squeeze = squeeze_at(network, points.front());
  Json map;
  for (const traffic::Point point : points) {
    map["x"].push_back(squeeze * point.x);
    map["y"].push_back(point.y);
  }
  for (traffic::Link link = 0; link < network.links.size(); ++link) {
    map["from"].push_back(network.links[link].tail);
    map["to"].push_back(network.links[link].head);
    map["ids"].push_back(io::shorten(named.links[link], 60));
  }
  return fmt::format("\"use strict\";\nconst MAP = {};{}", map.dump(-1, ' ', true),
                     io::kTrafficScript);
}

char level_of(double seconds, double free_seconds) {
  if (std::isinf(seconds)) return 'x';
  // The floor keeps a brief wait on a short link from showing as a jam.
  const double ratio = seconds / std::max(free_seconds, 5.0);
  return ratio >= 6 ? '3' : ratio >= 3 ? '2' : ratio >= 1.5 ? '1' : '0';
}

Json chart_of(const std::vector<traffic::Census>& history, const char* title, const char* axis,
              std::int64_t traffic::Census::*count) {
  std::vector<io::Datum> data;
  data.reserve(history.size());
  for (const traffic::Census& census : history)
    data.push_back({census.time / 3600.0, 1.0 * (census.*count)});
  return plot({title, {"Time of day (h)"}, {axis, io::Axis::Kind::from_zero}}, std::move(data));
}

}  // namespace

TrafficView::TrafficView(const Invocation& call, const TrafficOptions& options,
                         const io::NamedScenario& named)
    : call_(call),
      network_(named.scenario.network),
      title_("Traffic on " +
             io::printable(std::filesystem::path(options.network).filename().string())),
      server_(options.view.value(), script_for(named)),
      speed_(options.view_speed) {
  show({}, {});
  history_.clear();
  frames_.outdated = true;
  // Even --quiet prints this, since the user has no other way to learn the URL.
  std::fputs(server_.directions().c_str(), stderr);
}

parallel::Directions TrafficView::direct(const traffic::Census& census) {
  take_orders();
  parallel::Directions directions{pace(census.time)};
  if (!toggles_.empty()) {
    directions.toggle = toggles_.front();
    toggles_.pop_front();
  } else if (directions.until == census.time) {
    nap();
  }
  frames_.outdated =
      frames_.outdated || directions.until > census.time || directions.toggle != traffic::kNone;
  directions.picture = frames_.due(server_);
  return directions;
}

void TrafficView::take_orders() {
  for (const io::ViewOrder& order : server_.take_orders()) {
    if (order.name == "toggle" && order.number < network_.links.size())
      toggles_.push_back(order.number);
    if (order.name == "speed") speed_ = order.number;
    frames_.outdated = true;
  }
}

/// The time up to which the simulation may run. If it has fallen behind, it does not catch up.
traffic::Time TrafficView::pace(traffic::Time now) {
  const double elapsed = std::min(std::exchange(since_paced_, {}).seconds(), 0.25);
  if (server_.holds()) return now;
  if (server_.paused()) {
    server_.count_step();
    return now + 1;
  }
  if (speed_ == 0) return traffic::kNever;
  owed_ = std::min(owed_ + speed_ * elapsed, 1e6);
  const auto steps = static_cast<traffic::Time>(owed_);
  owed_ -= steps;
  return now + steps;
}

void TrafficView::show(const traffic::Census& census, const traffic::Snapshot& snapshot) {
  const Stopwatch clock;
  if (history_.size() == kChartPoints) {
    std::erase_if(history_, [drop = true](const traffic::Census&) mutable { return drop = !drop; });
  }
  if (history_.empty() || history_.back().time < census.time) history_.push_back(census);
  std::string levels;
  for (traffic::Link link = 0; link < snapshot.seconds.size(); ++link) {
    levels += level_of(snapshot.seconds[link], network_.links[link].time * network_.unit);
  }
  std::vector<std::uint32_t> vehicles;
  for (const auto [link, along] : snapshot.vehicles) {
    vehicles.insert(vehicles.end(), {link, static_cast<std::uint32_t>(100 * along)});
  }
  frame_ = Json{
      {"title", title_},
      {"figures",
       {{"Time", io::clock_text(census.time)},
        {"Trips", std::to_string(census.trips)},
        {"Driving", std::to_string(census.driving)},
        {"Arrived", std::to_string(census.arrived)},
        {"Unroutable", std::to_string(census.unroutable)},
        {"Searches", std::to_string(census.searches)}}},
      {"charts",
       {chart_of(history_, "On the road", "Vehicles", &traffic::Census::driving),
        chart_of(history_, "Arrived", "Trips", &traffic::Census::arrived)}},
      {"levels", levels},
      {"vehicles", vehicles},
      {"speed",
       speed_}}.dump();
  server_.publish(frame_);
  frames_.renew(server_, clock.seconds());
}

void TrafficView::linger(bool signalled) {
  server_.publish(frame_, true);
  serve_last_frame(call_, server_, signalled);
}

}  // namespace qapx::app
