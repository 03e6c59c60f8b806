// A start for meshes. The drawings of the facilities and of the locations are split by the same k-d
// tree down to single points, which pairs them. Then two steps alternate: smoothing moves each
// facility towards its partners, and splitting spreads the facilities over the locations again.
#include <algorithm>
#include <set>

#include <Eigen/Core>

#include "qapx/core/qap/sparse/detail/drawing.hpp"
#include "qapx/core/qap/sparse/detail/kd_tree.hpp"

namespace qapx::qap::detail {
namespace {

using Four = Eigen::Map<Eigen::Array4f, Eigen::Aligned16>;

constexpr int kSnappingRounds = 3;

/// Moves each point towards the weighted mean of its partners. If given, `pulls[i]` is the weighted
/// sum of the offsets that point i should have from them. With momentum, k steps spread a change
/// over about k hops.
void smooth(const Rows& flows, const std::vector<float>& weights, Cloud& points, const Cloud& pulls,
            int steps, Meter& meter) {
  Cloud before = points;
  for (int step = 0; step < steps && meter.spend(3.0 * flows.to.size()); ++step) {
    const float momentum = static_cast<float>(step) / static_cast<float>(step + 3);
    for (int i = 0; i < std::ssize(points); ++i) {
      Eigen::Array4f sum = pulls.empty() ? Eigen::Array4f::Zero() : Eigen::Array4f(pulls[i].at);
      float total = 0;
      for (const auto arc : flows.arcs(i)) {
        sum += weights[arc] * Four(points[flows.to[arc]].at);
        total += weights[arc];
      }
      const Four own(points[i].at);
      Four next(before[i].at);
      if (total > 0) next = own + 0.6F * (sum / total - own) + momentum * (own - next);
    }
    std::swap(points, before);
  }
}

/// The step along each axis, if the points fill most of a grid. Axes that are not used have 1.
std::optional<Eigen::Array4f> grid_steps(const Cloud& points) {
  Eigen::Array4f steps = Eigen::Array4f::Ones();
  double cells = 1;
  for (int axis = 0; axis < kAxes; ++axis) {
    std::set<float> values;
    for (const Point& point : points) {
      if (values.insert(point.at[axis]).second && values.size() * cells > 2.0 * points.size())
        return std::nullopt;
    }
    cells *= static_cast<double>(values.size());
    if (values.size() > 1)
      steps[axis] = (*values.rbegin() - *values.begin()) / static_cast<float>(values.size() - 1);
  }
  return steps;
}

/// Rounds each edge of the drawing to a whole number of steps, and finds the drawing that fits all
/// of those best. Unlike rounding the points, this mends a grid's rows where they have slipped.
void snap_edges(const Rows& flows, Cloud& points, const Eigen::Array4f& steps, int hops,
                Meter& meter) {
  constexpr float kMisfit = 0.1F;  // An edge this many steps from its rounding has half its weight.
  Cloud pulls(points.size());
  std::vector<float> weights(flows.to.size());
  for (int i = 0; i < std::ssize(points); ++i) {
    for (const auto arc : flows.arcs(i)) {
      const Eigen::Array4f edge = (Four(points[i].at) - Four(points[flows.to[arc]].at)) / steps;
      const float length = std::clamp(edge.abs().maxCoeff(), 1e-6F, 1.0F);
      const Eigen::Array4f rounded = (edge / length).round();
      weights[arc] =
          flows.strength(arc) / (1 + (edge - rounded).square().sum() / (kMisfit * kMisfit));
      Four(pulls[i].at) += weights[arc] * rounded * steps;
    }
  }
  smooth(flows, weights, points, pulls, hops, meter);
}

}  // namespace

std::optional<Partial> place_spectrally(const Trial& trial) {
  const auto& [problem, effort, random, meter] = trial;
  const int m = problem.facilities();
  std::optional<Drawing> drawn = draw(trial);
  if (!drawn) return std::nullopt;
  Cloud& drawing = drawn->facilities;
  const Cloud& places = drawn->places;
  const std::vector<int>& sites = drawn->sites;
  const int dimensions = drawn->dimensions;
  const KdTree cells(places);

  Partial best;
  double least = HUGE_VAL;
  const auto settle = [&](Cloud& points) {
    Partial partial = cells.match(points);
    for (int i = 0; i < m; ++i) {
      points[i] = places[partial[i]];
      partial[i] = sites[partial[i]];
    }
    const double cost = problem.cost(partial);
    if (cost < least) best = std::move(partial);
    least = std::min(least, cost);
    meter.spend(400.0 * m);
  };
  const double hops = std::pow(m, 1.0 / std::max(2, dimensions));
  const auto steps = dimensions > 1 ? grid_steps(places) : std::nullopt;
  const Schedule schedule(meter, 6 * std::sqrt(effort), steps ? 0.4 : 0.9);
  std::vector<float> strengths(problem.flows.to.size());
  for (std::uint32_t arc = 0; arc < strengths.size(); ++arc)
    strengths[arc] = problem.flows.strength(arc);
  settle(drawing);
  for (int done = 0; schedule.progress(done) < 1; ++done) {
    const double progress = schedule.progress(done);
    smooth(problem.flows, strengths, drawing, {},
           static_cast<int>(4 * std::pow(hops / 4, 1 - progress)), meter);
    settle(drawing);
  }
  for (int cycle = 0; steps && cycle <= std::log2(effort) && !meter.over(); ++cycle) {
    smooth(problem.flows, strengths, drawing, {}, random.between(8, 24), meter);
    for (int round = 0; round < kSnappingRounds; ++round) {
      snap_edges(problem.flows, drawing, *steps, static_cast<int>(2 * hops), meter);
    }
    settle(drawing);
  }
  if (best.empty()) return std::nullopt;
  return best;
}

}  // namespace qapx::qap::detail
