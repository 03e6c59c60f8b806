// The tuning of one kind of machine: trials, a stop, and fresh measurements of the winners.
//
//   Search search(task, goal);
//   while (const auto request = search.next()) {
//     search.record({request->setting, request->phase, measure(*request)});
//   }
//   const Verdict verdict = search.verdict();
//
// A request follows from the seed and the recorded trials alone, so a search that is given its old
// trials goes on as if it had never stopped.
#pragma once

#include "qapx/core/tune/planner.hpp"
#include "qapx/core/tune/verdict.hpp"

namespace qapx::tune {

class Search {
 public:
  /// `task` must outlive the search. `situations` are those to choose for, if not the space's own.
  /// Throws InputError if the space is empty, or too large for the rule.
  Search(const Task& task, const Goal& goal, std::vector<Situation> situations = {});

  /// The next trial to measure. If there is none, ask again after a pending request is recorded; if
  /// none is pending, the search is over.
  std::optional<Request> next();

  /// Takes the result of a request, or a trial of an earlier job.
  void record(const Trial& trial);

  [[nodiscard]] const History& history() const { return history_; }

  /// It may be asked early: the reason is then "signal".
  [[nodiscard]] Verdict verdict() const;

  /// Whether every situation has a choice, and all the real runs were made.
  [[nodiscard]] bool is_complete(const Verdict& verdict) const {
    return verdict.choices.size() == wanted_.size() && real_runs_ == goal_.online;
  }

 private:
  /// A trial to make, or else the reason to stop.
  struct Step {
    std::optional<Setting> setting;
    std::string_view reason = {};
  };

  [[nodiscard]] bool is_new(const Setting& setting) const;
  [[nodiscard]] bool has_usable() const;
  [[nodiscard]] std::optional<Setting> new_default(const Situation& situation) const;
  [[nodiscard]] std::optional<Setting> spread_out(const Candidates& candidates, bool reduce,
                                                  Random& random) const;
  [[nodiscard]] std::optional<Setting> opening(Random& random) const;
  [[nodiscard]] std::optional<Step> target_step() const;
  [[nodiscard]] Step planned_step(Random& random) const;
  Step baseline_step(Random& random);
  Step search_step(Random& random);
  [[nodiscard]] Step online_step(Random& random) const;
  std::optional<Setting> confirmation();
  [[nodiscard]] double abort_limit(const Setting& setting) const;

  const Task& task_;
  const Space& space_;
  Goal goal_;
  std::vector<Situation> wanted_;
  std::vector<Candidates> candidates_;  ///< One for each situation in which runs are made.
  std::vector<Setting> queue_;          ///< What a baseline has yet to try, last first.
  History history_;
  std::vector<Setting> pending_;
  std::int64_t real_runs_ = 0;  ///< Real runs that were requested and have not failed.
  int failures_in_a_row_ = 0;
  std::string_view reason_;
  std::optional<Picks> picks_;
};

}  // namespace qapx::tune
