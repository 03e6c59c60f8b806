// What the top of an edge list or a list of vertices shows about all its rows.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "qapx/io/graph/detail/readers.hpp"
#include "qapx/io/graph/detail/words.hpp"
#include "qapx/io/text/cells.hpp"

namespace qapx::io::detail {

// The comments by which GraphWriter's text says more than an edge list can.
inline constexpr std::string_view kListMark = "# qapx edge list, version ";
inline constexpr std::int64_t kListVersion = 1;
inline constexpr std::string_view kUndirectedMark = "# undirected";
inline constexpr std::string_view kWeightedMark = "# weighted";
inline constexpr std::string_view kDeclaredMark = "# declared (first id, count):";
inline constexpr std::string_view kVertexMark = "# vertex\t";

struct Layout {
  const char* body = nullptr;
  char separator = kBlanks;
  Notation notation{};

  std::size_t from = 0;  ///< In a list of vertices, the column of the ids.
  std::size_t to = 1;
  std::optional<std::size_t> weight{};
  std::size_t max_width = std::numeric_limits<std::size_t>::max();

  std::string from_name{};  ///< From the header row, if there is one.
  std::string to_name{};
  bool has_header = false;
  bool only_numbers = false;  ///< Any other id is a fault.
  bool real_ids = false;      ///< Whole numbers were saved as reals.
  bool is_ours = false;       ///< GraphWriter wrote the file, so it may have kVertexMark.
  bool literals = false;      ///< The rows have NetworkX's tuples or dictionaries.
  bool bipartite = false;     ///< The targets have ids of their own.

  /// The weight's key in the dictionaries, if those hold it.
  std::optional<std::string> weight_key{};
  std::optional<std::size_t> direction{};  ///< The column that says whether an edge is directed.

  [[nodiscard]] bool lists_vertex(const char* line) const {
    return is_ours && *line == '#' && line_at(line).starts_with(kVertexMark);
  }

  /// Whether a line is blank or a comment. Below a header or between commas, a line that starts
  /// with '#' may be an edge whose id starts so.
  [[nodiscard]] bool is_skipped(const char* line) const {
    if (!is_remark(line) || lists_vertex(line)) return false;
    const bool is_plain = !has_header && !is_ours && (separator == kBlanks || separator == '\t');
    return is_plain || only_numbers || line_at(line).empty() ||
           is_comment(line_at(line), separator);
  }
};

/// What a cell of the column `direction` says: Gephi's "Undirected", or "false" under "directed".
std::optional<bool> says_undirected(std::string_view cell);

/// Whether a table has NetworkX's literals, or a column that marks some edges as undirected.
bool has_edge_marks(std::string_view head);

/// Also fills the part's summary with what the top of the file says.
Layout edge_layout(const TextShare& text, ListKind kind, Part& part);
Layout vertex_layout(const TextShare& text, const Part& part);

}  // namespace qapx::io::detail
