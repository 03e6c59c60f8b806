#include "qapx/core/stats/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <boost/math/constants/constants.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>

namespace qapx::stats {
namespace {

namespace math = boost::math;
namespace policies = math::policies;
using std::numbers::ln2;
using std::numbers::sqrt2;

// An optimiser tries absurd parameters, and needs an infinity or a NaN there, not an exception.
constexpr policies::policy<
    policies::promote_double<false>, policies::domain_error<policies::ignore_error>,
    policies::pole_error<policies::ignore_error>, policies::overflow_error<policies::ignore_error>,
    policies::rounding_error<policies::ignore_error>,
    policies::evaluation_error<policies::ignore_error>>
    kQuiet;

double normal_log_density(double z) { return -z * z / 2 - math::double_constants::log_root_two_pi; }

double normal_survival(double z) { return math::erfc(z / sqrt2, kQuiet) / 2; }

double normal_at_hazard(double hazard) {
  return hazard < ln2 ? -sqrt2 * math::erfc_inv(-2 * std::expm1(-hazard), kQuiet)
                      : sqrt2 * math::erfc_inv(2 * std::exp(-hazard), kQuiet);
}

double standard_log_density(Family family, double shape, double x) {
  if (family == Family::normal) return normal_log_density(x);
  if (family == Family::exponential && x >= 0) return -x;
  if (x <= 0) return -std::numeric_limits<double>::infinity();
  const double log_x = std::log(x);
  if (family == Family::gamma) return (shape - 1) * log_x - x - math::lgamma(shape, kQuiet);
  if (family == Family::weibull) return std::log(shape) + (shape - 1) * log_x - std::pow(x, shape);
  return normal_log_density(log_x / shape) - std::log(shape) - log_x;
}

double standard_at_hazard(Family family, double shape, double hazard) {
  if (family == Family::normal) return normal_at_hazard(hazard);
  if (family == Family::exponential) return hazard;
  if (family == Family::weibull) return std::pow(hazard, 1 / shape);
  if (family == Family::lognormal) return std::exp(shape * normal_at_hazard(hazard));
  return hazard < ln2 ? math::gamma_p_inv(shape, -std::expm1(-hazard), kQuiet)
                      : math::gamma_q_inv(shape, std::exp(-hazard), kQuiet);
}

}  // namespace

double Distribution::log_density(double time) const {
  return standard_log_density(family, shape, (time - shift) / scale) - std::log(scale);
}

double Distribution::survival(double time) const {
  const double x = (time - shift) / scale;
  if (family == Family::normal) return normal_survival(x);
  if (x <= 0) return 1;
  if (family == Family::exponential) return std::exp(-x);
  if (family == Family::weibull) return std::exp(-std::pow(x, shape));
  if (family == Family::lognormal) return normal_survival(std::log(x) / shape);
  return math::gamma_q(shape, x, kQuiet);
}

double Distribution::time_at_hazard(double hazard) const {
  return shift + scale * standard_at_hazard(family, shape, hazard);
}

double Distribution::mean_of_fastest(double copies) const {
  // The fastest run ends at hazard s / copies, with s standard exponential. Over log s the
  // integrand is smooth and dies at both ends, so the trapezoid rule converges geometrically, and
  // the same nodes suit every scale and every number of copies.
  constexpr double kStep = 0.125;
  constexpr int kFirstNode = -200;
  constexpr int kLastNode = 36;
  constexpr double kLargestHazard = 700;  // exp(-hazard) must not underflow.
  double sum = 0;
  for (int node = kFirstNode; node <= kLastNode; ++node) {
    const double s = std::exp(node * kStep);
    sum += s * std::exp(-s) * std::max(0.0, time_at_hazard(std::min(s / copies, kLargestHazard)));
  }
  return sum * kStep;
}

}  // namespace qapx::stats
