// A QAP run in the shared checkpoint container. docs/formats.md gives the layout.
#pragma once

#include <filesystem>

#include "qapx/core/qap/search/run.hpp"

namespace qapx::io {

void write_qap_checkpoint(const std::filesystem::path& path, const qap::Problem& problem,
                          const qap::Snapshot& snapshot);

/// Throws InputError for a file that is damaged, or was written for another problem.
qap::Snapshot read_qap_checkpoint(const std::filesystem::path& path, const qap::Problem& problem);

// The same for the problem or the sparse instance that has this fingerprint.
void write_qap_checkpoint(const std::filesystem::path& path, std::uint64_t fingerprint,
                          const qap::Snapshot& snapshot);
qap::Snapshot read_qap_checkpoint(const std::filesystem::path& path, std::uint64_t fingerprint);

bool is_portfolio_checkpoint(const std::filesystem::path& path);

}  // namespace qapx::io
