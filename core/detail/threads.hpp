#pragma once

#include <cstddef>
#include <functional>

namespace qapx::detail {

/// Calls body(i) for each i below `count` on up to `threads` threads, of which the caller's is one.
/// After an exception no more calls begin, and it is thrown once all have ended.
void on_threads(int threads, std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace qapx::detail
