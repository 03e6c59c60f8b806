// Graduated assignment (Gold and Rangarajan, 1996): a soft matching follows the gradient while its
// temperature falls, until it is nearly a permutation.
#include <algorithm>
#include <numeric>

#include "qapx/core/qap/sparse/detail/soft_matrix.hpp"
#include "qapx/core/qap/sparse/detail/starts.hpp"

namespace qapx::qap::detail {
namespace {

constexpr double kIterations = 50;
constexpr int kRoundingRounds = 12;

/// The largest magnitude of an eigenvalue, for vectors whose entries sum to 0.
double leading_eigenvalue(const Rows& graph, Random& random, Meter& meter) {
  constexpr int kSteps = 16;
  const int n = graph.size();
  std::vector<double> x(n);
  std::vector<double> y(n);
  for (double& entry : x) entry = random.unit();
  double norm = 0;
  for (int step = 0; step < kSteps && meter.spend(2.0 * graph.to.size()); ++step) {
    const double mean = std::reduce(x.begin(), x.end()) / n;
    for (double& entry : x) entry -= mean;
    norm = std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
    if (norm == 0) break;
    for (int i = 0; i < n; ++i) {
      y[i] = 0;
      for (const auto arc : graph.arcs(i)) y[i] += graph.strength(arc) * x[graph.to[arc]] / norm;
    }
    std::swap(x, y);
  }
  return norm;
}

/// The geometric mean of the weights, which a few heavy edges hardly affect.
double usual_weight(const Rows& graph) {
  double sum = 0;
  double count = 0;
  for (const float weight : graph.out) {
    if (weight == 0) continue;
    sum += std::log(std::abs(weight));
    ++count;
  }
  return count > 0 ? std::exp(sum / count) : 1;
}

/// All facilities bid for their largest shares at once, and the losers bid again.
Partial round_shares(const SoftMatrix& matrix, int size, Meter& meter) {
  Partial partial(size, kNobody);
  std::vector<float> vacant(size, 1);
  std::vector<int> bidders(size);
  std::iota(bidders.begin(), bidders.end(), 0);
  for (int round = 0; round < kRoundingRounds && !bidders.empty(); ++round) {
    const std::vector<SoftMatrix::Choice> bids = matrix.choices(vacant);
    std::ranges::stable_sort(bidders, std::greater(), [&](int i) { return bids[i].share; });
    std::erase_if(bidders, [&](int i) {
      const int location = bids[i].location;
      if (location != kNobody && std::exchange(vacant[location], 0) == 0) return false;
      partial[i] = location;
      return true;
    });
    if (meter.over()) break;
  }
  return partial;
}

}  // namespace

double SoftMatrix::operations(const DeviceTraits& device, const SparseProblem& problem) {
  // In this work, a multiprocessor is as fast as this many cores.
  constexpr double kCoresPerUnit = 1.5;
  const double n = problem.size();
  const auto arcs = static_cast<double>(problem.flows.to.size() + problem.links.to.size());
  const double cores = device.units * (device.is_gpu() ? kCoresPerUnit : 1);
  return n * (0.15 * arcs + 6 * n) / cores + (device.is_gpu() ? 2e5 : 0);
}

std::optional<Partial> softassign(const Trial& trial, const Device& device,
                                  const SparseView& view) {
  const auto& [problem, effort, random, meter] = trial;
  const double scale = std::abs(problem.factor);
  const double terms = problem.flows.in.empty() ? 1 : 2;
  // `warm` and `cold` are inverse temperatures. At `warm` the uniform matching becomes unstable,
  // and at `cold` a single edge decides a vertex's match.
  const double cold_at = 10 / (scale * usual_weight(problem.flows) * usual_weight(problem.links));
  const double gain = scale * terms * leading_eigenvalue(problem.flows, random, meter) *
                      leading_eigenvalue(problem.links, random, meter);
  if (meter.over()) return std::nullopt;
  const double variation = effort > 1 ? std::exp2(2 * random.unit() - 1) : 1;
  const double warm = variation * (gain > 0 ? 0.8 * problem.size() / gain : cold_at / 32);
  const double cold = std::max(8 * warm, cold_at);

  SoftMatrix matrix(device, problem, view, effort > 1 ? 0.5F : 0.02F, random.bits());
  const Schedule schedule(meter, kIterations * std::sqrt(effort), 0.9);
  for (int done = 0; schedule.progress(done) < 1; ++done) {
    const double progress = schedule.progress(done);
    matrix.iterate(static_cast<float>(warm * std::pow(cold / warm, progress)), 0.5F, meter);
  }
  return round_shares(matrix, problem.size(), meter);
}

}  // namespace qapx::qap::detail
