#include "qapx/core/qap/model/detail/floor_plan.hpp"

#include <algorithm>
#include <numbers>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/model/detail/terms.hpp"

namespace qapx::qap::detail {
namespace {

using Point = std::complex<double>;

/// The distances as a symmetric matrix of lengths from 0 to 1.
Matrix<float> as_lengths(const Values& distance) {
  const int n = rows(distance);
  const auto both_ways = [&](int k, int l) {
    return real_at(distance, k, l) / 2 + real_at(distance, l, k) / 2;
  };
  double least = 0;
  double most = 0;
  for (int k = 0; k < n; ++k) {
    for (int l = 0; l < k; ++l) {
      least = std::min(least, both_ways(k, l));
      most = std::max(most, both_ways(k, l));
    }
  }
  Matrix<float> lengths(n, n);
  for (int k = 0; k < n; ++k) {
    for (int l = 0; l < k; ++l)
      lengths(k, l) = lengths(l, k) =
          most > least ? static_cast<float>((both_ways(k, l) - least) / (most - least)) : 1;
  }
  return lengths;
}

std::vector<Point> relax(const Matrix<float>& lengths, Random& random) {
  constexpr int kEpochs = 40;
  const int n = lengths.rows();
  std::vector<Point> points(n);
  for (Point& point : points) point = {random.unit(), random.unit()};
  const int pairs = std::min(n * n, 200 * n);
  for (int epoch = 0; epoch < kEpochs; ++epoch) {
    const double rate = std::pow(0.02 / n, epoch / (kEpochs - 1.0));
    for (int pair = 0; pair < pairs; ++pair) {
      const int k = random.below(n);
      const int l = random.other_than(k, n);
      const Point gap = points[k] - points[l];
      const double far = std::sqrt(std::norm(gap)) + 1e-12;
      const Point step =
          gap * (std::min(1.0, rate / (lengths(k, l) + 1e-3)) * (far - lengths(k, l)) / (2 * far));
      points[k] -= step;
      points[l] += step;
    }
  }
  return points;
}

double stress(const Matrix<float>& lengths, const std::vector<Point>& points) {
  double sum = 0;
  for (int k = 0; k < lengths.rows(); ++k) {
    for (int l = 0; l < k; ++l)
      sum += std::pow(std::sqrt(std::norm(points[k] - points[l])) - lengths(k, l), 2);
  }
  return sum;
}

/// Rotates the points so that nearest neighbours line up with the axes. Multiplying angles by 4
/// maps all four axis directions to one, so they can be averaged.
void align_with_axes(const Matrix<float>& lengths, std::vector<Point>& points) {
  Point directions;
  for (int k = 0; k < lengths.rows(); ++k) {
    float nearest = HUGE_VALF;
    for (const float length : lengths.row(k))
      nearest = length > 0 ? std::min(nearest, length) : nearest;
    for (int l = 0; l < lengths.rows(); ++l) {
      if (lengths(k, l) == nearest)
        directions += std::polar(1.0, 4 * std::arg(points[k] - points[l]));
    }
  }
  for (Point& point : points) point *= std::polar(1.0, -std::arg(directions) / 4);
  const auto extent = [&](auto part) {
    const auto [low, high] = std::ranges::minmax(points, {}, part);
    return part(high) - part(low);
  };
  if (extent([](Point p) { return p.imag(); }) <= extent([](Point p) { return p.real(); })) return;
  for (Point& point : points) point *= Point(0, 1);
}

bool is_metric(const Values& values) {
  constexpr int kSamples = 2000;
  constexpr int kRounded = 40;  // This many samples may fail, as distances are often rounded.
  Random random(0);
  int failures = 0;
  for (int sample = 0; sample < kSamples && rows(values) > 1; ++sample) {
    const int from = random.below(rows(values));
    const int to = random.other_than(from, rows(values));
    const int via = random.below(rows(values));
    failures +=
        real_at(values, from, to) > real_at(values, from, via) + real_at(values, via, to) ? 1 : 0;
  }
  return failures <= kRounded;
}

template <class Visit>
void for_each_pair(const ConstrainedInstance& instance, std::span<const int> at,
                   const Visit& visit) {
  const std::vector<TermView> terms = terms_of(instance);
  for (int i = 0; i < instance.facilities(); ++i) {
    for (int j = 0; j <= i; ++j) {
      PairFlow pair{j, i, 0, 0};
      for (const auto& [flow, distance, weight] : terms) {
        const double there = weight * real_at(flow, i, j);
        const double back = i == j ? 0 : weight * real_at(flow, j, i);
        if (there == 0 && back == 0) continue;
        pair.flow += there + back;
        pair.cost +=
            there * real_at(distance, at[i], at[j]) + back * real_at(distance, at[j], at[i]);
      }
      visit(pair);
    }
  }
}

}  // namespace

std::vector<Point> points_from_distances(const Values& distance) {
  if (rows(distance) < 2) return std::vector<Point>(rows(distance));
  const Matrix<float> lengths = as_lengths(distance);
  Random random(0);
  std::vector<Point> best = relax(lengths, random);
  // A small plan may come out folded, and is cheap to draw again.
  for (int tries = std::min(7, 400 / lengths.rows()); tries > 0; --tries) {
    std::vector<Point> other = relax(lengths, random);
    if (stress(lengths, other) < stress(lengths, best)) best = std::move(other);
  }
  align_with_axes(lengths, best);
  return best;
}

bool has_distances_first(const Instance& instance) {
  return is_metric(instance.flow) && !is_metric(instance.distance);
}

std::vector<double> cost_shares(const ConstrainedInstance& instance, std::span<const int> at) {
  std::vector<double> shares(instance.facilities());
  for (int i = 0; i < instance.facilities(); ++i) shares[i] = own_cost(instance, i, at[i]);
  for_each_pair(instance, at, [&](const PairFlow& pair) {
    for (const int facility : {pair.first, pair.second}) shares[facility] += pair.cost / 2;
  });
  return shares;
}

std::vector<PairFlow> heaviest_flows(const ConstrainedInstance& instance, std::span<const int> at,
                                     std::size_t count) {
  std::vector<PairFlow> pairs;
  const auto trim = [&] {
    std::ranges::stable_sort(pairs, std::greater(),
                             [](const PairFlow& pair) { return std::abs(pair.flow); });
    pairs.resize(std::min(count, pairs.size()));
  };
  for_each_pair(instance, at, [&](const PairFlow& pair) {
    const bool is_light =
        pairs.size() >= count && std::abs(pair.flow) <= std::abs(pairs[count - 1].flow);
    if (pair.first == pair.second || pair.flow == 0 || is_light) return;
    pairs.push_back(pair);
    if (pairs.size() % count == 0) trim();
  });
  trim();
  return pairs;
}

}  // namespace qapx::qap::detail
