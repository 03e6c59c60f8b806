// Threads that each drive a pool, as ranks would: none waits for another between launches.
#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "qapx/core/qap/search/pool.hpp"
#include "qapx/parallel/detail/fetch_min.hpp"

namespace qapx::parallel::detail {

/// No other thread may use the pools until this object is destroyed. The destructor waits for the
/// launches under way.
class PoolThreads {
 public:
  PoolThreads() = default;
  PoolThreads(const PoolThreads&) = delete;
  PoolThreads& operator=(const PoolThreads&) = delete;
  ~PoolThreads() { pausing_ = true; }

  /// Starts a thread for the pool, which must be on Device::one_core. Once it has finished,
  /// `seconds` gets `clock()`.
  template <class Clock>
  void drive(qap::Pool& pool, double& seconds, const Clock& clock) {
    ++running_;
    threads_.emplace_back([this, &pool, &seconds, clock] {
      do {
        pool.limit(horizon_);
        pool.launch();
        pool.wait();
        fetch_min(best_, pool.best_cost());
        limit(pool.horizon());
      } while (!pool.finished() && !pausing_);
      seconds = clock();
      --running_;
    });
  }

  void limit(std::int64_t horizon) { fetch_min(horizon_, horizon); }

  /// Whether all threads have ended. Call it first: if it is true, `horizon` and `best_cost` are
  /// final.
  [[nodiscard]] bool finished() const { return running_ == 0; }
  [[nodiscard]] std::int64_t horizon() const { return horizon_; }
  [[nodiscard]] qap::Cost best_cost() const { return best_; }

 private:
  std::atomic<std::int64_t> horizon_ = qap::kForever;
  std::atomic<qap::Cost> best_ = qap::kNoCost;
  std::atomic<int> running_ = 0;
  std::atomic<bool> pausing_ = false;
  std::vector<std::jthread> threads_;  // Last, so that they are joined first.
};

}  // namespace qapx::parallel::detail
