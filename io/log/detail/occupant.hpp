// What a new file would destroy at its path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace qapx::io::detail {

/// Such as "a run log", if `path` holds work that no result should replace.
std::optional<std::string_view> stored_work(const std::filesystem::path& path);

/// Such as "the checkpoint of another instance", if `path` holds an HDF5 file, or stored work other
/// than a checkpoint of this workload and input.
std::optional<std::string_view> foreign_to_checkpoint(const std::filesystem::path& path,
                                                      std::string_view workload,
                                                      std::uint64_t fingerprint);

}  // namespace qapx::io::detail
