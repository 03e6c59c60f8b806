// Pivot MDS (Brandes and Pich, 2006) draws the flows from their hop distances, and the locations
// too unless they have coordinates.
#include "qapx/core/qap/sparse/detail/drawing.hpp"

#include <algorithm>
#include <numeric>

#include <Eigen/Dense>

#include "qapx/core/qap/sparse/detail/kd_tree.hpp"

namespace qapx::qap::detail {
namespace {

using Turn = Eigen::Matrix3f;

constexpr int kShapeSample = 1024;

auto as_vector(Point& point) { return Eigen::Map<Eigen::Vector3f>(point.at); }
auto as_vector(const Point& point) { return Eigen::Map<const Eigen::Vector3f>(point.at); }

/// A vertex with links to much of a mesh, as rank 0 has in a gather, would hide the mesh's shape.
bool is_hub(const Rows& graph, int vertex) {
  return static_cast<std::size_t>(graph.degree(vertex)) > 16 + 8 * graph.to.size() / graph.size();
}

/// Counts the hops from `source` along paths that avoid hubs. Unreachable vertices get one more
/// than the farthest vertex, and hubs get half of that.
void count_hops(const Rows& graph, int source, std::span<float> hops) {
  std::ranges::fill(hops, -1);
  std::vector<int> queue{source};
  hops[source] = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    if (next > 0 && is_hub(graph, queue[next])) continue;
    for (const int v : graph[queue[next]]) {
      if (hops[v] >= 0) continue;
      hops[v] = hops[queue[next]] + 1;
      queue.push_back(v);
    }
  }
  const float beyond = hops[queue.back()] + 1;
  std::ranges::replace(hops, -1, beyond);
  for (int v = 0; v < graph.size() && v < std::ssize(hops); ++v) {
    if (v != source && is_hub(graph, v)) hops[v] = beyond / 2;
  }
}

/// The end of a random arc, which is likely to lie in the largest connected part.
int draw_vertex(const Rows& graph, Random& random) {
  const int end = graph.to[random.below(static_cast<int>(graph.to.size()))];
  return is_hub(graph, end) ? graph[end][random.below(graph.degree(end))] : end;
}

/// `measure(pivot, distances)` fills in the distances of `count` points. Each pivot is the point
/// farthest from those before it, among those that the first one reaches.
Cloud pivot_mds(int count, int pivot, const auto& measure, Meter& meter) {
  const int pivots = std::clamp(2'000'000 / count, 10, 48);
  Eigen::MatrixXf squares(count, pivots);
  Eigen::ArrayXf nearest;
  for (int k = 0; k < pivots; ++k) {
    if (!meter.spend(60.0 * count)) return {};
    measure(pivot, std::span(squares.col(k).data(), count));
    const auto away = squares.col(k).array();
    if (k == 0) nearest = (away < away.maxCoeff()).select(away, 0);
    nearest = nearest.min(away);
    nearest.maxCoeff(&pivot);
  }
  squares /= std::max(squares.maxCoeff(), 1e-30F);
  squares = squares.cwiseAbs2();
  const Eigen::RowVectorXf column_means = squares.colwise().mean();
  squares.rowwise() -= column_means;
  const Eigen::VectorXf row_means = squares.rowwise().mean();
  squares.colwise() -= row_means;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(squares.transpose() * squares);
  Cloud cloud(count);
  for (int axis = 0; axis < kAxes; ++axis) {
    const Eigen::VectorXf along = squares * solver.eigenvectors().col(pivots - 1 - axis);
    const float scale = 1 / std::sqrt(std::max(along.norm(), 1e-30F));
    for (int v = 0; v < count; ++v) cloud[v].at[axis] = along[v] * scale;
  }
  return cloud;
}

/// The points of a box whose Manhattan distances `measure` gives, or none if there is no such box.
/// A corner's nearest points lie on its axes, and distances to the axes' far ends give coordinates.
Cloud box_points(int count, const auto& measure, Random& random) {
  constexpr int kChecks = 3;
  const auto row = [&](int pivot) {
    Eigen::ArrayXf away(count);
    measure(pivot, std::span(away.data(), count));
    return away;
  };
  int corner = 0;
  row(random.below(count)).maxCoeff(&corner);
  const Eigen::ArrayXf home = row(corner);
  const float tolerance = 1e-4F * home.maxCoeff();
  Cloud points(count);
  Eigen::ArrayXf rest = home;  // What the axes so far leave of each distance to the corner.
  for (int axis = 0; axis < kAxes && rest.maxCoeff() > tolerance; ++axis) {
    int step = 0;
    (rest > tolerance).select(home, HUGE_VALF).minCoeff(&step);
    // The points that do not lie beyond that step form a face of the box, whose far corner is the
    // farthest from the axis's far end.
    const Eigen::Array<bool, Eigen::Dynamic, 1> beyond = row(step) < home - home[step] + tolerance;
    int face = 0;
    beyond.select(0, home).maxCoeff(&face);
    int end = 0;
    beyond.select(row(face) - home / 2, -HUGE_VALF).maxCoeff(&end);
    const Eigen::ArrayXf along = (home + home[end] - row(end)) / 2;
    for (int l = 0; l < count; ++l) points[l].at[axis] = along[l];
    rest -= along;
  }
  for (int check = 0; check < kChecks; ++check) {
    const int from = random.below(count);
    const Eigen::ArrayXf away = row(from);
    for (int l = 0; l < count; ++l) {
      if (!(std::abs((as_vector(points[l]) - as_vector(points[from])).lpNorm<1>() - away[l]) <=
            tolerance))
        return {};
    }
  }
  return points;
}

/// Returns a point for each location. `exact` is set if these are true coordinates, and not from
/// MDS.
Cloud draw_locations(const Trial& trial, bool& exact) {
  const SparseProblem& problem = trial.problem;
  const auto measure = [&](int pivot, std::span<float> away) {
    if (problem.is_matching()) return count_hops(problem.links, pivot, away);
    for (int l = 0; l < problem.size(); ++l) away[l] = l == pivot ? 0 : problem.distance(pivot, l);
  };
  Cloud points =
      problem.points.empty() ? box_points(problem.size(), measure, trial.random) : problem.points;
  exact = !points.empty();
  if (exact) return points;
  const int pivot = problem.is_matching() ? draw_vertex(problem.links, trial.random) : 0;
  return pivot_mds(problem.size(), pivot, measure, trial.meter);
}

/// A cloud's centre, its principal axes from the longest, and its spread along each.
struct Shape {
  explicit Shape(const Cloud& cloud) {
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (const Point& point : cloud) sum += as_vector(point).cast<double>();
    centre = (sum / cloud.size()).cast<float>();
    Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
    for (const Point& point : cloud) {
      const Eigen::Vector3d offset = (as_vector(point) - centre).cast<double>();
      moments += offset * offset.transpose();
    }
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(
        (moments / cloud.size()).cast<float>());
    axes = solver.eigenvectors().rowwise().reverse();
    spreads = solver.eigenvalues().reverse().cwiseMax(0).cwiseSqrt();
  }

