// MATSim's plans, versions 4 to 6. Each car leg of a person's selected plan becomes a flow.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

#include "qapx/core/traffic/topology.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/xml.hpp"

namespace qapx::io::detail {
namespace {

using traffic::kNone;
using traffic::Link;
using traffic::Node;
using traffic::Time;

/// Where an activity is.
struct Venue {
  std::size_t line;
  std::optional<std::string> link;
  std::optional<traffic::Point> point;
};

/// An activity, and the leg that leaves it.
struct Stop : Venue {
  std::optional<Time> end;
  std::optional<Time> duration;
  bool by_car = false;
  Time leg_time = 0;
  bool route_of_links = false;
  std::vector<std::string> route = {};
  std::optional<std::string> start_link = {};
  std::optional<std::string> end_link = {};
};

/// Finds the nearest node of the largest component.
class Locator {
 public:
  explicit Locator(const traffic::Network& network)
      : points_(network.points), nodes_(largest_component(network)) {
    std::ranges::sort(nodes_, {}, [&](Node node) { return points_[node].x; });
  }

  [[nodiscard]] Node nearest(traffic::Point point) const {
    const auto middle =
        std::ranges::lower_bound(nodes_, point.x, {}, [&](Node node) { return points_[node].x; });
    std::pair best{HUGE_VAL, nodes_.front()};
    const auto is_beyond = [&](Node node) {
      const double dx = points_[node].x - point.x;
      best = std::min(best, {std::hypot(dx, points_[node].y - point.y), node});
      return std::abs(dx) > best.first;
    };
    std::ignore = std::any_of(middle, nodes_.end(), is_beyond);
    std::ignore = std::any_of(std::make_reverse_iterator(middle), nodes_.rend(), is_beyond);
    return best.second;
  }

 private:
  const std::vector<traffic::Point>& points_;
  std::vector<Node> nodes_;
};

std::optional<Time> time_of(const Element& element, std::string_view attribute) {
  const auto text = element.optional(attribute);
  if (!text || text == "undefined") return std::nullopt;
  return element.time(attribute, *text);
}

class PlansReader {
 public:
  PlansReader(const std::string& file, const NamedNetwork& roads)
      : file_(file), roads_(roads), out_(roads.network, &traffic::Road::tail) {}

  void start(const Element& element) {
    if (element.depth == 0 && element.name != "plans" && element.name != "population") {
      element.fail("the root is {}, and that of MATSim's plans is 'population' or 'plans'",
                   excerpt(element.name));
    } else if (element.depth == 0) {
      version_4_ = element.name == "plans";
    } else if (element.name == "person") {
      person_ = element["id"];
      stops_.clear();
    } else if (element.name == "plan") {
      reading_ = stops_.empty() || element.optional("selected") == "yes";
      if (reading_) stops_.clear();
    } else if (reading_) {
      read_part_of_plan(element);
    }
  }

  void end(const Element& element) {
    if (element.name == "route" && reading_ && !stops_.empty() && stops_.back().by_car) {
      std::istringstream words{std::string(element.text)};
      stops_.back().route.assign(std::istream_iterator<std::string>(words), {});
    }
    if (element.name == "plan") reading_ = false;
    if (element.name == "person") add_person();
  }

  NamedDemand result;
  std::size_t other_legs = 0;
  std::size_t unused_routes = 0;

 private:
  void read_part_of_plan(const Element& element) {
    if (element.name == "act" || element.name == "activity") {
      Stop& stop = stops_.emplace_back();
      stop.line = element.line;
      stop.link = element.optional("link");
      stop.end = time_of(element, "end_time");
      stop.duration = time_of(element, "max_dur");
      if (!stop.duration) stop.duration = time_of(element, "dur");
      if (element.optional("x")) {
        stop.point = {element.number("x", element["x"]), element.number("y", element["y"])};
      }
    } else if (element.name == "leg" || element.name == "route") {
      if (stops_.empty()) element.fail("a plan must start with an activity");
      Stop& stop = stops_.back();
      stop.leg_time = time_of(element, "trav_time").value_or(stop.leg_time);
      if (element.name == "leg") stop.by_car = element["mode"] == "car";
      if (element.name != "route") return;
      stop.start_link = element.optional("start_link");
      stop.end_link = element.optional("end_link");
      stop.route_of_links = !version_4_ || element.optional("type") || stop.start_link;
    }
  }

  /// The agent is ready at max(its last arrival + pause, not_before).
  void add_person() {
    bool has_driven = false;
    Time pause = 0;
    Time not_before = 0;
    const auto spend = [&](Time seconds) {
      pause = std::min(pause + seconds, traffic::kLastTime);
      not_before = std::min(not_before + seconds, traffic::kLastTime);
    };
    for (std::size_t i = 0; i + 1 < stops_.size(); ++i) {
      const Stop& stop = stops_[i];
      if (stop.end) {
        not_before = std::max(not_before, *stop.end);
      } else if (stop.duration) {
        spend(*stop.duration);
      } else {
        Spot{file_, stop.line}.fail(
            "this activity is not the last, and has no end_time or duration");
      }
      if (!stop.by_car) {
        ++other_legs;
        spend(stop.leg_time);
        continue;
      }
      add_leg(stop, stops_[i + 1], not_before, has_driven ? pause : -1);
      has_driven = true;
      pause = not_before = 0;
    }
  }

