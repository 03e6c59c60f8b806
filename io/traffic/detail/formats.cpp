#include "qapx/io/traffic/detail/formats.hpp"

#include "qapx/core/option_name.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {

double Spot::number(std::string_view what, std::string_view text) const {
  const auto value = parse_number(text);
  if (!value) fail("{}: {}", what, why_not_a_number(text));
  return to_double(*value);
}

double Spot::amount(std::string_view what, double value) const {
  constexpr double kLargest = 1e12;
  if (!(value >= 0 && value <= kLargest))
    fail("{} is {}, and not from 0 to {:g}", what, value, kLargest);
  return value + 0.0;  // Adding 0 turns -0 into 0.
}

traffic::Time Spot::time(std::string_view what, std::string_view text) const {
  const auto seconds = parse_clock(text);
  if (!seconds) {
    fail("{}: {} is not H:MM:SS or seconds from 0 to {}", what, excerpt(text), traffic::kLastTime);
  }
  return *seconds;
}

std::uint32_t Spot::find(const IdList& ids, std::string_view what, std::string_view id) const {
  const auto index = ids.find(id);
  if (!index) fail("the network has no {} {}", what, excerpt(id));
  return *index;
}

traffic::Node Spot::add_node(NamedNetwork& roads, std::string_view id) const {
  if (id.empty()) fail("a node's id is empty");
  const traffic::Node node = roads.nodes.add(id).first;
  roads.network.nodes = roads.nodes.size();
  if (node >= traffic::kMostNodes) fail("more nodes than the limit of {}", traffic::kMostNodes);
  return node;
}

void Spot::add_link(traffic::Network& network, const traffic::Road& road) const {
  if (network.links.size() == traffic::kMostLinks) {
    fail("more links than the limit of {}", traffic::kMostLinks);
  }
  network.links.push_back(road);
}

void Spot::add_flow(traffic::Demand& demand, const traffic::Flow& flow) const {
  if (demand.flows.size() == traffic::kMostTrips) {
    fail("more trips than the limit of {}", traffic::kMostTrips);
  }
  demand.flows.push_back(flow);
}

void complete_laws(traffic::Network& network, std::string_view file, const RoadOptions& options,
                   const Caution& warn) {
  const BprLaw law = options.law.value_or(BprLaw{traffic::Road().b, traffic::Road().power});
  std::size_t lacking = 0;
  for (traffic::Road& road : network.links) {
    if (road.b == kUnsaid || road.power == kUnsaid) ++lacking;
    if (road.b == kUnsaid) road.b = law.b;
    if (road.power == kUnsaid) road.power = law.power;
  }
  if (lacking > 0 && !options.law) {
    warn(fmt::format("{}: {} links lack a b or a power, which are taken to be {} and {}; see {}",
                     file, lacking, law.b, law.power, option_name("bpr")));
  }
  if (lacking == 0 && options.law)
    warn(fmt::format("{} has no effect, as all links have their own law", option_name("bpr")));
}

bool is_infinity(std::string_view text) {
  if (!text.starts_with('i') && !text.starts_with('I')) return false;
  const std::string word = fold_name(text);
  return word == "inf" || word == "infinity";
}

}  // namespace qapx::io::detail
