// What an edge list says of itself: in the comments of SNAP and KONECT, or in Graphalytics'
// properties.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qapx::io::detail {

/// The prefix for the ids in the second column of a bipartite graph. Those count from 1 again, and
/// would clash with the first column's.
inline constexpr std::string_view kRightSide = "r";

struct Statement {
  enum class Style { none, snap, konect, graphalytics };

  /// Takes in one of the comments at the top of a file. The first that states a direction counts.
  void hear(std::string_view comment, const std::string& file, std::uint64_t line);

  /// Whether the file is known to list edges.
  [[nodiscard]] bool lists_edges() const { return style > Style::snap || edges.has_value(); }

  Style style = Style::none;  ///< The format in which the direction is stated.
  std::string quote{};        ///< "FILE:LINE" and that statement, for a message.
  bool undirected = false;
  bool bipartite = false;
  bool unweighted = false;  ///< A third column is only a placeholder for weights.
  bool dynamic = false;     ///< The third column says whether the edge is added or removed.

  std::vector<std::string> columns{};  ///< The names of the columns after source and target.
  std::string weight{};                ///< The one of `columns` that holds the weights.

  std::optional<std::uint64_t> edges{};
  std::uint64_t edges_line = 0;

  std::string mention{};  ///< Like `quote`, of a comment that only has the word "undirected".
};

/// `head` is the first lines of the file at `path`.
Statement statement_of(std::string_view head, const std::filesystem::path& path);

/// The file with this extension, plain or gzipped, that has the same stem as `path`.
std::optional<std::filesystem::path> sibling_file(const std::filesystem::path& path,
                                                  const std::string& extension);

}  // namespace qapx::io::detail
