#include "qapx/io/control_group.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace qapx::io {

std::size_t group_memory_limit(const std::filesystem::path& root) {
  std::size_t least = SIZE_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, kind, path;
       std::getline(std::getline(std::getline(groups, id, ':'), kind, ':'), path);) {
    if (!kind.empty() && kind != "memory") continue;  // Cgroup v2 lists no controllers.
    const char* const name = kind.empty() ? "memory.max" : "memory.limit_in_bytes";
    std::filesystem::path folder = root / "sys/fs/cgroup";
    for (const std::filesystem::path& step : kind / std::filesystem::path(path).relative_path()) {
      folder /= step;
      if (std::size_t bytes = 0; std::ifstream(folder / name) >> bytes)
        least = std::min(least, bytes);
    }
  }
  // A container sees its own group as the root.
  if (std::size_t bytes = 0; std::ifstream(root / "sys/fs/cgroup/memory.max") >> bytes)
    least = std::min(least, bytes);
  return least;
}

}  // namespace qapx::io