  /// The axes along which it spreads by more than `share` of the longest.
  [[nodiscard]] int dimensions(float share) const {
    return std::max(1, static_cast<int>((spreads.array() > share * spreads[0]).count()));
  }

  Eigen::Vector3f centre;
  Turn axes;
  Eigen::Vector3f spreads;
};

Cloud transformed(Cloud cloud, const Turn& turn, const Eigen::Vector3f& from) {
  for (Point& point : cloud) as_vector(point) = turn * (as_vector(point) - from);
  return cloud;
}

Cloud sample_of(const Cloud& cloud, Random& random) {
  if (cloud.size() <= kShapeSample) return cloud;
  Cloud sample(kShapeSample);
  for (Point& point : sample) point = cloud[random.below(static_cast<int>(cloud.size()))];
  return sample;
}

/// The rotation or reflection of the first `dimensions` axes that is nearest to `matrix`.
Turn nearest_turn(const Turn& matrix, int dimensions) {
  const Eigen::JacobiSVD<Eigen::MatrixXf> svd(matrix.topLeftCorner(dimensions, dimensions),
                                              Eigen::ComputeFullU | Eigen::ComputeFullV);
  Turn turn = Turn::Zero();
  turn.topLeftCorner(dimensions, dimensions) = svd.matrixU() * svd.matrixV().transpose();
  return turn;
}

/// Stretches and rotates the drawing to cover the sites, which are centred. From each of several
/// random rotations, it alternates between matching two samples of points and solving the
/// Procrustes problem for that matching.
Cloud fit_drawing(Cloud drawing, const Cloud& sites, int dimensions, const Trial& trial) {
  constexpr int kSteps = 6;
  const Shape from(drawing);
  const Shape to(sites);
  const Turn whiten =
      from.spreads.cwiseMax(1e-30F).cwiseInverse().asDiagonal() * from.axes.transpose();
  const Turn stretch = to.axes * to.spreads.asDiagonal();
  const Cloud white = transformed(sample_of(drawing, trial.random), whiten, from.centre);
  const Cloud targets = sample_of(sites, trial.random);
  const KdTree cells(targets);

  Turn best = Turn::Zero();
  float least = HUGE_VALF;
  for (int attempt = 0; attempt < 4 * dimensions * dimensions; ++attempt) {
    // Principal axes of clearly different lengths already correspond by rank, so the first rotation
    // mixes only those of similar length.
    Turn turn = Turn::NullaryExpr([&](Eigen::Index row, Eigen::Index column) {
      const bool alike =
          1.3F * to.spreads[std::max(row, column)] > to.spreads[std::min(row, column)];
      return alike ? static_cast<float>(trial.random.unit()) - 0.5F : 0;
    });
    float misfit = 0;
    for (int step = 0; step < kSteps; ++step) {
      const Turn tried = nearest_turn(turn, dimensions);
      const Cloud moved = transformed(white, stretch * tried, Eigen::Vector3f::Zero());
      const std::vector<int> partners = cells.match(moved);
      turn.setZero();
      misfit = 0;
      for (std::size_t k = 0; k < moved.size(); ++k) {
        misfit += (as_vector(moved[k]) - as_vector(targets[partners[k]])).squaredNorm();
        turn +=
            stretch.transpose() * as_vector(targets[partners[k]]) * as_vector(white[k]).transpose();
      }
    }
    if (misfit < least) best = nearest_turn(turn, dimensions);
    least = std::min(least, misfit);
    trial.meter.spend(150.0 * kSteps * static_cast<double>(white.size()));
  }
  return transformed(std::move(drawing), stretch * best * whiten, from.centre);
}

/// Chooses the `count` locations that are nearest to the centre of all.
std::vector<int> choose_sites(const Cloud& places, int count) {
  std::vector<int> sites(places.size());
  std::iota(sites.begin(), sites.end(), 0);
  const Eigen::Vector3f centre = Shape(places).centre;
  const auto away = [&](int l) { return (as_vector(places[l]) - centre).squaredNorm(); };
  std::ranges::nth_element(sites, sites.begin() + count - 1, {}, away);
  sites.resize(count);
  return sites;
}

}  // namespace

