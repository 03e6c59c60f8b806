// The tables of `qapx traffic assign`.
#include <algorithm>
#include <array>

#include "qapx/io/traffic/results.hpp"

namespace qapx::io {
namespace {

using traffic::Link;
using traffic::Node;

/// A class's trips between two nodes.
struct SkimRow {
  std::size_t user_class;
  Node origin;
  Node destination;
  const traffic::Skim& skim;
};

void add_pairs(Sheet& sheet, const NamedEquilibrium& all,
               const std::function<SkimRow(std::size_t)>& at) {
  const NamedScenario& named = all.named;
  const std::vector<traffic::UserClass>& classes = all.scenario.classes;
  if (!classes.front().name.empty())
    sheet.text("class", [&, at](std::size_t row) { return classes[at(row).user_class].name; });
  sheet.text("origin", [&, at](std::size_t row) { return named.nodes[at(row).origin]; });
  sheet.text("destination", [&, at](std::size_t row) { return named.nodes[at(row).destination]; });
  sheet.line = [&points = named.scenario.network.points, at](std::size_t row) {
    return std::vector{points[at(row).origin], points[at(row).destination]};
  };
}

void add_skims(Sheet& sheet, const std::function<SkimRow(std::size_t)>& at) {
  sheet.real("cost", [at](std::size_t row) { return at(row).skim.cost; });
  sheet.real("time", [at](std::size_t row) { return at(row).skim.time; });
  sheet.real("length", [at](std::size_t row) { return at(row).skim.length; });
  sheet.real("toll", [at](std::size_t row) { return at(row).skim.toll; });
}

}  // namespace

Sheet link_sheet(const NamedEquilibrium& all) {
  const traffic::Network& network = all.scenario.network;
  const std::vector<traffic::UserClass>& classes = all.scenario.classes;
  const traffic::Equilibrium& found = all.equilibrium;
  Sheet sheet = link_sheet(all.named);
  sheet.real("volume", [&](Link link) { return found.volumes[link]; });
  sheet.real("time", [&](Link link) { return found.times[link]; });
  sheet.real("volume_over_capacity",
             [&](Link link) { return found.volumes[link] / network.links[link].capacity; });
  sheet.real("free_flow_seconds",
             [&](Link link) { return network.links[link].time * network.unit; });
  sheet.real("mean_seconds", [&](Link link) { return found.times[link] * network.unit; });
  if (classes.front().name.empty()) return sheet;
  sheet.real("vehicles", [&](Link link) {
    double sum = 0;
    for (const traffic::ClassResult& own : found.classes) sum += own.volumes[link];
    return sum;
  });
  for (std::size_t kind = 0; kind < classes.size(); ++kind) {
    sheet.real("vehicles_" + classes[kind].name,
               [&, kind](Link link) { return found.classes[kind].volumes[link]; });
  }
  return sheet;
}

Sheet flow_sheet(const NamedEquilibrium& all) {
  const traffic::StaticScenario& scenario = all.scenario;
  std::vector<std::size_t> firsts{0};
  for (const traffic::UserClass& users : scenario.classes)
    firsts.push_back(firsts.back() + users.demand.flows.size());
  const auto locate = [firsts](std::size_t row) {
    const std::size_t kind = std::ranges::upper_bound(firsts, row) - firsts.begin() - 1;
    return std::pair(kind, row - firsts[kind]);
  };
  const auto at = [&, &found = all.equilibrium, locate](std::size_t row) -> SkimRow {
    const auto [kind, index] = locate(row);
    const traffic::Flow& flow = scenario.classes[kind].demand.flows[index];
    return {kind, flow.from, end_of(scenario.network, flow), found.classes[kind].flows[index]};
  };
  Sheet sheet{firsts.back()};
  add_pairs(sheet, all, at);
  sheet.real("trips", [&, locate](std::size_t row) {
    const auto [kind, index] = locate(row);
    return scenario.classes[kind].demand.flows[index].count;
  });
  add_skims(sheet, at);
  return sheet;
}

Sheet skim_sheet(const NamedEquilibrium& all) {
  const traffic::Equilibrium& found = all.equilibrium;
  const std::size_t pairs = found.classes.front().skims.size();
  const auto at = [&, pairs](std::size_t row) -> SkimRow {
    const std::size_t pair = row % pairs;
    return {row / pairs, found.zones[pair / found.zones.size()],
            found.zones[pair % found.zones.size()], found.classes[row / pairs].skims[pair]};
  };
  Sheet sheet{found.classes.size() * pairs};
  add_pairs(sheet, all, at);
  add_skims(sheet, at);
  return sheet;
}

Sheet convergence_sheet(std::span<const traffic::Convergence> history) {
  Sheet sheet{history.size()};
  sheet.whole("iteration", [=](std::size_t row) { return history[row].iteration; });
  sheet.real("relative_gap", [=](std::size_t row) { return history[row].relative_gap; });
  sheet.real("objective", [=](std::size_t row) { return history[row].objective; });
  sheet.real("seconds", [=](std::size_t row) { return history[row].seconds; });
  return sheet;
}

const char* name_of(traffic::Ending ending) {
  constexpr std::array kNames{"converged", "iterations", "time_limit", "stalled", "signal"};
  return kNames.at(static_cast<int>(ending));
}

}  // namespace qapx::io
