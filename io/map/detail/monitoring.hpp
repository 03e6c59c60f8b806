// What Open MPI's monitoring component writes for each rank of any program.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "qapx/core/qap/model/sparse_instance.hpp"
#include "qapx/io/qap/edge_table.hpp"

namespace qapx::io::detail {

/// The files *.RANK.prof in a folder, or with a prefix. Any other path stands for itself.
std::vector<std::filesystem::path> monitoring_files(const std::filesystem::path& path);

bool is_monitoring(std::string_view text);

/// Adds the bytes in one file, which may hold several ranks' parts and the program's own output.
void add_monitored(std::string_view text, const std::filesystem::path& path,
                   qap::SparseMatrix& bytes);

}  // namespace qapx::io::detail
