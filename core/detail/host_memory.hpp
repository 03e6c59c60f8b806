#pragma once

#include <cstddef>

#include <unistd.h>

namespace qapx::detail {

/// The bytes of the machine's main memory, whatever limits the process has.
inline std::size_t installed_memory() {
  return static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
}

}  // namespace qapx::detail
