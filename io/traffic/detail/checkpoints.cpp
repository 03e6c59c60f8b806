#include "qapx/io/traffic/detail/checkpoints.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/io/traffic/detail/link_keys.hpp"

namespace qapx::io::detail {
namespace {

using traffic::kNone;
using traffic::Link;
using Words = std::vector<std::int64_t>;

constexpr std::int64_t kLayout = 1;
constexpr const char* kLearnWorkload = "traffic-learn";
constexpr double kWholeShare = 0x1p52;

class SavedArrays {
 public:
  SavedArrays(const Checkpoint& saved, const std::string& file, std::string_view workload,
              std::string_view command)
      : saved_(saved), file_(file) {
    if (saved.workload != workload)
      throw InputError("{} is a checkpoint of another workload, not of {}", file, command);
    if ((*this)["layout"] != Words{kLayout}) throw InputError("{} is from a newer release", file);
  }

  const Words& operator[](const char* name) const {
    require(saved_.arrays.contains(name));
    return saved_.arrays.at(name);
  }

  const Words& of_size(const char* name, std::size_t size) const {
    require((*this)[name].size() == size);
    return (*this)[name];
  }

  void require(bool holds) const {
    if (!holds) throw InputError("{} is damaged: its arrays do not fit together", file_);
  }

 private:
  const Checkpoint& saved_;
  const std::string& file_;
};

std::vector<Key> keys_of_links(const traffic::Network& network, const IdList& nodes) {
  return link_keys(network.links.size(), [&](Link link) {
    return key_of(nodes[network.links[link].tail], nodes[network.links[link].head]);
  });
}

/// Delta coding of a list of links. Successive links have similar numbers, so their differences
/// take few bytes.
class LinkSteps {
 public:
  std::int64_t to(Link link) { return std::int64_t{link} - std::exchange(last_, link); }
  Link take(std::int64_t step) { return last_ += static_cast<Link>(step); }

