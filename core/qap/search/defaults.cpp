// The figures come from sweeps on QAPLIB's families; docs/benchmarks.md has the comparisons.
#include "qapx/core/qap/search/defaults.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/qap/search/detail/cluster.hpp"

namespace qapx::qap {
namespace {

int searches_at_once(int n, const DeviceTraits& gpu) {
  if (n <= detail::ClusterPlan::kLargestAlone) return gpu.units;
  return detail::ClusterPlan(n, gpu.units, backend_warp_size()).searches;
}

}  // namespace

bool is_uniform(const Features& features) {
  return features.dominance < 0.8 && features.density > 0.5;
}

Algorithm choose_algorithm(const Features& features) {
  // Small problems are solved before recombination has had many generations to work with, and on
  // large ones a generation takes too long. On the largest, so does the O(n^3) start of a phase.
  if (features.size > 2048) return Algorithm::tempering;
  return features.size <= 50 || features.size > 400 ? Algorithm::tabu : Algorithm::memetic;
}

Params default_params(Algorithm algorithm, const Features& features, const DeviceTraits& device) {
  const auto times_n = [&](double factor, int least) {
    return std::max(least, static_cast<int>(std::lround(factor * features.size)));
  };
  const bool uniform = is_uniform(features);
  Params params;
  params.algorithm = algorithm;
  params.phase = times_n(uniform ? 15 : 2, 8);
  params.tenure_min = times_n(uniform ? 0.05 : 0.2, 2);
  params.tenure_max = uniform ? times_n(0.25, 10) : times_n(0.7, 5);
  switch (algorithm) {
    case Algorithm::ga:
      params.population = 128;
      break;
    case Algorithm::tabu:
      params.kick_min = times_n(uniform ? 0.15 : 0.25, 2);
      params.kick_max = times_n(uniform ? 0.35 : 0.6, 4);
      params.patience = uniform ? 200 : 30;
      break;
    case Algorithm::memetic:
      // A member on each multiprocessor, or each cluster, makes whole subpopulations fill a GPU
      // exactly.
      params.population =
          device.is_gpu() ? std::max(16, searches_at_once(features.size, device)) : 16;
      params.epoch = 16;
      params.diversity = 0.4;
      break;
    case Algorithm::tempering:
      params.population = 16;
      params.phase = 16;
      params.hot = 0.25;
      params.cold = 0.03;
      break;
    case Algorithm::portfolio:
      break;
  }
  return params;
}

std::int64_t default_iterations(const Params& params, const Model& model, std::int64_t searches,
                                bool on_gpu) {
  const double size = std::max(model.size(), 2);
  const double work = size * size * model.terms * (model.narrow ? 1 : 2);
  const double alone = std::min(32 * size * size * size, 4e9 / work);
  // More searches give both a better answer and a sooner one. Each search still gets several whole
  // phases, unless one core would take too long to run those for all its members.
  const double shared = alone / params.population / std::sqrt(std::max<double>(1, searches));
  const double phases = params.algorithm == Algorithm::ga ? 16 : 16.0 * params.phase;
  const double least = std::min(phases, alone / (on_gpu ? 1 : params.population));
  return std::llround(std::max({1.0, shared, least}));
}

std::int64_t default_batch_iterations(int n, bool on_gpu) {
  const double size = std::max(n, 2);
  // A core aims at a good answer soon, and a GPU's searches together at the best one.
  const double wanted = (on_gpu ? 10 : 4.5) * size * size;
  return std::llround(std::max(8 * size, std::min(wanted, 4e8 / (size * size))));
}

Params batch_params(const Features& features) {
  constexpr int kSmallSize = 24;
  Params params = default_params(Algorithm::tabu, features, {});
  if (!is_uniform(features) || features.size > kSmallSize) return params;
  // On small uniform problems, short phases from random starts find the optimum in two thirds of
  // the iterations.
  params.phase = std::max(8, 3 * features.size);
  params.tenure_min = std::max(2, features.size / 5);
  params.tenure_max = std::max(5, features.size / 2);
  params.patience = 1;
  return params;
}

}  // namespace qapx::qap
