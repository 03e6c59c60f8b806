#include "qapx/core/sst/windows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "qapx/core/tune/gaussian_process.hpp"

namespace qapx::sst {
namespace {

/// The greatest window, to within a tenth, that meets `budget` while it runs alone; 0 if there is
/// none.
int largest_alone(const WindowQuestion& question, double budget,
                  const std::function<double(int)>& seconds) {
  int good = 0;
  int bad = question.least;
  for (; seconds(bad) <= budget; bad = std::min(2 * bad, question.most)) {
    good = bad;
    if (good == question.most) return good;
  }
  while (good > 0 && bad > good + std::max(1, good / 10)) {
    const int middle = (good + bad) / 2;
    (seconds(middle) <= budget ? good : bad) = middle;
  }
  return good;
}

int find_crossover(const WindowQuestion& question, int most) {
  for (int window = question.least; window <= most; window += window / 2) {
    if (question.trial({0, window}).lengthy < question.trial({window, 0}).brief) return window;
  }
  return 0;
}

/// Models the time of one of the two windows. The regression holds only locally, since time grows
/// with a window's square and jumps with the size of a transform. The tuner's Gaussian process
/// models its residuals.
class TimeModel {
 public:
  TimeModel(std::span<const Timing> timings, Both<int> top)
      : top_(top), line_(Interaction::fit(timings)), misses_(fit_misses(timings)) {}

  [[nodiscard]] const Interaction& line() const { return line_; }

  /// The factor by which the time may exceed the regression's, at the 99% level.
  [[nodiscard]] double margin(Both<int> windows) const {
    const std::vector<tune::Point> points{locate(windows)};
    const tune::Belief belief = misses_.predict(points).front();
    return std::exp(belief.mean + 2.33 * std::sqrt(belief.variance));
  }

 private:
  [[nodiscard]] tune::Point locate(Both<int> windows) const {
    return {0, {1.0 * windows.brief / top_.brief, 1.0 * windows.lengthy / top_.lengthy}};
  }

  [[nodiscard]] tune::GaussianProcess fit_misses(std::span<const Timing> timings) const {
    constexpr double kNoise = 0.03 * 0.03;
    std::vector<tune::Observation> observations;
    for (const auto& [windows, seconds] : timings) {
      const double fitted = std::max(line_.at(windows.brief, windows.lengthy), seconds / 10);
      observations.push_back({locate(windows), std::log(seconds / fitted), kNoise});
    }
    return {observations, observations.size(), std::vector{4.0, 4.0}};
  }

  Both<int> top_;
  Interaction line_;
  tune::GaussianProcess misses_;
};

/// For each long window, the short one is the greatest that both limits allow. Of these pairs, the
/// one with the greatest product wins.
std::optional<Both<int>> best_pair(const Both<TimeModel>& models, Both<double> budgets,
                                   Both<int> low, Both<int> top) {
  std::optional<Both<int>> best;
  for (int wg = top.lengthy; wg >= low.lengthy; wg -= 1 + wg / 50) {
    int wc = std::min(top.brief, wg);
    for (int before = 0; wc != before && wc >= low.brief;) {
      before = wc;
      const auto allowed = [&](const TimeModel& model, double budget) {
        return std::max(0.0, model.line().invert(budget / model.margin({wc, wg}), wg, wc));
      };
      wc = static_cast<int>(
          std::min(allowed(models.lengthy, budgets.lengthy), allowed(models.brief, budgets.brief)));
    }
    if (wc >= low.brief && (!best || wc * wg > best->brief * best->lengthy)) best = {wc, wg};
  }
  return best;
}

/// Times a grid of 3 x 3 pairs of windows, from `low` to `top`.
Both<std::vector<Timing>> measure_grid(const WindowQuestion& question, Both<int> low,
                                       Both<int> top) {
  Both<std::vector<Timing>> timings;
  for (const int wg : {low.lengthy, (low.lengthy + top.lengthy) / 2, top.lengthy}) {
    for (const int wc : {low.brief, (low.brief + top.brief) / 2, top.brief}) {
      const Both<double> seconds = question.trial({wc, wg});
      timings.brief.push_back({{wc, wg}, seconds.brief});
      timings.lengthy.push_back({{wc, wg}, seconds.lengthy});
    }
  }
  return timings;
}

}  // namespace

Interaction Interaction::fit(std::span<const Timing> timings) {
  // The windows are scaled by the last pair, and a small ridge term is added, so that the normal
  // equations are well conditioned.
  const double wc = timings.back().windows.brief;
  const double wg = timings.back().windows.lengthy;
  std::array<std::array<double, 5>, 4> normal{};  // The last column is the right side.
  for (const auto& [windows, seconds] : timings) {
    const double c = windows.brief / wc;
    const double g = windows.lengthy / wg;
    const std::array row{1 / seconds, c / seconds, g / seconds, c * g / seconds, 1.0};
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j < 5; ++j) normal[i][j] += row[i] * row[j] * (i == j ? 1 + 1e-12 : 1);
    }
  }
  for (int pivot = 0; pivot < 4; ++pivot) {
    for (int i = 0; i < 4; ++i) {
      const double factor = i == pivot ? 0 : normal[i][pivot] / normal[pivot][pivot];
      for (int j = 0; j < 5; ++j) normal[i][j] -= factor * normal[pivot][j];
    }
  }
  const auto a = [&](int i) { return normal[i][4] / normal[i][i]; };
  return {a(0), a(1) / wc, a(2) / wg, a(3) / (wc * wg)};
}

