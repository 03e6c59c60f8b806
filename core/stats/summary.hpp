// What one sample says by itself, and whether two samples differ.
#pragma once

#include <array>
#include <cstdint>

#include "qapx/core/stats/bootstrap.hpp"
#include "qapx/core/stats/sample.hpp"

namespace qapx::stats {

inline constexpr std::array kQuantileLevels{0.05, 0.25, 0.5, 0.75, 0.95};

/// All figures come from the Kaplan-Meier curve, and are the ordinary ones if no run was cut off.
struct Summary {
  std::int64_t count = 0;
  std::int64_t finished = 0;
  Estimate success_rate;  ///< With Wilson's interval, which stays honest at 0 and 1.
  Estimate mean;
  Estimate sd;
  bool extrapolated = false;   ///< `mean` and `sd` lean on the tail beyond the longest run.
  double restricted_mean = 0;  ///< A lower bound of the mean that assumes no tail.
  std::array<Estimate, kQuantileLevels.size()> quantiles;
  /// Of the finished runs alone, which the paper's Table 1 reports. Not numbers if there are none.
  double finished_mean = 0;
  double finished_min = 0;
  double finished_max = 0;

  [[nodiscard]] const Estimate& median() const { return quantiles[kQuantileLevels.size() / 2]; }
};

Summary summarise(const Sample& sample, const Resampling& resampling);

struct Comparison {
  double z = 0;  ///< The log-rank statistic; positive if the first sample finishes sooner.
  /// Two-sided, for the hypothesis that both have one distribution. Not a number if no run
  /// finished.
  double p_value = 1;
  Estimate mean_ratio;        ///< The first sample's mean over the second's.
  bool extrapolated = false;  ///< One of the means leans on its tail.
};

/// The log-rank test (Mantel, 1966), which allows the samples to be censored differently.
Comparison compare(const Sample& first, const Sample& second, const Resampling& resampling);

}  // namespace qapx::stats
