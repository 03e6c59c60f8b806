#include "qapx/io/graph/read_graph.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <new>

#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/graph/detail/readers.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

namespace fs = std::filesystem;
using detail::ListKind;
using detail::Part;
using detail::TextShare;
using Rule = PartSummary::Rule;
using Reader = void (*)(TextShare&, Part&);

template <ListKind kind>
void read_list(TextShare& text, Part& part) {
  detail::read_edge_table(text, kind, part);
}

/// The file with this extension, plain or gzipped, that has the same stem as `path`.
std::optional<fs::path> sibling(const fs::path& path, const std::string& extension) {
  for (const std::string& ending : {extension, extension + ".gz"}) {
    fs::path other = without_gz(path).replace_extension(ending);
    if (std::error_code unknown; fs::is_regular_file(other, unknown)) return other;
  }
  return std::nullopt;
}

/// Null for HDF5.
Reader named_reader(const std::string& format) {
  const std::map<std::string, Reader> readers{{"snap", read_list<ListKind::snap>},
                                              {"labels", read_list<ListKind::labels>},
                                              {"csv", read_list<ListKind::table>},
                                              {"tsv", read_list<ListKind::table>},
                                              {"mtx", detail::read_matrix_market},
                                              {"dimacs", detail::read_dimacs},
                                              {"metis", detail::read_metis},
                                              {"adjacency", detail::read_adjacency},
                                              {"hdf5", nullptr}};
  const auto found = readers.find(fold_name(format));
  if (found == readers.end()) {
    throw InputError("--format {} is not one of {}", excerpt(format), kGraphFormats);
  }
  return found->second;
}

/// Goes by the content where that tells, and else by the name. Null for an edge list.
Reader special_reader(const fs::path& path, std::string_view head) {
  const fs::path name = without_gz(path).filename();
  const std::string extension = extension_of(name);
  if (detail::is_our_list(head)) return nullptr;
  if (extension == ".mtx" || detail::is_matrix_market(head)) return detail::read_matrix_market;
  if (extension == ".gr" || detail::is_dimacs(head)) return detail::read_dimacs;
  if (extension == ".adjlist" || name.string().ends_with("-input")) return detail::read_adjacency;
  return extension == ".graph" || extension == ".metis" ? detail::read_metis : nullptr;
}

void read_detected(TextShare& text, Part& part) {
  const Reader special = special_reader(part.source.path, text.head());
  (special != nullptr ? special : read_list<ListKind::any>)(text, part);
}

void read_share(const fs::path& path, Reader read, int index, int parts, Part& part) {
  if (index > 0 && is_pipe(path)) return;
  TextShare text(path, index, parts);
  try {
    read(text, part);
  } catch (const detail::BadLine& fault) {
    throw InputError("{}:{}: {}", path.string(), text.line_of(fault.at), fault.what());
  }
}

/// The header as part 0 read it, with the sums of all parts.
PartSummary total_of(std::span<const PartSummary> all) {
  PartSummary total = all.front();
  for (const PartSummary& part : all.subspan(1)) {
    total.entries += part.entries;
    total.loops += part.loops;
    total.vertices += part.vertices;
    total.asymmetry += part.asymmetry;
  }
  return total;
}

void check(const GraphSource& source, const PartSummary& total) {
  const std::string name = source.path.string();
  const auto mismatch = [&](std::uint64_t promised, const char* what) {
    return fmt::format("{}:{}: the header promises {} {}, but the file has {}; {}", name,
                       total.promise_line, promised, what, total.entries,
                       total.entries < promised ? "is it cut off?" : "correct the header");
  };
  if (total.rule == Rule::entries && total.entries != total.promised) {
    throw InputError("{}", mismatch(total.promised, "edges"));
  }
  if (total.rule == Rule::metis) {
    // Writers differ on whether a self loop is half an edge.
    if (total.entries != 2 * total.promised && total.entries + total.loops != 2 * total.promised) {
      throw InputError("{}", mismatch(2 * total.promised, "neighbours, two for each edge"));
    }
    if (total.asymmetry != 0) {
      throw InputError("{}: some edge is listed at only one of its ends, which METIS forbids",
                       name);
    }
  }
  if (total.entries == 0 && total.vertices == 0 && total.declared == 0) {
    throw InputError("{}: the file has no edges and no vertices", name);
  }
  // SNAP's own files do not all agree with their comments, and people cut samples from them.
  if (total.rule == Rule::comment && total.entries < total.promised && source.warn) {
    source.warn(mismatch(total.promised, "edges"));
  }
}

