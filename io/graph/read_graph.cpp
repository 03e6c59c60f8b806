#include "qapx/io/graph/read_graph.hpp"

#include <algorithm>
#include <new>
#include <numeric>

#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/graph/detail/detection.hpp"
#include "qapx/io/graph/detail/foreign.hpp"
#include "qapx/io/graph/detail/pieces.hpp"
#include "qapx/io/graph/detail/words.hpp"
#include "qapx/io/graph/updates.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/text/detail/look_alikes.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

namespace fs = std::filesystem;
using detail::GraphReader;
using detail::Part;
using detail::TextShare;
using Rule = PartSummary::Rule;

void read_share(TextShare& text, const fs::path& path, void (*read)(TextShare&, Part&),
                Part& part) {
  try {
    read(text, part);
  } catch (const detail::BadLine& fault) {
    throw InputError("{}:{}: {}", path.string(), text.line_of(fault.at), fault.what());
  }
}

/// `text` is the only share of its file.
void read_whole(TextShare& text, void (*read)(std::string_view, Part&), Part& part) {
  const std::string name = part.source.path.string();
  std::string lines;
  const auto take = [&](const char* at, const char* stop, const char*) {
    const char* const next = detail::next_line(stop - 1);
    if (lines.size() + (next - at) > kMaxTextBytes) {
      throw InputError(
          "{}: larger than the limit of {} MiB for this format; save it as an edge list", name,
          kMaxTextBytes >> 20);
    }
    part.require_room(static_cast<double>(lines.append(at, next).size()));
    return next;
  };
  part.read(text, text.head().data(), {take});
  refuse_binary(lines, name);
  lines.append(detail::kOverread, '\0');
  try {
    read({lines.data(), lines.size() - detail::kOverread}, part);
  } catch (const detail::BadLine& fault) {
    const auto line = 1 + std::count(lines.c_str(), fault.at, '\n');
    throw InputError("{}:{}: {}", name, line, fault.what());
  }
}

void read_edge_share(int index, int parts, Part& part) {
  const GraphSource& source = part.source;
  // `is_log` tests for HDF5.
  if (source.format ? !detail::named_reader(*source.format, {}) : is_log(source.path))
    return detail::read_hdf5(index, parts, part);
  const bool piped = is_pipe(source.path);
  if (index > 0 && piped) return;
  if (const auto format = source.format ? std::nullopt : detail::foreign_file(source.path))
    detail::refuse_foreign(source.path, *format);
  std::optional<TextShare> text(std::in_place, source.path, index, parts);
  const GraphReader reader = source.format ? detail::named_reader(*source.format, text->head())
                                           : detail::detected_reader(text->head(), part);
  if (reader.share != nullptr) {
    if (detail::read_in_pieces(*text, index, parts, reader.share, part)) return;
    return read_share(*text, source.path, reader.share, part);
  }
  if (index > 0) return;
  if (parts > 1 && !piped) text.emplace(source.path, 0, 1);
  read_whole(*text, reader.whole, part);
}

void read_vertex_share(const fs::path& path, int index, int parts, Part& part) {
  if (index > 0 && is_pipe(path)) return;
  const auto refuse = [&](std::string_view format) {
    throw InputError("{}: its format is {}; give the vertices as a list or a table", path.string(),
                     format);
  };
  if (const auto format = detail::foreign_file(path)) refuse(*format);
  TextShare text(path, index, parts);
  const std::string_view head = text.head();
  if (detail::xml_root(head) || detail::is_pajek(head) || detail::is_gml(head))
    refuse("that of a whole graph");
  if (detail::is_json_text(head)) refuse("JSON");
  read_share(text, path, detail::read_vertex_table, part);
}

