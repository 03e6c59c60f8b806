#include "qapx/core/detail/threads.hpp"

#include <atomic>
#include <future>
#include <vector>

namespace qapx::detail {

void on_threads(int threads, std::size_t count, const std::function<void(std::size_t)>& body) {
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
