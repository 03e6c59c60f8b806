// The parametric distributions of a run's length, behind one type so that Boost.Math is compiled
// once.
#pragma once

namespace qapx::stats {

enum class Family { normal, exponential, gamma, weibull, lognormal };

/// The distribution of shift + scale * X, where X is the family's standard variable. A lognormal's
/// shape is the deviation of log X; the normal and the exponential have no shape.
struct Distribution {
  Family family = Family::exponential;
  double shift = 0;
  double scale = 1;
  double shape = 1;

  [[nodiscard]] bool has_shape() const {
    return family != Family::normal && family != Family::exponential;
  }

  [[nodiscard]] double log_density(double time) const;

  /// The chance that a run lasts beyond `time`.
  [[nodiscard]] double survival(double time) const;

  /// The time at which the survival is exp(-hazard). Unlike a probability, a hazard keeps its
  /// precision in both tails.
  [[nodiscard]] double time_at_hazard(double hazard) const;

  /// M(k), the integral of survival(t)^k over t > 0: the mean of the fastest of k runs.
  [[nodiscard]] double mean_of_fastest(double copies) const;
};

}  // namespace qapx::stats

#include "qapx/core/compat/distribution.hpp"
