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

/// Stands before the ids in the second column of a bipartite graph, which count from 1 again.
inline constexpr std::string_view kRightSide = "r";

struct Statement {
  enum class Style { none, snap, konect, graphalytics };

  /// Takes in one of the comments at the top of a file. The first that states a direction counts.
  void hear(std::string_view comment, const std::string& file, std::uint64_t line);

  /// Whether the file is known to list edges.
  [[nodiscard]] bool lists_edges() const { return style > Style::snap || edges.has_value(); }

  Style style = Style::none;  ///< Of the statement of direction.
  std::string quote{};        ///< That statement behind its file and line, for a message.
  bool undirected = false;
  bool bipartite = false;
  bool unweighted = false;  ///< A third column only keeps the place of weights.
  bool dynamic = false;     ///< The third column says whether the edge comes or goes.

  std::vector<std::string> columns{};  ///< The names of those after the ends.
  std::string weight{};                ///< One of them.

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
