// Showing a trial only its rank's GPUs. No GPU runtime is asked, so a CPU build can do it too.
#pragma once

#include <filesystem>
#include <span>

#include "qapx/io/tune/detail/environment.hpp"

namespace qapx::io::detail {

/// The variables to set so that a program sees only the GPUs `wanted` or, if that is empty, the one
/// numbered `local_rank` modulo their count. The numbers count among the GPUs that `environment`
/// leaves visible. There are no variables if there is no GPU. `root` is where /dev and /sys lie.
/// Throws InputError if a wanted GPU does not exist.
Environment select_gpus(const Environment& environment, int local_rank, std::span<const int> wanted,
                        const std::filesystem::path& root = "/");

}  // namespace qapx::io::detail
