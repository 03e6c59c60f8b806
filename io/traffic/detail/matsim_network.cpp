// MATSim's network files, versions 1 and 2.
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/xml.hpp"

namespace qapx::io::detail {
namespace {

bool allows_cars(const Element& link) {
  std::string modes = fmt::format(",{},", link.optional("modes").value_or("car"));
  std::erase(modes, ' ');
  return modes.find(",car,") != std::string::npos;
}

/// Also accepts Java's "Infinity", which is common on connectors.
double amount_or_infinity(const Element& link, std::string_view attribute) {
  return link[attribute] == "Infinity" ? 1e12 : link.amount(attribute, link[attribute]);
}

void add_link(const Element& link, double period, NamedNetwork& roads) {
  const double speed = amount_or_infinity(link, "freespeed");
  if (speed == 0) link.fail("the freespeed is 0");
  const double length = link.amount("length", link["length"]);
  traffic::Road road{link.find(roads.nodes, "node", link["from"]),
                     link.find(roads.nodes, "node", link["to"]),
                     link.amount("length / freespeed", length / speed),
                     amount_or_infinity(link, "capacity") * 3600 / period, length};
  const double lanes = link.amount("permlanes", link.optional("permlanes").value_or("1"));
  road.storage = storage_of(road, 1, lanes * length);
  link.add_link(roads.network, road);
  if (!roads.links.add(link["id"]).second)
    link.fail("the link {} comes twice", excerpt(link["id"]));
}

}  // namespace

NamedNetwork read_matsim_network(const std::filesystem::path& path) {
  NamedNetwork roads;
  std::vector<traffic::Point>& points = roads.network.points;
  double period = 3600;
  const auto start = [&](const Element& element) {
    if (element.depth == 0 && element.name != "network") {
      element.fail("the root is {}, and a MATSim network's is 'network'{}", excerpt(element.name),
                   element.name == "osm" ? "; name the file *.osm" : "");
    } else if (element.name == "node") {
      if (element.add_node(roads, element["id"]) < points.size()) {
        element.fail("the node {} comes twice", excerpt(element["id"]));
      }
      points.push_back({element.number("x", element["x"]), element.number("y", element["y"])});
    } else if (element.name == "links") {
      period = element.time("capperiod", element.optional("capperiod").value_or("3600"));
      if (period == 0) element.fail("the capperiod is 0");
    } else if (element.name == "link" && allows_cars(element)) {
      add_link(element, period, roads);
    }
  };
  read_xml(path, start, [](const Element&) {});
  return roads;
}

}  // namespace qapx::io::detail
