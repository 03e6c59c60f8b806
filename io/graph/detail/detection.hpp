// Which reader a file needs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "qapx/io/graph/detail/readers.hpp"

namespace qapx::io::detail {

/// At most one of the two functions is set. Neither is for HDF5.
struct GraphReader {
  /// For formats in which each part reads its own lines.
  void (*share)(TextShare&, Part&) = nullptr;
  /// For formats of which part 0 reads the whole text.
  void (*whole)(std::string_view, Part&) = nullptr;

  explicit operator bool() const { return share != nullptr || whole != nullptr; }
};

/// The reader for a value of `GraphSource::format`. `head` is the first lines of the file.
GraphReader named_reader(const std::string& format, std::string_view head);

/// Goes by the content where that tells, and else by the name. Throws for a format that is not
/// read.
GraphReader detected_reader(std::string_view head, const Part& part);

/// Whether the first lines of a file show a format that only graphs have.
bool has_graph_text(const std::filesystem::path& path, std::string_view head);

/// For readers of tables, which can inspect a pipe only once they have its whole `text`. Throws if
/// the text has a format that only the graph reader understands. Returns the comment that declares
/// the graph undirected, if there is one.
std::optional<std::string> vet_edge_table(const std::filesystem::path& path, std::string_view text);

}  // namespace qapx::io::detail
