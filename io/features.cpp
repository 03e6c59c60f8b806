#include "qapx/io/features.hpp"

#include <fmt/core.h>
#include <hdf5.h>

namespace qapx::io {

Features features() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  H5get_libversion(&major, &minor, &release);
  Features found{fmt::format("{}.{}.{}", major, minor, release)};
#ifdef QAPX_HAS_HTTPLIB
  found.view = true;
#endif
#ifdef QAPX_HAS_OSMIUM
  found.openstreetmap = true;
#endif
  return found;
}

}  // namespace qapx::io