/// The header as part 0 read it, with the sums of all parts.
PartSummary total_of(std::span<const PartSummary> all) {
  PartSummary total = all.front();
  for (const PartSummary& part : all.subspan(1)) detail::add_counts(total, part);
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

/// Tells the user what was made of a file in which each edge states its own direction.
void tell_of_directions(const GraphSource& source, const PartSummary& total) {
  if (total.two_way + total.one_way == 0 || !source.note) return;
  const bool is_mixed = total.two_way > 0 && total.one_way > 0;
  const std::string said =
      is_mixed
          ? fmt::format("{} edges are undirected and {} directed", total.two_way, total.one_way)
          : fmt::format("the graph is {}directed", total.one_way == 0 ? "un" : "");
  const char* const outcome = source.undirected && total.one_way > 0
                                  ? "is overridden by --undirected"
                              : source.directed && total.two_way > 0 ? "is overridden by --directed"
                              : is_mixed ? "is obeyed with two arcs for each of the former"
                                         : "is obeyed";
  source.note(
      fmt::format("{}: the file says that {}, which {}", source.path.string(), said, outcome));
}

/// Whether the graph has weights, given that some edges may lack their attribute.
bool settle_weights(const GraphSource& source, const PartSummary& total) {
  if (total.weightless == 0) return total.weighted;
  const std::string name = source.path.string();
  if (total.weightless == total.entries && source.weight) {
    throw InputError("{}: no edge has the attribute {} for {}", name, excerpt(*source.weight),
                     source.weight_flag);
  }
  if (total.weightless < total.entries && source.warn) {
    source.warn(fmt::format("{}: {} of the {} edges have no weight, and weigh 1", name,
                            total.weightless, total.entries));
  }
  return total.weightless < total.entries;
}

void apply(const GraphSource& source, const PartSummary& total, graph::EdgeList& edges) {
  check(source, total);
  edges.first_declared = total.first_declared;
  edges.declared = total.declared;
  edges.weighted = settle_weights(source, total);
  if (!edges.weighted) edges.weights = {};
  tell_of_directions(source, total);
  const bool undirected = detail::is_undirected(source, total);
  // This part has only undirected edges, but another has arcs.
  if (edges.undirected && !undirected) detail::add_reverses(edges, {});
  edges.undirected = undirected;
  if (total.rule == Rule::adjacency && undirected && total.asymmetry == 0) halve(edges);
}

}  // namespace

GraphSource paired(GraphSource source) {
  using detail::sibling_file;
  if (extension_of(source.path) == ".properties")
    source.path = sibling_file(source.path, ".e").value_or(source.path);
  if (extension_of(source.path) == ".v") {
    const auto edges = sibling_file(source.path, ".e");
    if (edges && !source.vertices) source.vertices = std::exchange(source.path, *edges);
  } else if (extension_of(source.path) == ".e" && !source.vertices) {
    source.vertices = sibling_file(source.path, ".v");
  }
  return source;
}

bool has_graph_format(const fs::path& path) {
  if (std::error_code unknown; !fs::is_regular_file(path, unknown) || is_pipe(path)) return false;
  if (is_log(path) || paired({path}).vertices || detail::foreign_file(path)) return true;
  try {
    return detail::has_graph_text(path, TextShare(path, 0, 1).head());
  } catch (const InputError&) {
    return false;  // The reader of tables says what is wrong with it.
  }
}

graph::EdgeList replay_start(const GraphSource& source, const std::vector<std::string>& vertices) {
  detail::Statement said;
  if (!is_pipe(source.path))
    said = detail::statement_of(TextShare(source.path, 0, 1).head(), source.path);
  Part part(source);
  part.obey(said);
  graph::EdgeList list = part.finish();
  add_vertices(vertices, list);
  if (said.bipartite) {  // Its ids are labels, even if these are numbers.
    list.labels = vertices;
    std::iota(list.vertices.begin(), list.vertices.end(), graph::Id{0});
  }
  return list;
}

graph::EdgeList read_graph(const GraphSource& source, int part, int parts, PartSummary* summary) {
  if (source.directed && source.undirected)
    throw InputError("a graph cannot be both directed and undirected");
  const GraphSource files = paired(source);
  try {
    Part mine(files);
    read_edge_share(part, parts, mine);
    if (files.vertices) read_vertex_share(*files.vertices, part, parts, mine);
    graph::EdgeList edges = mine.finish();
    if (summary != nullptr) *summary = mine.summary;
    if (parts > 1) return edges;
    apply(files, mine.summary, edges);
    if (const auto doubt =
            detail::look_alike_warning(edges.labels, files.path.string(), "vertices"))
      mine.warn(*doubt);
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