  /// An activity lies at the head of its link, or else at the node nearest its point.
  std::pair<Link, Node> place_of(const Venue& stop) {
    const Spot spot{file_, stop.line};
    if (stop.link && (!stop.point || roads_.links.find(*stop.link))) {
      const Link link = spot.find(roads_.links, "link", *stop.link);
      return {link, roads_.network.links[link].head};
    }
    if (!stop.point) spot.fail("this activity has neither a link nor x and y");
    if (roads_.network.points.empty())
      spot.fail("this activity has no link; give the network --nodes");
    if (!locator_) locator_.emplace(roads_.network);
    return {kNone, locator_->nearest(*stop.point)};
  }

  /// A leg starts and ends where its route says, or else at its activities. If these have no link,
  /// the route's first and last links serve.
  [[nodiscard]] std::pair<Venue, Venue> ends_of_leg(const Stop& stop, const Stop& next) const {
    const bool listed = stop.route_of_links && !stop.route.empty();
    const auto end = [&](Venue venue, const std::optional<std::string>& stated, bool is_first) {
      if (stated && (roads_.links.find(*stated) || !venue.link)) {
        venue.link = stated;
      } else if (!venue.link && listed) {
        venue.link = is_first ? stop.route.front() : stop.route.back();
      }
      return venue;
    };
    return {end(stop, stop.start_link, true), end(next, stop.end_link, false)};
  }

  void add_leg(const Stop& stop, const Stop& next, Time not_before, Time pause) {
    const auto [start, end] = ends_of_leg(stop, next);
    const auto [first, from] = place_of(start);
    const auto [last, to] = place_of(end);
    traffic::Flow flow{.from = from, .to = to, .departure = not_before, .pause = pause};
    // Some writers name the link twice where a leg starts and ends on it.
    const std::vector<std::string>& words = stop.route;
    const bool stays = words.size() == 2 && words[0] == words[1] && last != kNone &&
                       roads_.network.links[last].tail != to;
    const bool round_trip = words.size() > 1 && !stays;
    if (last != kNone && (last != first || round_trip)) {
      flow.to = roads_.network.links[last].tail;
      flow.last = last;
    }
    if (first != kNone && flow.last != kNone) flow.route = add_route(stop, first, flow);
    if (round_trip && flow.route.first == kNone) ++unused_routes;
    Spot{file_, stop.line}.add_flow(result.demand, flow);
    result.agents.push_back(person_);
  }

  /// Version 4 lists the nodes between the two links, and later ones list all links.
  traffic::Route add_route(const Stop& stop, Link start, const traffic::Flow& flow) {
    const Spot spot{file_, stop.line};
    const std::vector<traffic::Road>& roads = roads_.network.links;
    std::vector<Link>& pool = result.demand.routes;
    const auto first = static_cast<std::uint32_t>(pool.size());
    if (stop.route.empty()) return {};
    std::string_view word = stop.route.front();
    Node at = flow.from;
    const auto take = [&](Link link) {
      if (link == kNone || roads[link].tail != at) {
        spot.fail("the route from this activity is broken at {}", excerpt(word));
      }
      pool.push_back(link);
      at = roads[link].head;
    };
    // The first word is where the agent is, unless the list has left that link out.
    const auto opening = stop.route_of_links ? roads_.links.find(word) : std::nullopt;
    const bool leads_on = opening && *opening != start && roads[*opening].tail == at;
    for (std::size_t k = leads_on ? 0 : 1; k < stop.route.size(); ++k) {
      word = stop.route[k];
      take(stop.route_of_links ? spot.find(roads_.links, "link", word)
                               : link_between(at, spot.find(roads_.nodes, "node", word)));
    }
    if (pool.size() == first || pool.back() != flow.last) take(flow.last);
    return {first, static_cast<std::uint32_t>(pool.size() - first)};
  }

  [[nodiscard]] Link link_between(Node tail, Node head) const {
    for (const Link link : out_[tail]) {
      if (roads_.network.links[link].head == head) return link;
    }
    return kNone;
  }

  const std::string& file_;
  const NamedNetwork& roads_;
  traffic::Incidence out_;
  std::optional<Locator> locator_;
  std::string person_;
  std::vector<Stop> stops_;
  bool reading_ = false;
  bool version_4_ = false;
};

}  // namespace

NamedDemand read_matsim_plans(const std::filesystem::path& path, const NamedNetwork& roads,
                              const Caution& warn) {
  const std::string file = path.string();
  PlansReader reader(file, roads);
  read_xml(
      path, [&](const Element& element) { reader.start(element); },
      [&](const Element& element) { reader.end(element); });
  if (reader.other_legs > 0) {
    warn(fmt::format("{}: {} legs are not by car, and only take their trav_time", file,
                     reader.other_legs));
  }
  if (reader.unused_routes > 0) {
    warn(fmt::format("{}: {} routes do not start and end on links for cars, and are planned anew",
                     file, reader.unused_routes));
  }
  return std::move(reader.result);
}

}  // namespace qapx::io::detail
