// A QAP run in the shared checkpoint container. docs/formats.md gives the layout.
#pragma once

#include <filesystem>

#include "qapx/core/qap/search/run.hpp"
#include "qapx/io/log/checkpoint.hpp"

namespace qapx::io {

void write_qap_checkpoint(const std::filesystem::path& path, const qap::Problem& problem,
                          const qap::Snapshot& snapshot);

/// Throws InputError for a file that is damaged, or was written for another problem.
qap::Snapshot read_qap_checkpoint(const std::filesystem::path& path, const qap::Problem& problem);

// The same for the problem or the sparse instance that has this fingerprint.
void write_qap_checkpoint(const std::filesystem::path& path, std::uint64_t fingerprint,
                          const qap::Snapshot& snapshot);
qap::Snapshot read_qap_checkpoint(const std::filesystem::path& path, std::uint64_t fingerprint);

// For a checkpoint that is read before its instance, whose form it decides. `path` is for messages.
bool is_portfolio_checkpoint(const Checkpoint& file);
qap::Snapshot unpack_qap_checkpoint(Checkpoint file, const std::filesystem::path& path,
                                    std::uint64_t fingerprint);

}  // namespace qapx::io