double Interaction::invert(double seconds, double wg, double most) const {
  if (at(most, wg) <= seconds) return most;
  const double slope = a1 + a3 * wg;
  return slope > 0 ? (seconds - a0 - a2 * wg) / slope : 0;
}

WindowPlan plan_windows(const WindowQuestion& question) {
  const bool paired = question.budgets.brief > 0;
  WindowPlan plan{{paired ? question.least : 0, question.least}};
  Both<int> top;
  top.lengthy = largest_alone(question, question.budgets.lengthy, [&](int window) {
    return question.trial({0, window}).lengthy;
  });
  if (top.lengthy == 0) return plan;
  if (!paired) return {top, true};
  top.brief = largest_alone(question, question.budgets.brief, [&](int window) {
    return question.trial({window, 0}).brief;
  });
  if (top.brief == 0) return plan;
  if (question.seeks_crossover) plan.crossover = find_crossover(question, top.lengthy);

  // Interference only lowers the windows, so the grids go down from those that are best alone.
  while (true) {
    top.brief = std::min(top.brief, top.lengthy);
    Both<int> low{std::max(question.least, top.brief / 2),
                  std::max(question.least, top.lengthy / 2)};
    if (plan.crossover < top.lengthy) low.lengthy = std::max(low.lengthy, plan.crossover);
    const Both<std::vector<Timing>> timings = measure_grid(question, low, top);
    const Both<TimeModel> models{{timings.brief, top}, {timings.lengthy, top}};
    plan.models = {models.brief.line(), models.lengthy.line()};
    if (const auto best = best_pair(models, question.budgets, low, top)) {
      plan.windows = *best;
      plan.feasible = true;
      return plan;
    }
    if (low.brief == question.least && low.lengthy == question.least) return plan;
    const bool brief_is_tighter = timings.brief.front().seconds / question.budgets.brief >
                                  timings.lengthy.front().seconds / question.budgets.lengthy;
    if (low.brief > question.least && (brief_is_tighter || low.lengthy == question.least)) {
      top.brief = low.brief;
    } else {
      top.lengthy = low.lengthy;
    }
  }
}

void Governor::observe(double latency) {
  constexpr int kPatience = 100;
  usual_ += (std::min(latency, limit_) - usual_) / 16;
  // Where batches are usually quick, a late one was held up by something that no window cures.
  if (latency <= 0.8 * limit_ || usual_ < 0.25 * limit_) {
    if (++since_late_ >= kPatience) last_late_ = 0;
    calm_ = usual_ < 0.5 * limit_ ? calm_ + 1 : 0;
    if (calm_ == kPatience) {
      window_ = std::min(planned_, window_ + 1 + window_ / 10);
      calm_ = 0;
    }
    return;
  }
  // One late batch may be an accident, and a falling latency is a backlog that drains.
  if (last_late_ > 0 && latency > 0.9 * last_late_) {
    overwhelmed_ = overwhelmed_ || (window_ == least_ && latency > limit_);
    window_ = std::max(least_, window_ * 4 / 5);
  }
  last_late_ = latency;
  since_late_ = calm_ = 0;
}

}  // namespace qapx::sst
