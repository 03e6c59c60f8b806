#pragma once

#include <cstddef>
#include <filesystem>

namespace qapx::io {

/// The bytes that this process's control group allows, as under Slurm or in a container; the
/// largest size if nothing limits it. `root` is where /proc and /sys lie.
std::size_t group_memory_limit(const std::filesystem::path& root = "/");

}  // namespace qapx::io
