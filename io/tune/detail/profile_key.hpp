#pragma once

#include <string_view>

#include "qapx/io/tune/profile.hpp"

namespace qapx::io::detail {

/// Whether two keys are equal, except perhaps for the release in their builds. A build is written
/// as "qapx 0.1.0 Serial".
inline bool match_but_for_release(const ProfileKey& a, const ProfileKey& b) {
  const auto backend = [](std::string_view build) { return build.substr(build.rfind(' ') + 1); };
  return a.workload == b.workload && a.devices == b.devices && a.features == b.features &&
         backend(a.build) == backend(b.build);
}

}  // namespace qapx::io::detail
