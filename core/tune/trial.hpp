// One measurement, and the history of all measurements on one kind of machine.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

#include "qapx/core/tune/space.hpp"

namespace qapx::tune {

inline constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// Why a setting is run: to learn, to measure a winner afresh, or for its real result.
enum class Phase { search, confirm, use };
inline constexpr std::array<std::string_view, 3> kPhaseNames{"search", "confirm", "use"};

/// `aborted` means that the cost exceeds the limit. The statuses after it rule the setting out,
/// except `interrupted`, which tells nothing and is never recorded.
enum class Status {
  ok,
  aborted,
  timed_out,
  crashed,
  build_failed,
  no_cost,
  wrong_output,
  interrupted
};
inline constexpr std::array<std::string_view, 7> kStatusNames{
    "ok", "aborted", "timed_out", "crashed", "build_failed", "no_cost", "wrong_output"};

struct Request {
  Setting setting;
  Phase phase = Phase::search;
  double limit = kUnlimited;  ///< The cost at which the trial may be aborted.
  std::uint64_t key = 0;      ///< For whatever is random in the trial.
  std::function<bool()> cancelled = [] { return false; };
};

struct Measurement {
  Status status = Status::ok;
  double cost = 0;     ///< If aborted, a lower bound.
  double seconds = 0;  ///< Of the run.
  double setup = 0;    ///< Seconds before it, such as a build.
  std::string message = {};
  std::string unit = {};     ///< Of the cost, if the program printed one.
  std::string printed = {};  ///< The numeral from which the cost was read, if any.

  [[nodiscard]] bool failed() const { return status > Status::aborted; }
};

using Measure = std::function<Measurement(const Request&)>;

struct Trial {
  Setting setting;
  Phase phase = Phase::search;
  Measurement result;
  int rank = 0;
};

/// What is known of one setting.
struct Tally {
  std::vector<double> costs;  ///< Not those of confirmations, which must not sway the choice.
  std::vector<double> confirmed;
  double bound = 0;  ///< The greatest cost at which a trial was aborted.
  bool failed = false;
  std::size_t latest = 0;  ///< The history's `informative` after its last trial.

  [[nodiscard]] bool usable() const { return !failed && !costs.empty(); }
  [[nodiscard]] bool informs() const { return failed || bound > 0 || !costs.empty(); }
};

struct History {
  std::vector<Trial> trials;
  std::map<Setting, Tally> tallies;
  std::array<std::int64_t, kPhaseNames.size()> counts{};
  std::size_t informative = 0;  ///< The trials that are no confirmations.
  double search_seconds = 0;    ///< With set-ups.

  [[nodiscard]] std::int64_t count(Phase phase) const { return counts[static_cast<int>(phase)]; }

  void add(const Trial& trial) {
    const Measurement& result = trial.result;
    Tally& tally = tallies[trial.setting];
    if (trial.phase != Phase::confirm) tally.latest = ++informative;
    if (result.failed()) {
      tally.failed = true;
    } else if (result.status == Status::aborted && tally.costs.empty()) {
      tally.bound = std::fmax(tally.bound, result.cost);
    } else {
      (trial.phase == Phase::confirm ? tally.confirmed : tally.costs).push_back(result.cost);
    }
    ++counts[static_cast<int>(trial.phase)];
    if (trial.phase == Phase::search) search_seconds += result.setup + result.seconds;
    trials.push_back(trial);
  }
};

inline double mean_of(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return sum / static_cast<double>(values.size());
}

/// A standard normal number, by the method of Box and Muller.
inline double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log1p(-random.unit()));
  return radius * std::cos(2 * std::numbers::pi * random.unit());
}

}  // namespace qapx::tune
