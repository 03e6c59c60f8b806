#include "qapx/core/stats/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "qapx/core/stats/minimise.hpp"
#include "qapx/core/stats/survival.hpp"

namespace qapx::stats {
namespace {

constexpr std::size_t kFewestLengths = 5;
constexpr double kKolmogorovBound = 1.358;

/// `weight` runs of about this length.
struct Bin {
  double value = 0;
  double weight = 0;
  bool censored = false;
};

/// Merges neighbouring runs, so that a step of the optimiser costs the same for any sample size.
/// Bins narrow to single runs at both ends, which decide the shift and the tail.
std::vector<Bin> coarsen(const Sample& sample) {
  constexpr std::size_t kRunsToEndPerWidth = 40;
  std::vector<Bin> bins;
  for (const bool censored : {false, true}) {
    std::vector<double> values;
    for (const Observation& run : sample.observations()) {
      if (run.censored == censored) values.push_back(run.value);
    }
    for (std::size_t i = 0; i < values.size();) {
      const std::size_t end = i + 1 + std::min(i, values.size() - i) / kRunsToEndPerWidth;
      Bin bin{0, 0, censored};
      for (; i < end; ++i) bin.value += (values[i] - bin.value) / ++bin.weight;
      if (!bins.empty() && bins.back().value == bin.value && bins.back().censored == censored) {
        bins.back().weight += bin.weight;
      } else {
        bins.push_back(bin);
      }
    }
  }
  return bins;
}

double log_chance(const Distribution& distribution, double value, bool censored) {
  return censored ? std::log(distribution.survival(value)) : distribution.log_density(value);
}

/// Fits the middle of each step of the curve, at up to 200 steps that are evenly spread.
Distribution by_least_squares(Family family, const Survival& curve) {
  constexpr std::size_t kMostPoints = 200;
  const auto steps = curve.steps();
  const double mean = curve.mean();
  const double sd = std::sqrt(curve.variance());
  const auto distribution_at = [&](const Point& x) {
    if (family == Family::normal)
      return Distribution{family, mean + sd * x[0], sd * std::exp(x[1])};
    const double shape = mean * mean / (sd * sd) * std::exp(x[1]);
    return Distribution{family, 0, (mean * std::exp(x[0] * sd / mean)) / shape, shape};
  };
  const std::size_t stride = 1 + (steps.size() - 1) / kMostPoints;
  const auto squared_error = [&](const Point& x) {
    const Distribution distribution = distribution_at(x);
    double sum = 0;
    for (std::size_t i = stride / 2; i < steps.size(); i += stride) {
      const double middle = ((i == 0 ? 1 : steps[i - 1].share) + steps[i].share) / 2;
      sum += std::pow(distribution.survival(steps[i].time) - middle, 2);
    }
    return sum;
  };
  return distribution_at(minimise(squared_error, {0, 0}));
}

Distribution shifted_exponential(const Sample& sample) {
  const double shift = sample.shortest(1).front();
  double exposure = 0;
  for (const Observation& run : sample.observations()) exposure += std::max(0.0, run.value - shift);
  return {Family::exponential, shift, exposure / static_cast<double>(sample.finished())};
}

/// The likelihood of these distributions grows without bound as the shift nears the shortest run,
/// so the shift stays a tenth of a gap below that run. It is negative only if that run has length
/// zero.
Distribution by_likelihood(Family family, const Sample& sample, const Survival& curve) {
  const auto steps = curve.steps();
  const double shortest = steps[0].time;
  const double margin = std::max(shortest_gap(sample), (steps[1].time - shortest) / 2) / 10;
  const double highest = shortest > 0 ? std::max(0.0, shortest - margin) : -margin;
  const double lowest = std::min(0.0, highest);
  const double mean = curve.mean();

  // The coordinates are the logarithms of the distribution's typical length and of its shape, and
  // an angle that keeps the shift within its bounds.
  const auto distribution_at = [&](const Point& x) {
    const double shift = std::lerp(lowest, highest, std::pow(std::sin(x[2]), 2));
    const double shape = std::exp(x[1]);
    const double length = (mean - shift) * std::exp(x[0]);
    return Distribution{family, shift, family == Family::gamma ? length / shape : length, shape};
  };
  const std::vector<Bin> bins = coarsen(sample);
  const auto surprise = [&](const Point& x) {
    const Distribution distribution = distribution_at(x);
    double sum = 0;
    for (const Bin& bin : bins)
      sum -= bin.weight * log_chance(distribution, bin.value, bin.censored);
    return sum;
  };
  Point best = minimise(surprise, {0, 0, 0.4 * std::numbers::pi});
  if (std::abs(std::sin(best[2])) < 1e-3) best[2] = 0;  // The simplex only comes near a bound.
  return distribution_at(best);
}

double largest_distance(const Distribution& distribution, const Survival& curve) {
  double distance = 0;
  double before = 1;
  for (const auto& [time, share] : curve.steps()) {
    const double fitted = distribution.survival(time);
    distance = std::max({distance, std::abs(fitted - before), std::abs(fitted - share)});
    before = share;
  }
  return distance;
}

}  // namespace

std::vector<Fit> fit_distributions(const Sample& sample) {
  const Survival curve(sample);
  if (curve.steps().size() < kFewestLengths) return {};

  const auto judge = [&](std::string_view name, Method method, int parameters,
                         const Distribution& distribution) {
    Fit fit{name, method, distribution};
    for (const Observation& run : sample.observations()) {
      fit.log_likelihood += log_chance(distribution, run.value, run.censored);
    }
    fit.aic = 2 * (parameters - fit.log_likelihood);
    fit.ks = largest_distance(distribution, curve);
    fit.rejected = fit.ks * std::sqrt(sample.finished()) > kKolmogorovBound;
    return fit;
  };
  using enum Method;
  return {
      judge("gamma", least_squares, 2, by_least_squares(Family::gamma, curve)),
      judge("normal", least_squares, 2, by_least_squares(Family::normal, curve)),
      judge("shifted exponential", likelihood, 2, shifted_exponential(sample)),
      judge("shifted gamma", likelihood, 3, by_likelihood(Family::gamma, sample, curve)),
      judge("shifted Weibull", likelihood, 3, by_likelihood(Family::weibull, sample, curve)),
      judge("shifted lognormal", likelihood, 3, by_likelihood(Family::lognormal, sample, curve)),
  };
}

const Fit& paper_fit(const std::vector<Fit>& fits) { return fits.front(); }

const Fit& best_fit(const std::vector<Fit>& fits) {
  return *std::ranges::min_element(fits, {}, &Fit::aic);
}

}  // namespace qapx::stats
