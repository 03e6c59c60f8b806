#pragma once

#include <atomic>
#include <cstdint>

namespace qapx::parallel::detail {

/// Lowers `word` to `value`, unless it is lower already.
inline void fetch_min(std::atomic<std::int64_t>& word, std::int64_t value) {
  std::int64_t seen = word;
  while (value < seen && !word.compare_exchange_weak(seen, value)) {
  }
}

}  // namespace qapx::parallel::detail
