// The searches of one device. A driver alternates `launch` and `wait`, and may do anything else
// between a `wait` and the next `launch`.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "qapx/core/qap/search/method.hpp"
#include "qapx/core/stopwatch.hpp"

namespace qapx::qap {

/// What happens to the other searches after a hit, which is when one reaches the target.
enum class Race {
  first,     ///< All stop at once.
  earliest,  ///< All go on to the hit's iteration, so the winner does not depend on timing.
  none,      ///< Each runs to its own hit.
};

/// One run. Costs here are the problem's.
struct Goal {
  std::uint64_t seed = 0;
  Cost target = kNoTarget;
  std::int64_t iterations = kForever;
  Race race = Race::first;
  Permutation start;  ///< Empty for none.
};

/// The best of one search so far, and its effort.
struct Finding {
  std::int64_t search = 0;
  Cost cost = kNoCost;
  std::int64_t found_at = 0;  ///< The iteration at which `cost` was found.
  int member = 0;
  std::int64_t iterations = 0;
  std::int64_t evaluations = 0;
  std::int64_t restarts = 0;

  /// The order that picks the winner: hits by their iteration, the rest by their cost.
  [[nodiscard]] bool beats(const Finding& other, Cost target) const;
};

/// All that searches need to resume. The state of several pools is the concatenation of theirs.
struct SearchState {
  std::vector<Walker> walkers;
  std::vector<Gene> genes;
};

Footprint footprint(const MethodRequest& request);

class Pool {
 public:
  /// Holds the searches numbered from `first`, of which there is at least one. The model has two
  /// useful swaps or more, and outlives the pool.
  Pool(const Device& device, const Model& model, const Params& params, std::int64_t first,
       int count, TeamChoice teams = {});

  [[nodiscard]] std::int64_t first() const { return slice_.first_search; }
  [[nodiscard]] int count() const { return walker_count_ / slice_.members; }
  [[nodiscard]] const Footprint& footprint() const { return footprint_; }

  /// Begins a run afresh.
  void start(const Goal& goal);

  /// After `start`, continues from this pool's part of a saved state.
  void restore(std::span<const Walker> walkers, std::span<const Gene> genes);
  [[nodiscard]] SearchState save() const;

  /// Queues about a millisecond of work on a GPU; a CPU does about a fifth of that before
  /// returning.
  void launch();
  /// Makes launches `factor` times as long, which changes no search's course.
  void stretch_launches(double factor) { stretch_ = factor; }
  [[nodiscard]] bool busy() const { return device_.busy(); }
  void wait();

  /// Whether every search has reached the horizon.
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] Cost best_cost() const;

  /// The iteration at which searches stop. It is lowered by a hit, or by `limit`.
  [[nodiscard]] std::int64_t horizon() const { return status_->horizon; }
  void limit(std::int64_t horizon);
  /// Lets searches that have finished without a hit go on to a later horizon.
  void extend(std::int64_t horizon);

  /// Returns a finding for each search.
  [[nodiscard]] std::vector<Finding> findings() const;
  [[nodiscard]] Permutation permutation(const Finding& finding) const;

  /// Makes a permutation the last member of the first memetic subpopulation.
  void immigrate(const Permutation& permutation, Cost cost);

 private:
  void pace(double seconds);
  void write_status() const;

  Device device_;
  const Model& model_;
  Footprint footprint_;
  int walker_count_;
  std::unique_ptr<Method> method_;
  Buffer<Walker> walkers_;
  Buffer<Gene> genes_;
  Buffer<Gene> start_;
  Buffer<std::int64_t> own_horizons_;
  Buffer<Status> device_status_;
  std::shared_ptr<Status> status_;  ///< The host's copy, in pinned memory.
  Status at_round_start_{};         ///< A round gives every walker one slice.
  Slice slice_{};
  bool regroup_due_ = false;
  bool finished_ = false;
  double stretch_ = 1;
  Stopwatch since_launch_;
  std::int64_t busy_at_launch_ = 0;
};

}  // namespace qapx::qap
