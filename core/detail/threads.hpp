#pragma once

#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace qapx::detail {

/// Calls body(i) for each i below `count` on up to `threads` threads, of which the caller's is one.
/// After an exception no more calls begin, and it is thrown once all have ended.
template <class Body>
void on_threads(int threads, std::size_t count, const Body& body) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    try {
      for (std::size_t i = next++; i < count; i = next++) body(i);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (int k = 1; k < threads && static_cast<std::size_t>(k) < count; ++k) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& other : others) other.get();
}

}  // namespace qapx::detail
