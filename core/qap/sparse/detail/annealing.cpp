#include "qapx/core/qap/sparse/detail/annealing.hpp"

#include <algorithm>
#include <numeric>

#include "qapx/core/qap/model/detail/inverse.hpp"

namespace qapx::qap::detail {
namespace {

constexpr double kLaunchOperations = 1e6;
constexpr double kFewestStages = 32;  ///< Temperatures in a schedule.
constexpr double kFrozen = 2e-4;      ///< The acceptance rate at which a schedule ends.
constexpr int kQuenchSweeps = 4;

/// The rises of the cost, for a sample of the swaps that would be tried from `p`.
std::vector<float> sample_rises(const SparseProblem& problem, const Permutation& p, Random& random,
                                Meter& meter) {
  const double each = swap_operations(problem);
  const int count = std::clamp(static_cast<int>(2e6 / each), 256, 2048);
  const Permutation holders = inverse(p);
  std::vector<float> rises;
  with_geometry(problem.geometry, [&]<class Tag>(Tag) {
    for (int sample = 0; sample < count; ++sample) {
      const int i = random.below(problem.facilities());
      const int k = holders[problem.host.propose(p.data(), i, random.bits())];
      const float delta = k == i ? 0 : problem.host.swap_delta<Tag::kKind>(p.data(), i, k);
      if (delta > 0 && delta < HUGE_VALF) rises.push_back(delta);
    }
  });
  meter.spend(count * (each + 200));
  return rises;
}

/// The temperature that accepts the share `heat` of the rises.
double temperature_for(const std::vector<float>& rises, double heat) {
  if (rises.empty()) return 0;
  const auto [least, most] = std::ranges::minmax(rises);
  double low = least / 32.0;
  double high = most * 32.0;
  while (high > 1.02 * low) {
    const double middle = std::sqrt(low * high);
    double accepted = 0;
    for (const float rise : rises) accepted += std::exp(-rise / middle);
    (accepted < heat * static_cast<double>(rises.size()) ? low : high) = middle;
  }
  return high;
}

/// A unit in which the gain of any replica fits 64 bits.
double gain_quantum(const SparseProblem& problem) {
  const auto largest = [](const auto& values) {
    double most = 0;
    for (const float value : values) {
      if (std::isfinite(value)) most = std::max<double>(most, std::abs(value));
    }
    return most;
  };
  double distance = std::max({largest(problem.table), largest(problem.level_costs),
                              largest(problem.links.out), largest(problem.own_distances)});
  for (const Point& point : problem.points) distance = std::max(distance, 6 * largest(point.at));
  double flows = largest(problem.loops) * problem.size();
  for (std::uint32_t arc = 0; arc < problem.flows.to.size(); ++arc) {
    flows += problem.flows.strength(arc);
  }
  const double total = flows * distance + largest(problem.linear.out) * problem.size();
  return total > 0 ? std::ldexp(1.0, std::ilogb(total) - 56) : 1;
}

}  // namespace

double swap_operations(const SparseProblem& problem) {
  const double degree = static_cast<double>(problem.flows.to.size()) / problem.facilities();
  const double lookup = problem.geometry == Geometry::graph ? 16 : 4;
  return 40 + 2 * degree * lookup * (problem.flows.in.empty() ? 1 : 2);
}

Annealer::Annealer(const Device& device, const SparseProblem& problem, const SparseView& view)
    : problem_(problem),
      replicas_(device, view, usual_layout(device.traits(), problem.facilities()),
                gain_quantum(problem)),
      try_operations_(swap_operations(problem)) {
  // In this work, a multiprocessor is as fast as this many cores.
  constexpr double kCoresPerUnit = 8;
  constexpr double kSweepLatency = 4000;
  const DeviceTraits& traits = device.traits();
  try_operations_ *=
      replicas_.layout().count / (traits.units * (traits.is_gpu() ? kCoresPerUnit : 1));
  if (traits.is_gpu()) try_operations_ += kSweepLatency / problem.facilities();
}

std::int64_t Annealer::advance(std::int64_t tries, double temperature, std::uint64_t key,
                               Meter& meter) {
  const auto most = static_cast<std::int64_t>(kLaunchOperations / try_operations_);
  const std::int64_t made = replicas_.advance(std::max<std::int64_t>(1, std::min(tries, most)),
                                              static_cast<float>(temperature), key);
  evaluations_ += made * replicas_.layout().count;
  meter.spend(static_cast<double>(made) * try_operations_);
  return made;
}

/// Reweights the replicas for a rise of the inverse temperature. Once the effective sample size
/// falls to half their number, they are resampled by weight.
void Annealer::resample(std::vector<double>& log_weights, double colder_by, Random& random) {
  const auto count = static_cast<int>(log_weights.size());
  if (count == 1) return;
  const std::vector<double> gains = replicas_.gains();
  for (int r = 0; r < count; ++r) log_weights[r] += colder_by * gains[r];
  const double top = std::ranges::max(log_weights);
  std::vector<double> weights(count);
  std::ranges::transform(log_weights, weights.begin(), [&](double x) { return std::exp(x - top); });
  const double sum = std::reduce(weights.begin(), weights.end());
  const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  if (2 * sum * sum > count * squares) return;

  std::vector<int> parents(count);
  std::vector<int> dropped;
  std::vector<int> doubled;
  double due = random.unit();
  for (int r = 0; r < count; ++r) {
    parents[r] = r;
    due += weights[r] * count / sum;
    const auto copies = static_cast<int>(due);
    due -= copies;
    if (copies == 0) dropped.push_back(r);
    if (copies > 1) doubled.insert(doubled.end(), copies - 1, r);
  }
  for (std::size_t k = 0; k < std::min(dropped.size(), doubled.size()); ++k) {
    parents[dropped[k]] = doubled[k];
  }
  replicas_.adopt(parents);
  std::ranges::fill(log_weights, 0);
}

Permutation Annealer::anneal(const Permutation& start, double heat, double sweeps, Random& random,
                             Meter& meter) {
  constexpr double kMostSweeps = 1e9;  // The kernels store the sweep's number in 31 bits.
  const double tries = std::min(sweeps, kMostSweeps) * problem_.facilities();
  const std::uint64_t key = random.bits();
  const std::vector<float> rises = sample_rises(problem_, start, random, meter);
  const double hot = temperature_for(rises, heat);
  const double cold = std::min(hot / 2, temperature_for(rises, kFrozen));
  replicas_.load(start);

  const Schedule schedule(meter, tries, 0.97);
  std::vector<double> log_weights(replicas_.layout().count);
  double done = 0;
  for (double last = hot, progress = 0; hot > 0 && progress < 1;) {
    const double temperature = hot * std::pow(cold / hot, progress);
    resample(log_weights, 1 / temperature - 1 / last, random);
    last = temperature;
    done += static_cast<double>(advance(std::llround(tries / kFewestStages), last, key, meter));
    progress = schedule.progress(done);
  }
  std::int64_t left = std::int64_t{kQuenchSweeps} * problem_.facilities();
  while (left > 0 && !meter.over()) left -= advance(left, 0, key, meter);

  const std::vector<double> gains = replicas_.gains();
  return replicas_.permutation(static_cast<int>(std::ranges::max_element(gains) - gains.begin()));
}

}  // namespace qapx::qap::detail
