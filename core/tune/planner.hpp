// Which trial is worth most, and whether it is worth its cost.
#pragma once

#include <optional>

#include "qapx/core/tune/surrogate.hpp"

namespace qapx::tune {

/// What a search is for. The first of `uses`, `target` and `budget` that is set says how trials are
/// chosen; they are Suda's three formulations. Each that is set may end the search.
struct Goal {
  Rule rule = Rule::look_ahead;
  std::optional<double> uses;    ///< Least cost of the trials and of so many later runs together.
  std::optional<double> target;  ///< Least trial time until a run costs no more than this.
  std::optional<double> budget;  ///< Least cost of a run after so many seconds of trials.
  std::int64_t max_trials = 1000;
  /// Seconds in a unit of cost. If 0, the cost is no time, and a share saved is taken to be worth
  /// that share of the run's wall time.
  double seconds_per_cost = 1;
  double abort = 3;  ///< Trials may end at this multiple of the best cost; 0 for never.
  int confirmations = 5;
  std::int64_t online = 0;  ///< Real runs to make, in place of a search.
  double risk =
      kUnlimited;  ///< A real run avoids settings that may cost this multiple of the best.
  std::uint64_t seed = 0;
  /// Whether a higher cost is better. A Search then keeps its history and its target negated, and
  /// gives its verdict in the true values.
  bool maximize = false;
};

struct Proposal {
  Setting setting;
  double worth = 0;  ///< The expected share of a run's cost that the trial saves.
  double score = 0;  ///< What was maximised. Under `uses`, it is positive if the trial pays.
};

/// One decision, from one state of knowledge.
class Planner {
 public:
  /// The arguments must outlive this, and `history` holds a usable setting.
  Planner(const Space& space, const Goal& goal, const History& history,
          std::span<const Setting> pending);

  [[nodiscard]] const Surrogate& model() const { return model_; }

  /// The usable settings of a situation, from the one that is believed to be best.
  [[nodiscard]] std::vector<Candidates::Scored> ranking(const Situation& situation) const;

  /// The best trial for a situation that has `share` of the uses. It may be on the smaller problem.
  [[nodiscard]] std::optional<Proposal> trial(const Candidates& candidates, double share,
                                              Random& random) const;

  /// The best setting for a real run that `later` more will follow: what it may teach them is
  /// weighed against what it is expected to cost beyond the best.
  [[nodiscard]] std::optional<Setting> use(const Candidates& candidates, double later,
                                           Random& random) const;

 private:
  /// Seconds of a trial in one situation: setup + fixed + slope * cost.
  struct Price {
    double setup = 0;
    double fixed = 0;
    double slope = 0;

    [[nodiscard]] double of_run(double cost) const { return std::fmax(1e-9, fixed + slope * cost); }
  };
  using Ranking = std::vector<Candidates::Scored>;
  using Appraise = std::function<double(const Setting&, const Belief&)>;

  [[nodiscard]] Price price(const Situation& situation) const;
  [[nodiscard]] double variance_of(const Setting& setting, const Belief& belief) const;
  [[nodiscard]] double worth(const Setting& setting, const Belief& belief,
                             const Ranking& ranking) const;
  [[nodiscard]] std::optional<Candidates::Scored> maximise(const Candidates& candidates,
                                                           const Ranking& ranking,
                                                           const Appraise& appraise,
                                                           Random& random) const;

  const Space& space_;
  const Goal& goal_;
  const History& history_;
  std::span<const Setting> pending_;
  Surrogate model_;
};

}  // namespace qapx::tune
