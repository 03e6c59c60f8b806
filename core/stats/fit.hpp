// Parametric distributions fitted to censored run lengths.
#pragma once

#include <string_view>
#include <vector>

#include "qapx/core/stats/distribution.hpp"
#include "qapx/core/stats/sample.hpp"

namespace qapx::stats {

enum class Method { least_squares, likelihood };

struct Fit {
  std::string_view name;
  Method method = Method::likelihood;
  Distribution law;
  double log_likelihood = 0;
  double aic = 0;  ///< Akaike's criterion: the lowest marks the best distribution.
  double ks = 0;   ///< The largest distance between the distribution and the Kaplan-Meier curve.
  /// `ks` exceeds Kolmogorov's 5% bound. The distribution was fitted to the same runs, so the test
  /// is lenient: a rejection is firm, and a pass is weak evidence.
  bool rejected = false;
};

/// The gamma and the normal of Tsutsui and Fujimoto, by least squares on the distribution function;
/// then the shifted exponential, gamma, Weibull and lognormal, by maximum likelihood. Empty if the
/// finished runs have fewer than five distinct lengths.
std::vector<Fit> fit_distributions(const Sample& sample);

/// The distribution by which the paper predicts, and the distribution of lowest AIC. `fits` must
/// not be empty.
const Fit& paper_fit(const std::vector<Fit>& fits);
const Fit& best_fit(const std::vector<Fit>& fits);

}  // namespace qapx::stats

#include "qapx/core/compat/fit.hpp"