 private:
  Link last_ = 0;
};

}  // namespace

Checkpoint to_checkpoint(const traffic::Bushes& bushes, const traffic::StaticScenario& scenario,
                         const IdList& nodes) {
  Checkpoint saved{kAssignWorkload, 0, {}, {{"layout", {kLayout}}}};
  saved.arrays["link_keys"] = keys_of_links(scenario.network, nodes);
  Words& keys = saved.arrays["bush_keys"];
  Words& sizes = saved.arrays["bush_sizes"];
  for (const traffic::Bush& bush : bushes.bushes) {
    keys.push_back(key_of(scenario.classes[bush.user_class].name, nodes[bush.origin]));
    sizes.push_back(static_cast<std::int64_t>(bush.links));
  }
  Words& links = saved.arrays["links"];
  Words& others = saved.arrays["other_shares"];
  links.reserve(bushes.links.size());
  others.reserve(bushes.links.size());
  LinkSteps steps;
  for (const auto [link, share] : bushes.links) {
    links.push_back(steps.to(link));
    others.push_back(std::llround((1 - share) * kWholeShare));
  }
  return saved;
}

traffic::Bushes bushes_of(const Checkpoint& saved, const std::string& file,
                          const traffic::StaticScenario& scenario, const IdList& nodes,
                          const Caution& warn) {
  const SavedArrays arrays(saved, file, kAssignWorkload, "traffic assign");
  std::vector<traffic::Bush> wanted;
  std::vector<Key> wanted_keys;
  for (std::uint32_t kind = 0; kind < scenario.classes.size(); ++kind) {
    std::vector<bool> seen(nodes.size());
    for (const traffic::Flow& flow : scenario.classes[kind].demand.flows) {
      if (seen[flow.from]) continue;
      seen[flow.from] = true;
      wanted.push_back({kind, flow.from, 0});
      wanted_keys.push_back(key_of(scenario.classes[kind].name, nodes[flow.from]));
    }
  }
  const auto bush_of = positions_of(arrays["bush_keys"], wanted_keys);
  const auto link_of = positions_of(arrays["link_keys"], keys_of_links(scenario.network, nodes));
  const Words& sizes = arrays.of_size("bush_sizes", bush_of.size());
  const Words& links = arrays["links"];
  const Words& others = arrays.of_size("other_shares", links.size());

  traffic::Bushes start;
  LinkSteps steps;
  for (std::size_t bush = 0, at = 0; bush < sizes.size(); ++bush) {
    arrays.require(static_cast<std::size_t>(sizes[bush]) <= links.size() - at);
    const std::size_t before = start.links.size();
    for (const std::size_t end = at + sizes[bush]; at < end; ++at) {
      const Link link = steps.take(links[at]);
      const double share = 1 - static_cast<double>(others[at]) / kWholeShare;
      arrays.require(link < link_of.size() && share >= 0 && share <= 1);
      if (bush_of[bush] != kNone && link_of[link] != kNone)
        start.links.push_back({link_of[link], share});
    }
    if (start.links.size() == before) continue;
    start.bushes.push_back(wanted[bush_of[bush]]);
    start.bushes.back().links = start.links.size() - before;
  }
  if (2 * start.bushes.size() < wanted.size()) {
    warn(fmt::format("{} has routes for only {} of the {} origins; its classes or nodes differ",
                     file, start.bushes.size(), wanted.size()));
  }
  return start;
}

std::uint64_t learning_fingerprint(const traffic::Scenario& scenario,
                                   const traffic::PlanSettings& planning, traffic::Time time_bin) {
  std::uint64_t hash = subkey(fingerprint(scenario.network), fingerprint(scenario.demand));
  const auto add = [&](auto... values) { ((hash = subkey(hash, values)), ...); };
  const traffic::Draws& draws = scenario.draws;
  const traffic::Conduct& conduct = scenario.conduct;
  add(draws.seed, draws.first_departure, draws.departure_span, planning.trials, time_bin);
  add(conduct.interval, bits_of(conduct.replan_share), conduct.patience, conduct.until);
  for (std::size_t kind = 0; kind < draws.planner_shares.size(); ++kind) {
    if (draws.planner_shares[kind] > 0) add(kind, bits_of(draws.planner_shares[kind]));
  }
  for (const auto [link, from, until] : scenario.closures) add(link, from, until);
  return hash;
}

Checkpoint to_checkpoint(const traffic::Experience& known, std::uint64_t fingerprint) {
  Checkpoint saved{kLearnWorkload, fingerprint, {}, {{"layout", {kLayout}}}};
  Words& days = saved.arrays["days"];
  for (const traffic::Day& day : known.days) {
    days.insert(days.end(), {std::bit_cast<std::int64_t>(day.relative_gap),
                             std::bit_cast<std::int64_t>(day.mean_travel_time), day.switched});
  }
  Words& lengths = saved.arrays["route_lengths"];
  Words& links = saved.arrays["links"];
  links.reserve(known.links.size());
  LinkSteps steps;
  for (const traffic::Route route : known.routes) {
    lengths.push_back(route.first == kNone ? -1 : std::int64_t{route.length});
    for (std::uint32_t k = 0; k < route.length; ++k)
      links.push_back(steps.to(known.links[route.first + k]));
  }
  saved.arrays["departures"].assign(known.departures.begin(), known.departures.end());
  saved.arrays["expected"].assign(known.expected.begin(), known.expected.end());
  return saved;
}

traffic::Experience experience_of(const Checkpoint& saved, const std::string& file,
                                  std::uint64_t fingerprint) {
  const SavedArrays arrays(saved, file, kLearnWorkload, "traffic simulate");
  if (saved.fingerprint != fingerprint)
    throw InputError("{} is a checkpoint of another network, demand, seed or setting", file);
  traffic::Experience known;
  const Words& days = arrays["days"];
  for (std::size_t at = 0; at + 3 <= days.size(); at += 3) {
    known.days.push_back(
        {std::bit_cast<double>(days[at]), std::bit_cast<double>(days[at + 1]), days[at + 2]});
  }
  std::size_t first = 0;
  for (const std::int64_t length : arrays["route_lengths"]) {
    traffic::Route& route = known.routes.emplace_back();
    if (length < 0) continue;
    route = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(length)};
    first += route.length;
  }
  LinkSteps steps;
  for (const std::int64_t step : arrays.of_size("links", first))
    known.links.push_back(steps.take(step));
  known.departures.assign(arrays["departures"].begin(), arrays["departures"].end());
  known.expected.assign(arrays["expected"].begin(), arrays["expected"].end());
  return known;
}

}  // namespace qapx::io::detail
