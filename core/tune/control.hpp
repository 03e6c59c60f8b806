// Choosing a setting for a situation. Suda's six ways (section 2) are compositions of a cost model,
// which is absent (C0), given (C1) or fitted to trials (C2), and a control function, which is the
// model's minimum (P0), given (P1), or picked from a family (P2).
#pragma once

#include <array>
#include <optional>

#include "qapx/core/tune/trial.hpp"

namespace qapx::tune {

/// The estimated cost of each setting; infinite for one that must not be picked.
using CostModel = std::function<std::vector<double>(std::span<const Setting>)>;

/// The setting for a situation, if there is an allowed one.
using Control = std::function<std::optional<Setting>(const Situation&)>;

enum class Adaptation { c0p1, c0p2, c1p0, c1p2, c2p0, c2p2 };
inline constexpr std::array<std::string_view, 6> kAdaptationNames{"c0p1", "c0p2", "c1p0",
                                                                  "c1p2", "c2p0", "c2p2"};

/// Control functions that differ in their coefficients.
struct Family {
  Space coefficients;             ///< Only its parameters are set.
  std::vector<Expression> rules;  ///< One for each parameter, of the coefficients and the features.

  /// Each rule's result goes to the nearest value of its parameter. The arguments outlive it.
  [[nodiscard]] Control member(const Space& space, const Setting& values) const;
};

/// What is to be tuned, and what its author knows beforehand.
struct Task {
  Space space;
  Family family = {};
  std::optional<Expression> model = {};  ///< A formula in the values of a Setting.
  Adaptation adaptation = Adaptation::c2p0;

  /// The space in which trials are made.
  [[nodiscard]] const Space& searched() const {
    return adaptation == Adaptation::c0p2 ? family.coefficients : space;
  }
};

/// The cost model that a formula gives (C1). `formula` must outlive it.
CostModel given_model(const Expression& formula);

/// The control function that picks the model's minimum (P0). `space` must outlive it.
Control cheapest(const Space& space, CostModel model);

/// P2 on a model: the coefficients with the least estimated cost over all situations.
std::optional<Setting> best_member(const Space& space, const Family& family,
                                   const CostModel& model);

/// P2 without a model: a trial of coefficients runs their control function in every situation, and
/// costs the mean. `task` outlives the result.
Measure measure_members(const Task& task, Measure measure);

}  // namespace qapx::tune
