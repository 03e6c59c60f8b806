// Keeps a command from destroying a run log or a checkpoint, unless it has --overwrite.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "qapx/app/command.hpp"

namespace qapx::app::detail {

/// Throws InputError if the output `role` would replace stored work at `path`.
void protect_stored_work(const Invocation& call, std::string_view role, const std::string& path);

/// Why the file of --checkpoint must not be overwritten, or "" if it may be. Warns if it holds a
/// checkpoint of this workload and input that will be replaced without being resumed.
std::string checkpoint_conflict(const Invocation& call, std::string_view workload,
                                std::uint64_t fingerprint);

}  // namespace qapx::app::detail
