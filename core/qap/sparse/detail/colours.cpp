// Colour refinement (Weisfeiler and Leman): a vertex's next colour is a hash of its own, and of its
// neighbours' with the weights of their edges. It tells apart all vertices of most graphs.
#include <algorithm>
#include <bit>

#include "qapx/core/qap/sparse/detail/starts.hpp"

namespace qapx::qap::detail {
namespace {

using Colours = std::vector<std::uint64_t>;

constexpr int kMostRounds = 64;

/// Refinement cannot split a regular graph, but its short cycles show in the sizes of small balls.
void add_ball_sizes(const Rows& graph, Colours& colours, Meter& meter) {
  constexpr std::size_t kEnoughArcs = 300;
  std::vector<int> seen_from(graph.size(), kNobody);
  std::vector<int> ball;
  for (int centre = 0; centre < graph.size(); ++centre) {
    ball.assign(1, seen_from[centre] = centre);
    std::size_t arcs = 0;
    for (std::size_t done = 0; done < ball.size() && arcs < kEnoughArcs;) {
      for (const std::size_t rim = ball.size(); done < rim; ++done) {
        arcs += graph.degree(ball[done]);
        for (const int next : graph[ball[done]]) {
          if (std::exchange(seen_from[next], centre) != centre) ball.push_back(next);
        }
      }
      colours[centre] = subkey(colours[centre], ball.size());
    }
    if (!meter.spend(4.0 * static_cast<double>(arcs))) return;
  }
}

Colours refined(const Rows& graph, float unit, const Colours& colours) {
  Colours next(colours.size());
  for (int v = 0; v < graph.size(); ++v) {
    std::uint64_t sum = 0;
    for (const auto arc : graph.arcs(v)) {
      // Adding 0 turns -0 into 0.
      const auto weights = std::array{unit * graph.out[arc] + 0.0F, unit * graph.back(arc) + 0.0F};
      sum += mix(colours[graph.to[arc]] ^ std::bit_cast<std::uint64_t>(weights));
    }
    next[v] = subkey(colours[v], sum);
  }
  return next;
}

/// Refines until no colour splits, and returns their number; 0 if the two sides differ.
std::size_t stabilise(const SparseProblem& problem, Colouring& colours, Meter& meter) {
  std::size_t count = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    colours.facilities = refined(problem.flows, colours.unit, colours.facilities);
    colours.locations = refined(problem.links, 1, colours.locations);
    Colouring sorted = colours;
    std::ranges::sort(sorted.facilities);
    std::ranges::sort(sorted.locations);
    const double operations = 8.0 * problem.flows.to.size() + 160.0 * problem.size();
    if (!meter.spend(operations) || sorted.facilities != sorted.locations) return 0;
    const std::size_t before = count;
    count = problem.size() - std::ranges::unique(sorted.facilities).size();
    if (count == before) break;
  }
  return count;
}

}  // namespace

std::optional<Colouring> refine_colours(const SparseProblem& problem, Meter& meter) {
  if (problem.flows.to.size() != problem.links.to.size()) return std::nullopt;
  Colouring colours{Colours(problem.size()), Colours(problem.size())};
  const float heaviest = std::ranges::max(problem.flows.out);
  if (heaviest > 0) colours.unit = std::ranges::max(problem.links.out) / heaviest;
  if (!problem.facility_classes.empty() && problem.facilities() == problem.size()) {
    std::ranges::transform(problem.facility_classes, colours.facilities.begin(), mix);
    std::ranges::transform(problem.location_classes, colours.locations.begin(), mix);
  }
  std::size_t count = stabilise(problem, colours, meter);
  // The balls around a hub's neighbours are too large to count.
  const auto is_hub = [&](int v) {
    return problem.flows.degree(v) > 16 + 4.0 * problem.flows.to.size() / problem.size();
  };
  if (count > 0 && count * count <= colours.facilities.size() &&
      std::ranges::none_of(std::views::iota(0, problem.size()), is_hub)) {
    add_ball_sizes(problem.flows, colours.facilities, meter);
    add_ball_sizes(problem.links, colours.locations, meter);
    count = stabilise(problem, colours, meter);
  }
  if (count == 0) return std::nullopt;
  return colours;
}

}  // namespace qapx::qap::detail
