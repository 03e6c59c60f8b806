#include "qapx/core/portable/detail/lasting.hpp"

#include <map>
#include <mutex>
#include <stdexcept>
#include <utility>

#include <Kokkos_Core.hpp>

namespace qapx::detail {

Device lasting_device(int gpu, int copy, int threads) {
  static std::mutex mutex;
  static std::map<std::pair<int, int>, Device> opened;
  const std::scoped_lock lock(mutex);
  // This static is constructed after the GPU's runtime has registered its exit handler, so it is
  // destroyed before that handler runs.
  static const Runtime runtime(gpu, threads);
  if (!Kokkos::is_initialized()) throw std::logic_error("qapx was called after Kokkos::finalize");
  if (opened.empty()) Kokkos::push_finalize_hook([] { opened.clear(); });
  return opened.try_emplace({gpu, copy}, gpu).first->second;
}

}  // namespace qapx::detail
