// The map of what changed between two runs.
#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/format.h>

#include "qapx/core/traffic/topology.hpp"
#include "qapx/io/report/markup.hpp"
#include "qapx/io/stats/detail/column.hpp"
#include "qapx/io/traffic/detail/changes.hpp"
#include "qapx/io/traffic/id_list.hpp"

namespace qapx::io::detail {
namespace {

using traffic::Point;

constexpr double kMapWidth = 1000;
constexpr double kMapHeight = 760;
constexpr double kMapMargin = 20;
constexpr double kLegendHeight = 40;
constexpr double kWidestBand = 9;
constexpr double kThinnestBand = 0.3;
constexpr std::size_t kMostBands = 5000;
constexpr std::size_t kMostGreyLinks = 120'000;
constexpr const char* kGainColour = "#d55e00";
constexpr const char* kLossColour = "#0072b2";

/// The links of both runs, with the points that the logs have. A point that both lack is NaN.
traffic::Network joint_network(const Changes& changes) {
  traffic::Network network;
  IdList nodes;
  for (const LinkChange& link : changes.links)
    network.links.push_back({nodes.add(link.from).first, nodes.add(link.to).first, 1});
  network.nodes = nodes.size();
  for (const TrafficRun* const run : {&changes.first, &changes.second}) {
    const auto ids = column<std::string>(run->record, "nodes", "node");
    const std::span<const double> x = column(run->record, "nodes", "x");
    const std::span<const double> y = column(run->record, "nodes", "y");
    for (std::size_t k = 0; k < std::min({ids.size(), x.size(), y.size()}); ++k) {
      network.points.resize(network.nodes, {NAN, NAN});
      if (const auto node = nodes.find(ids[k])) network.points[*node] = {x[k], y[k]};
    }
    const auto geographic = column<std::int64_t>(run->record, "nodes", "geographic");
    if (!geographic.empty()) network.geographic = geographic.front() != 0;
  }
  return network;
}

/// In the picture's units, with north up.
std::vector<Point> placed(const traffic::Network& network) {
  std::vector<Point> points = drawing(network);
  Point low{HUGE_VAL, HUGE_VAL};
  Point high{-HUGE_VAL, -HUGE_VAL};
  for (const Point point : points) {
    low = {std::fmin(low.x, point.x), std::fmin(low.y, point.y)};
    high = {std::fmax(high.x, point.x), std::fmax(high.y, point.y)};
  }
  const double squeeze = traffic::squeeze_at(network, low);
  const double scale = 1 / std::max({squeeze * (high.x - low.x) / (kMapWidth - 2 * kMapMargin),
                                     (high.y - low.y) / (kMapHeight - 2 * kMapMargin), 1e-300});
  for (Point& point : points) {
    point = {kMapWidth / 2 + scale * squeeze * (point.x - (low.x + high.x) / 2),
             kLegendHeight + kMapHeight / 2 - scale * (point.y - (low.y + high.y) / 2)};
  }
  return points;
}

std::string legend(double largest, bool has_points) {
  std::string text;
  double x = kMapMargin;
  for (const auto& [colour, verb] : {std::pair{kGainColour, "Gains"}, {kLossColour, "Loses"}}) {
    text += fmt::format(R"(<path d="M{} 20h40" stroke="{}" stroke-width="{}"/>)"
                        R"(<text x="{}" y="25">{} {} vehicles</text>)",
                        x, colour, kWidestBand, x + 48, verb, brief(largest));
    x += 230;
  }
  return text +
         fmt::format(R"(<text x="{}" y="25" fill="#666">Each direction is on its right.{}</text>)",
                     x, has_points ? "" : " The logs have no coordinates.");
}

}  // namespace

std::string change_map(const Changes& changes) {
  const traffic::Network network = joint_network(changes);
  const std::vector<Point> points = placed(network);
  const auto size_of = [&](std::size_t link) { return std::abs(changes.links[link].change()); };
  std::vector<std::size_t> order;  // The largest changes come last, and so lie on top.
  for (std::size_t link = 0; link < network.links.size(); ++link) {
    const traffic::Road& road = network.links[link];
    const Point a = points[road.tail];
    const Point b = points[road.head];
    if (std::hypot(b.x - a.x, b.y - a.y) > 0) order.push_back(link);
  }
  std::ranges::stable_sort(order, {}, size_of);
  const double largest = order.empty() ? 0 : size_of(order.back());

  std::string grey;
  std::string bands;
  for (std::size_t k = order.size() - std::min(order.size(), kMostGreyLinks); k < order.size();
       ++k) {
    const LinkChange& link = changes.links[order[k]];
    const Point a = points[network.links[order[k]].tail];
    const Point b = points[network.links[order[k]].head];
    fmt::format_to(std::back_inserter(grey), "M{:.1f} {:.1f}L{:.1f} {:.1f}", a.x, a.y, b.x, b.y);
    const double width = largest > 0 ? kWidestBand * size_of(order[k]) / largest : 0;
    if (width < kThinnestBand || order.size() - k > kMostBands) continue;
    const double aside = width / 2 / std::hypot(b.x - a.x, b.y - a.y);
    fmt::format_to(std::back_inserter(bands),
                   R"(<path d="M{:.1f} {:.1f}l{:.1f} {:.1f}" stroke="{}" stroke-width="{:.1f}">)"
                   "<title>{} to {}: from {} to {} vehicles</title></path>",
                   a.x - aside * (b.y - a.y), a.y + aside * (b.x - a.x), b.x - a.x, b.y - a.y,
                   link.change() > 0 ? kGainColour : kLossColour, width, escape_markup(link.from),
                   escape_markup(link.to), brief(link.before), brief(link.after));
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" role="img" )"
      R"(aria-label="Map of the changes in volume" font-family="sans-serif" font-size="14">)"
      R"(<rect width="{0}" height="{1}" fill="#fff"/>{2})"
      R"(<path d="{3}" fill="none" stroke="#ccc" stroke-width="0.6"/>{4}</svg>)",
      kMapWidth, kMapHeight + kLegendHeight, legend(largest, !network.points.empty()), grey, bands);
}

}  // namespace qapx::io::detail
