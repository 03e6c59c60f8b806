// Which reader a file needs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "qapx/io/graph/detail/readers.hpp"

namespace qapx::io::detail {

/// At most one is set, and none for HDF5.
struct GraphReader {
  void (*share)(TextShare&, Part&) = nullptr;        ///< Each part reads its own lines,
  void (*whole)(std::string_view, Part&) = nullptr;  ///< or part 0 the whole text.

  explicit operator bool() const { return share != nullptr || whole != nullptr; }
};

/// For a value of `GraphSource::format`, and the first lines of the file.
GraphReader named_reader(const std::string& format, std::string_view head);

/// Goes by the content where that tells, and else by the name. Throws for a format that is not
/// read.
GraphReader detected_reader(std::string_view head, const Part& part);

/// Whether the first lines of a file show a format that only graphs have.
bool has_graph_text(const std::filesystem::path& path, std::string_view head);

/// For readers of tables, which have the whole `text` of a pipe before they can look at it. Throws
/// if only the reader of graphs understands it. Gives the comment that says it is undirected.
std::optional<std::string> vet_edge_table(const std::filesystem::path& path, std::string_view text);

}  // namespace qapx::io::detail
