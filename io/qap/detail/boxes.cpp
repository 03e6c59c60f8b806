#include "qapx/io/qap/detail/boxes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "qapx/core/qap/model/detail/floor_plan.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::size_t kMostFloors = 12;

/// The least and the greatest corner.
std::pair<Position, Position> bounds_of(const std::vector<Position>& spots) {
  const auto [left, right] = std::ranges::minmax(spots, {}, [](Position s) { return s.real(); });
  const auto [top, bottom] = std::ranges::minmax(spots, {}, [](Position s) { return s.imag(); });
  return {{left.real(), top.imag()}, {right.real(), bottom.imag()}};
}

std::vector<Position> flattened(const Matrix<double>& points) {
  std::vector<Position> spots;
  std::set<double> floors;
  for (int l = 0; l < points.rows(); ++l) {
    spots.emplace_back(points(l, 0), points.columns() > 1 ? -points(l, 1) : 0);
    if (points.columns() > 2) floors.insert(points(l, 2));
  }
  if (floors.size() < 2) return spots;
  const auto [low, high] = bounds_of(spots);
  const Position size = high - low == 0.0 ? Position(1, 1) : high - low;
  const Position step = size.real() > size.imag() ? Position(0, -size.imag() - 0.4 * size.real())
                                                  : Position(size.real() + 0.4 * size.imag(), 0);
  for (int l = 0; l < points.rows(); ++l) {
    const auto floor =
        static_cast<double>(std::distance(floors.begin(), floors.find(points(l, 2))));
    spots[l] += floors.size() <= kMostFloors ? floor * step : points(l, 2) * Position(0.35, -0.35);
  }
  return spots;
}

/// By how many boxes two spots are apart, along the axis on which they are further apart.
double boxes_apart(Position gap, Position box) {
  return std::max(std::abs(gap.real()) / box.real(), std::abs(gap.imag()) / box.imag());
}

/// The pixels per unit of length: enough to leave room for the flows between most neighbours.
double scale_for(const std::vector<Position>& spots, Position box) {
  constexpr double kRoom = 1.45;
  constexpr double kLeastWidth = 480;
  const auto [low, high] = bounds_of(spots);
  const double size = std::max((high - low).real(), 1.5 * (high - low).imag());
  if (size == 0) return 1;
  std::vector<double> gaps;
  for (const Position spot : spots) {
    double nearest = HUGE_VAL;
    for (const Position other : spots) {
      if (other != spot) nearest = std::min(nearest, boxes_apart(other - spot, box));
    }
    gaps.push_back(nearest);
  }
  std::ranges::nth_element(gaps, gaps.begin() + std::ssize(gaps) / 4);
  const double widest = std::max(kLeastWidth, 2.6 * std::sqrt(spots.size()) * box.real());
  return std::clamp(kRoom / gaps[gaps.size() / 4], kLeastWidth / size, widest / size);
}

void push_apart(std::vector<Position>& spots, Position box) {
  const Position cell = 1.12 * box;
  const auto n = static_cast<double>(spots.size());
  bool moved = true;
  for (int round = 0; moved && round < std::min(500.0, 2e8 / (n * n)); ++round) {
    moved = false;
    for (std::size_t k = 0; k < spots.size(); ++k) {
      for (std::size_t l = 0; l < k; ++l) {
        // Spots that coincide are pushed apart, each in a different direction.
        const Position gap =
            spots[k] == spots[l] ? std::polar(1e-3, static_cast<double>(k)) : spots[k] - spots[l];
        const double apart = boxes_apart(gap, cell);
        if (apart >= 0.99) continue;
        const Position push = gap * ((1 / apart - 1) / 2);
        spots[k] += push;
        spots[l] -= push;
        moved = true;
      }
    }
  }
}

}  // namespace

BoxPlan place_boxes(const Matrix<double>& points, const qap::Values& distance, Position box) {
  std::vector<Position> spots =
      points.empty() ? qap::detail::points_from_distances(distance) : flattened(points);
  const Position origin = spots.front();
  for (Position& spot : spots) spot -= origin;
  const double scale = scale_for(spots, box);
  for (Position& spot : spots) spot *= scale;
  push_apart(spots, box);
  const auto [low, high] = bounds_of(spots);
  for (Position& spot : spots) spot += box / 2.0 - low;
  BoxPlan plan{spots, high - low + box};
  std::map<double, std::vector<Position>> floors;
  for (int l = 0; points.columns() > 2 && l < points.rows(); ++l)
    floors[points(l, 2)].push_back(spots[l]);
  for (const auto& [level, own] : floors) {
    if (floors.size() > 1 && floors.size() <= kMostFloors)
      plan.floors.emplace_back(bounds_of(own).first - box / 2.0, level);
  }
  return plan;
}

}  // namespace qapx::io::detail
