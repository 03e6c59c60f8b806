#include "qapx/io/graph/detail/detection.hpp"

#include <map>

#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/graph/detail/foreign.hpp"
#include "qapx/io/graph/detail/layout.hpp"
#include "qapx/io/graph/detail/literals.hpp"
#include "qapx/io/graph/detail/statement.hpp"

namespace qapx::io::detail {
namespace {

template <ListKind kind>
void read_list(TextShare& text, Part& part) {
  read_edge_table(text, kind, part);
}

GraphReader market_reader(std::string_view head) {
  return is_dense_market(head) ? GraphReader{.whole = read_dense_market}
                               : GraphReader{read_matrix_market};
}

/// The reader for a format that shows in the file's name or first lines. It is empty for a table.
GraphReader special_reader(const std::filesystem::path& path, std::string_view head) {
  const std::filesystem::path name = without_gz(path).filename();
  const std::string extension = extension_of(name);
  if (is_our_list(head)) return {read_list<ListKind::any>};
  if (xml_root(head) == "graphml") return {.whole = read_graphml};
  if (is_pajek(head)) return {.whole = read_pajek};
  if (is_gml(head)) return {.whole = read_gml};
  if (extension == ".mtx" || is_matrix_market(head)) return market_reader(head);
  if (extension == ".gr" || is_dimacs(head)) return {read_dimacs};
  if (extension == ".adjlist" || name.string().ends_with("-input") || has_networkx_stamp(head))
    return {read_adjacency};
  return {extension == ".graph" || extension == ".metis" ? read_metis : nullptr};
}

}  // namespace

GraphReader named_reader(const std::string& format, std::string_view head) {
  const std::map<std::string, GraphReader> readers{{"snap", {read_list<ListKind::snap>}},
                                                   {"labels", {read_list<ListKind::labels>}},
                                                   {"csv", {read_list<ListKind::table>}},
                                                   {"tsv", {read_list<ListKind::table>}},
                                                   {"mtx", market_reader(head)},
                                                   {"dimacs", {read_dimacs}},
                                                   {"metis", {read_metis}},
                                                   {"adjacency", {read_adjacency}},
                                                   {"matrix", {.whole = read_adjacency_matrix}},
                                                   {"pajek", {.whole = read_pajek}},
                                                   {"gml", {.whole = read_gml}},
                                                   {"graphml", {.whole = read_graphml}},
                                                   {"hdf5", {}}};
  const auto found = readers.find(fold_name(format));
  if (found == readers.end()) {
    throw InputError("--format {} is not one of {}", excerpt(format), kGraphFormats);
  }
  return found->second;
}

GraphReader detected_reader(std::string_view head, const Part& part) {
  if (const auto format = foreign_text(head)) refuse_foreign(part.source.path, *format);
  if (const GraphReader special = special_reader(part.source.path, head)) return special;
  if (is_adjacency_matrix(head, part)) return {.whole = read_adjacency_matrix};
  return {read_list<ListKind::any>};
}

bool has_graph_text(const std::filesystem::path& path, std::string_view head) {
  return foreign_text(head) || special_reader(path, head) || has_edge_marks(head) ||
         statement_of(head, path).style > Statement::Style::snap;
}

std::optional<std::string> vet_edge_table(const std::filesystem::path& path,
                                          std::string_view text) {
  if (is_pipe(path)) {
    std::string padded(text.substr(0, kLongestRecord));
    padded.append(1, '\n').append(kOverread, '\0');
    const std::string_view head(padded.data(), padded.size() - kOverread);
    if (const auto format = foreign_text(head)) refuse_foreign(path, *format);
    if (has_graph_text(path, head)) {
      throw InputError("{}: a graph in this format cannot come through a pipe here; give its file",
                       path.string());
    }
  }
  const Statement said = statement_of(text, path);
  return said.undirected ? std::optional(said.quote) : std::nullopt;
}

}  // namespace qapx::io::detail