/// Keeps one direction of each edge. Adjacency lists have no weights.
void halve(graph::EdgeList& edges) {
  const auto is_kept = [&](graph::Id from, graph::Id to) {
    if (edges.labels.empty()) return from <= to;
    const auto value = [&](graph::Id id) {
      return std::pair(edges.labels[id].size(), std::string_view(edges.labels[id]));
    };
    return value(from) <= value(to);
  };
  std::size_t kept = 0;
  for (std::size_t k = 0; k < edges.sources.size(); ++k) {
    if (!is_kept(edges.sources[k], edges.targets[k])) continue;
    edges.sources[kept] = edges.sources[k];
    edges.targets[kept++] = edges.targets[k];
  }
  edges.sources.resize(kept);
  edges.targets.resize(kept);
}

void apply(const GraphSource& source, const PartSummary& total, graph::EdgeList& edges) {
  check(source, total);
  edges.first_declared = total.first_declared;
  edges.declared = total.declared;
  edges.weighted = total.weighted;
  edges.undirected = total.undirected;
  if (total.rule == Rule::adjacency && total.undirected && total.asymmetry == 0) halve(edges);
}

}  // namespace

GraphSource paired(GraphSource source) {
  if (extension_of(source.path) == ".v") {
    const auto edges = sibling(source.path, ".e");
    if (edges && !source.vertices) source.vertices = std::exchange(source.path, *edges);
  } else if (extension_of(source.path) == ".e" && !source.vertices) {
    source.vertices = sibling(source.path, ".v");
  }
  return source;
}

bool has_graph_format(const fs::path& path) {
  constexpr std::array kKonectMarks{"% sym ", "% asym ", "% bip "};
  if (std::error_code unknown; !fs::is_regular_file(path, unknown) || is_pipe(path)) return false;
  if (is_log(path) || paired({path}).vertices) return true;
  try {
    const TextShare text(path, 0, 1);
    return special_reader(path, text.head()) != nullptr || detail::is_our_list(text.head()) ||
           std::ranges::any_of(
               kKonectMarks, [&](std::string_view mark) { return text.head().starts_with(mark); });
  } catch (const InputError&) {
    return false;  // The reader of tables says what is wrong with it.
  }
}

graph::EdgeList read_graph(const GraphSource& source, int part, int parts, PartSummary* summary) {
  const GraphSource files = paired(source);
  Reader read = is_log(files.path) ? nullptr : read_detected;  // It tests for HDF5.
  if (files.format) read = named_reader(*files.format);
  try {
    Part mine(files);
    if (read != nullptr) {
      read_share(files.path, read, part, parts, mine);
    } else {
      detail::read_hdf5(part, parts, mine);
    }
    if (files.vertices) read_share(*files.vertices, detail::read_vertex_table, part, parts, mine);
    graph::EdgeList edges = mine.finish();
    if (summary != nullptr) *summary = mine.summary;
    if (parts == 1) apply(files, mine.summary, edges);
    return edges;
  } catch (const std::bad_alloc&) {
    throw InputError("{}: the graph is too large for memory; use more nodes", files.path.string());
  }
}

void reconcile(const GraphSource& source, std::span<const PartSummary> all,
               graph::EdgeList& edges) {
  if (all.size() > 1) apply(paired(source), total_of(all), edges);
}

}  // namespace qapx::io
