// The constrained searches of one device.
#pragma once

#include <memory>
#include <vector>

#include "qapx/core/portable/device.hpp"
#include "qapx/core/qap/constrained/detail/problem.hpp"
#include "qapx/core/qap/constrained/detail/walker.hpp"

namespace qapx::qap::detail {

class ConstrainedPool {
 public:
  /// The number of searches that the device runs at once.
  static int resident(const DeviceTraits& device, const ConstrainedShape& shape);
  static std::size_t bytes_per_search(const ConstrainedShape& shape, int references);

  /// Holds the `count` searches numbered from `first`. The problem must outlive the pool, and may
  /// gain references between runs, up to `references` in all.
  ConstrainedPool(const Device& device, const ConstrainedProblem& problem, int references,
                  std::int64_t first, int count);

  /// Begins a run afresh. `start` may be empty.
  void start(const TabuPlan& plan, const Assignment& start);

  /// Does a few milliseconds of work. Returns whether any search has neither hit the target nor
  /// reached the horizon.
  bool advance(std::int64_t horizon);

  [[nodiscard]] std::int64_t first() const { return first_; }
  [[nodiscard]] const std::vector<ConstrainedWalker>& walkers() const { return seen_; }
  /// The best layout of `walkers()[index]`, which must have made an iteration.
  [[nodiscard]] Assignment best_layout(int index) const;

 private:
  Device device_;
  const ConstrainedProblem& problem_;
  int most_references_;
  std::int64_t first_;
  std::vector<Buffer<std::byte>> arrays_;
  ConstrainedTables tables_;
  Buffer<int> references_;
  Buffer<Differences> differences_;
  Buffer<int> start_;
  Buffer<ConstrainedWalker> walkers_;
  Buffer<int> best_;
  Buffer<std::byte> memory_;
  std::vector<ConstrainedWalker> seen_;  ///< The host's copy.
  TabuPlan plan_;
  double steps_ = 1;  ///< The steps that a search makes in one launch.
};

}  // namespace qapx::qap::detail
