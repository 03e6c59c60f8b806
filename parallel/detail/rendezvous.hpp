// How the threads of one rank's parts wait for each other and pass messages, without MPI.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <mutex>
#include <span>
#include <thread>

#include "qapx/core/stopwatch.hpp"

namespace qapx::parallel::detail {

/// A barrier that can be broken. Waking a sleeping thread takes longer than a GPU's small kernel,
/// so its threads poll for `patience` seconds before they sleep.
class Barrier {
 public:
  Barrier(int threads, double patience) : threads_(threads), patience_(patience) {}

  /// The last thread to arrive runs `completion` before any leaves. All return at once if the
  /// barrier is broken.
  template <class Completion>
  void arrive_and_wait(const Completion& completion) {
    const std::uint32_t phase = phase_;
    if (broken_) return;
    if (++arrived_ == threads_) {
      arrived_ = 0;
      completion();
      return open();
    }
    for (const Stopwatch clock; phase_ == phase && clock.seconds() < patience_;) {
      std::this_thread::yield();
    }
    phase_.wait(phase);
  }

  void break_up() {
    broken_ = true;
    open();
  }

  [[nodiscard]] bool broken() const { return broken_; }

 private:
  void open() {
    ++phase_;
    phase_.notify_all();
  }

  int threads_;
  double patience_;
  std::atomic<int> arrived_ = 0;
  std::atomic<std::uint32_t> phase_ = 0;
  std::atomic<bool> broken_ = false;
};

/// Messages from one thread to another, in order. The receiver copies from the sender's memory.
class Pipe {
 public:
  void offer(std::span<const std::byte> bytes) {
    const std::scoped_lock lock(mutex_);
    offers_.push_back(bytes);
    ++waiting_;
  }

  /// Takes the next message, which must have the size of `to`, if it is there.
  bool try_take(std::span<std::byte> to) {
    if (empty()) return false;
    const std::scoped_lock lock(mutex_);
    if (offers_.empty()) return false;
    std::memcpy(to.data(), offers_.front().data(), to.size());
    offers_.pop_front();
    --waiting_;
    return true;
  }

  void withdraw() {
    const std::scoped_lock lock(mutex_);
    offers_.clear();
    waiting_ = 0;
  }

  [[nodiscard]] bool empty() const { return waiting_ == 0; }

 private:
  std::mutex mutex_;
  std::deque<std::span<const std::byte>> offers_;
  std::atomic<int> waiting_ = 0;  ///< The size of `offers_`, for polling without the lock.
};

}  // namespace qapx::parallel::detail
