// Ends qapx sst soon after SIGINT or SIGTERM, even where one score takes many seconds.
//
// A kernel cannot be interrupted, and shorter launches would not fill a GPU. So the rows that are
// still being scored after a moment are given up, and the job ends with those before them.
#pragma once

#include <shared_mutex>
#include <thread>

#include "qapx/app/sst/outcome.hpp"

namespace qapx::app::detail {

class Cutoff {
 public:
  explicit Cutoff(const Invocation& call);

  /// Hold it while the outcome changes. It is never granted once the job is being ended.
  [[nodiscard]] std::shared_lock<std::shared_timed_mutex> writing() {
    return std::shared_lock(mutex_);
  }

  /// Names what to save if the job is cut off. Call it while holding `writing`. Both arguments must
  /// outlive this object.
  void save_with(Feed& feed, SstOutcome& outcome) {
    feed_ = &feed;
    outcome_ = &outcome;
  }

 private:
  [[noreturn]] void end_process(const Invocation& call);
  Exit save(const Invocation& call);

  std::shared_timed_mutex mutex_;
  Feed* feed_ = nullptr;
  SstOutcome* outcome_ = nullptr;
  std::jthread watchdog_;  ///< Once `save` has begun, joining it blocks until the process exits.
};

}  // namespace qapx::app::detail
