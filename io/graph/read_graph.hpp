// Reads one part of a graph in any format of docs/graph-input.md. On every rank:
//
//   PartSummary mine;
//   comm.agree([&] { edges = read_graph(source, comm.rank(), comm.size(), &mine); });
//   const std::vector<PartSummary> all = comm.all_gather(mine);
//   comm.agree([&] { reconcile(source, all, edges); });
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "qapx/core/graph/edge_list.hpp"

namespace qapx::io {

/// The values of `GraphSource::format`, for help texts.
inline constexpr const char* kGraphFormats =
    "snap, labels, csv, tsv, mtx, dimacs, metis, adjacency, matrix, pajek, gml, graphml or hdf5";

struct GraphSource {
  std::filesystem::path path{};  ///< "-" is standard input.
  std::optional<std::filesystem::path> vertices{};
  std::optional<std::string> format{};
  /// A column's name, or its number from 1. Where edges have one unnamed value, any name selects
  /// it.
  std::optional<std::string> weight{};
  bool needs_weights = false;  ///< Use the file's weights if it has any.
  bool undirected = false;
  /// The most memory that one part may take.
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();
  /// If set, receives warnings about guesses and doubts. Print them on one rank.
  std::function<void(const std::string&)> warn{};
  /// Receives notes on which of the file's statements were obeyed, and which columns were used.
  std::function<void(const std::string&)> note{};
  /// Each edge is one arc as it is listed, whatever the file says. It excludes `undirected`.
  bool directed = false;
  /// The columns of the source and the target, each by its name or its number from 1.
  std::optional<std::pair<std::string, std::string>> ends{};
  /// What names a vertex: a column of `vertices`, or an attribute in Pajek, GML or GraphML.
  std::optional<std::string> vertex_id{};
  std::string weight_flag = "--weight";  ///< What messages call `weight`.
  /// The threads that may parse a part's plain text. They do not change the result.
  int threads = 1;
  /// Lets another thread end the reading of text, which then throws std::runtime_error.
  std::stop_token stop{};
};

/// Returns `source` with both files of a Graphalytics pair, if it names one of them or their
/// properties file.
GraphSource paired(GraphSource source);

/// Whether a file has a format that only graphs have, so that it is no table. A pipe is not opened.
bool has_graph_format(const std::filesystem::path& path);

/// The graph from which the replay of a file starts: these `vertices`, and the direction that the
/// source or the top of its file states. A pipe is not opened.
graph::EdgeList replay_start(const GraphSource& source, const std::vector<std::string>& vertices);

/// What the other parts must learn from a part. Trivially copyable; only `reconcile` looks inside.
struct PartSummary {
  enum class Rule { none, comment, entries, metis, adjacency };

  // What the top of the file says.
  Rule rule = Rule::none;
  std::uint64_t promised = 0;
  std::uint64_t promise_line = 0;
  graph::Id first_declared = 0;
  graph::Id declared = 0;
  bool weighted = false;
  bool undirected = false;

  // Summed over the parts.
  std::uint64_t entries = 0;
  std::uint64_t loops = 0;
  std::uint64_t vertices = 0;
  std::uint64_t asymmetry = 0;   ///< A hash to which an arc and its reverse add opposite values.
  std::uint64_t two_way = 0;     ///< Entries that are marked as undirected.
  std::uint64_t one_way = 0;     ///< Entries that are marked as directed.
  std::uint64_t weightless = 0;  ///< Entries that lack the attribute of the weights.
};

/// Reads part `part` of `parts`. Parts follow each other in the file, so the lowest one that throws
/// InputError has the file's first fault. A pipe goes wholly to part 0, and so do Pajek, GML,
/// GraphML and dense matrices.
graph::EdgeList read_graph(const GraphSource& source, int part, int parts,
                           PartSummary* summary = nullptr);

/// Completes `edges` with what no part knows alone, given the summaries of all parts in order:
/// throws if their sum contradicts the header, tells all parts the header of a pipe, settles
/// the direction where each edge has its own, and halves a symmetric adjacency list that is read as
/// undirected. It changes nothing if there is one part, for which `read_graph` has done all that.
void reconcile(const GraphSource& source, std::span<const PartSummary> all, graph::EdgeList& edges);

}  // namespace qapx::io
