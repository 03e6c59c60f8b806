#include "qapx/core/qap/exact/detail/root_bound.hpp"

#include <fmt/format.h>

#include "qapx/core/qap/exact/detail/projection_bound.hpp"
#include "qapx/core/qap/model/lower_bound.hpp"
#include "qapx/core/stopwatch.hpp"

namespace qapx::qap::detail {
namespace {

/// The certified bound with the least allowance that works, to within a factor of two. The search
/// starts from `allowance`, and leaves its last value there.
double tightest(DnnSolver& solver, Relaxation& relaxation, double& allowance) {
  constexpr int kMostTries = 12;
  const auto attempt = [&] {
    return solver.certify(std::array{&relaxation}, std::array{allowance})[0];
  };
  const double floor = 1e-7 * relaxation.node.penalty;
  allowance = std::max(floor, allowance / 2);
  double bound = attempt();
  for (int tries = 1;
       tries < kMostTries && !(bound > relaxation.estimate.value - 2 * allowance - floor);
       ++tries) {
    allowance *= tries < 3 ? 2 : 8;
    bound = attempt();
  }
  return bound;
}

}  // namespace

std::optional<Certificate> cheap_bound(const Root& root, double seconds, const GiveUp& give_up) {
  const Stopwatch watch;
  const Problem& problem = root.problem();
  const std::optional<Matrix<Cost>> costs = gilmore_lawler_costs(problem, give_up);
  if (!costs) return std::nullopt;
  Matching matching(*costs);
  for (int i = 0; i < root.size(); ++i) {
    if (give_up()) return std::nullopt;
    matching.add(i);
  }
  Certificate best{"gilmore-lawler", problem.constant, {}};
  for (int i = 0; i < root.size(); ++i) best.bound += (*costs)(i, matching.columns()[i]);
  best.bound = root.round_up(best.bound);
  best.prices.assign(matching.prices().begin(), matching.prices().end());
  if (root.size() < 3 || projection_seconds(root.size()) > seconds - watch.seconds()) return best;
  const AssignmentBound other = projection_bound(problem, give_up);
  const Cost bound = root.round_up(problem.constant, other.value);
  return bound > best.bound ? Certificate{"projection", bound, other.prices} : best;
}

std::optional<std::string> dnn_obstacle(const DeviceTraits& device, std::size_t memory, int size,
                                        double seconds) {
  constexpr int kFewestIterations = 30;  // With fewer it is no better than the cheap bounds.
  if (size > kMaxLiftedSize) return fmt::format("takes at most {} locations", kMaxLiftedSize);
  if (const std::size_t bytes = DnnSolver::bytes_each(size, Regions::kMost); bytes > memory) {
    return fmt::format("needs {:.3g} GB of memory, and has {:.3g} GB",
                       1e-9 * static_cast<double>(bytes), 1e-9 * static_cast<double>(memory));
  }
  const double needed = kFewestIterations * DnnSolver::iteration_seconds(device, size);
  if (needed > seconds)
    return fmt::format("needs a time limit of {:.0f} s or more", std::ceil(needed));
  return std::nullopt;
}

bool ascend(const Device& device, const Root& root, const Ascent& ascent, Certificate& best) {
  constexpr int kFirstWindow = 10;
  constexpr int kLongestWindow = 50;
  // After this many iterations, the matrix sign gets extra steps for accuracy.
  constexpr int kSettled = 300;
  constexpr double kStalled = 1e-7;
  if (!has_relaxation(root.problem())) return true;
  const Stopwatch watch;
  DnnSolver solver(device, root, 1, ascent.threads);
  Relaxation relaxation = solver.start(subproblem(root.problem(), {}), nullptr);
  const Cost constant = root.problem().constant;
  const auto first = static_cast<double>(best.bound - constant);
  std::map<int, double> highest{{0, -HUGE_VAL}};  // By iteration.
  double allowance = 1e-4 * relaxation.node.penalty;
  double seconds_each = 0;
  while (best.bound < ascent.enough) {
    const Stopwatch turn;
    const int age = relaxation.iterations;
    const double fitting = (ascent.seconds - watch.seconds()) / seconds_each;
    if (!(fitting >= 1)) return false;
    const auto window = static_cast<int>(
        std::min<double>(fitting, std::clamp(age / 20, kFirstWindow, kLongestWindow)));
    const int steps = ascent.sign_steps + (ascent.sign_steps > 0 && age >= kSettled ? 2 : 0);
    if (!solver.iterate(std::array{&relaxation}, window, steps, ascent.give_up)) return false;
    const double value = tightest(solver, relaxation, allowance);
    if (const Cost bound = root.round_up(constant, value); bound > best.bound) {
      best = {"dnn", bound, relaxation.estimate.prices};
      if (ascent.with_witness) best.dnn = solver.witness(relaxation);
    }
    if (ascent.progress) ascent.progress(relaxation.iterations, best.bound);
    const double top = highest[relaxation.iterations] = std::max(highest[age], value);
    const double gain = top - highest.lower_bound(relaxation.iterations / 2)->second;
    // It has converged if the last half of the iterations gave no visible gain.
    const double visible =
        std::max(kStalled * std::abs(top - first), 0.002 * static_cast<double>(root.step()));
    if (!std::isfinite(relaxation.estimate.value) || (age >= kSettled && !(gain > visible)))
      return true;
    seconds_each = turn.seconds() / window;
  }
  return false;
}

}  // namespace qapx::qap::detail
