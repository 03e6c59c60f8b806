// How an instance's entries become integers: as they are, as exact decimals, or rounded.
#pragma once

#include <cmath>

#include "qapx/core/qap/model/instance.hpp"
#include "qapx/core/qap/problem.hpp"

namespace qapx::qap {

/// Maps the entries of one matrix to integers. It multiplies, divides and multiplies again in
/// separate steps, so that each is exact.
struct Factor {
  long double multiplier = 1;
  Cost divisor = 1;  ///< Divides every multiplied entry.
  Cost boost = 1;

  [[nodiscard]] Cost operator()(long double entry) const {
    const Cost whole = std::llrint(entry * multiplier);
    return (divisor == 1 ? whole : whole / divisor) * boost;
  }
  [[nodiscard]] bool is_one() const { return multiplier == 1 && divisor == 1 && boost == 1; }
  [[nodiscard]] long double value() const { return multiplier / divisor * boost; }
};

/// objective = cost * numerator / denominator, to within `error`.
struct Scaling {
  enum class Kind { whole, decimal, rounded };

  Kind kind = Kind::whole;
  Factor flow;
  Factor distance;
  Factor linear;
  long double numerator = 1;
  long double denominator = 1;
  double error = 0;     ///< A bound that holds for every assignment.
  bool coarse = false;  ///< Rounding changes over 1% of some matrix's entries by over 1%.
};

/// Whole numbers are never scaled, even where they overflow. Otherwise the scaled costs stay within
/// kMaxCost / `headroom`.
Scaling choose_scaling(const Instance& instance, int headroom);

}  // namespace qapx::qap