bool is_mesh_like(const Rows& graph) {
  if (graph.empty()) return false;
  Random random(0);
  std::vector<float> hops(graph.size());
  count_hops(graph, draw_vertex(graph, random), hops);
  const double degree = std::max(3.0, 1.0 * graph.to.size() / graph.size());
  return std::ranges::max(hops) > 2 + 1.5 * std::log(graph.size()) / std::log(degree);
}

std::optional<Drawing> draw(const Trial& trial) {
  const auto& [problem, effort, random, meter] = trial;
  const int m = problem.facilities();
  const auto hops = [&](int pivot, std::span<float> away) {
    count_hops(trial.problem.flows, pivot, away);
  };
  Cloud drawing = pivot_mds(m, draw_vertex(problem.flows, random), hops, meter);
  bool exact = false;
  Cloud places = draw_locations(trial, exact);
  if (drawing.empty() || places.empty()) return std::nullopt;
  std::vector<int> sites = choose_sites(places, m);
  Cloud chosen(m);
  std::ranges::transform(sites, chosen.begin(), [&](int l) { return places[l]; });
  const Shape shape(chosen);
  // MDS bends a flat grid of Manhattan distances a little into a further dimension.
  const int dimensions =
      shape.dimensions(!exact ? 0.2F + 0.4F * static_cast<float>(random.unit()) : 1e-3F);
  Turn flatten = Turn::Identity();
  if (!exact)
    flatten = shape.axes.leftCols(dimensions) * shape.axes.leftCols(dimensions).transpose();
  places = transformed(std::move(chosen), flatten, shape.centre);
  drawing = fit_drawing(std::move(drawing), places, dimensions, trial);
  return Drawing{std::move(drawing), std::move(sites), std::move(places), dimensions};
}

}  // namespace qapx::qap::detail
