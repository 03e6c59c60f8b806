// Graphs in a form that does not depend on how they were divided.
#pragma once

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include <zlib.h>

#include "qapx/io/graph/read_graph.hpp"

#include "io/log/samples.hpp"
#include "support/input_error.hpp"

namespace qapx::testing {

inline constexpr std::array kPartCounts{1, 2, 3, 8, 50};

using Edge = std::tuple<std::string, std::string, double>;
using Edges = std::vector<Edge>;
using Names = std::vector<std::string>;

struct Whole {
  Edges edges{};  ///< In the file's order. The weight is 0 if there is none.
  Names vertices{};
  graph::Id first_declared = 0;
  graph::Id declared = 0;
  bool weighted = false;
  bool undirected = false;

  bool operator==(const Whole&) const = default;
};

/// Reads all parts as the ranks of a job would.
inline std::vector<graph::EdgeList> read_parts(const io::GraphSource& source, int count) {
  std::vector<graph::EdgeList> parts(count);
  std::vector<io::PartSummary> summaries(count);
  for (int k = 0; k < count; ++k) parts[k] = io::read_graph(source, k, count, &summaries[k]);
  for (graph::EdgeList& part : parts) io::reconcile(source, summaries, part);
  return parts;
}

inline Whole join(const std::vector<graph::EdgeList>& parts) {
  const graph::EdgeList& first = parts.front();
  Whole whole{{}, {}, first.first_declared, first.declared, first.weighted, first.undirected};
  for (const graph::EdgeList& part : parts) {
    EXPECT_EQ(std::tie(part.first_declared, part.declared, part.weighted, part.undirected),
              std::tie(first.first_declared, first.declared, first.weighted, first.undirected));
    EXPECT_EQ(part.targets.size(), part.sources.size());
    EXPECT_EQ(part.weights.size(), part.weighted ? part.sources.size() : 0);
    const auto name = [&](graph::Id id) {
      return part.labels.empty() ? std::to_string(id) : part.labels.at(id);
    };
    for (std::size_t k = 0; k < part.sources.size(); ++k) {
      whole.edges.emplace_back(name(part.sources[k]), name(part.targets.at(k)),
                               part.weighted ? part.weights.at(k) : 0);
    }
    for (const graph::Id id : part.vertices) whole.vertices.push_back(name(id));
  }
  return whole;
}

/// The graph, which must be the same for every number of parts.
inline Whole read_whole(const io::GraphSource& source) {
  Whole whole = join(read_parts(source, 1));
  for (const int count : std::span(kPartCounts).subspan(1)) {
    EXPECT_TRUE(join(read_parts(source, count)) == whole) << source.path << " in " << count;
  }
  return whole;
}

inline void expect_refusal(const io::GraphSource& source, const std::string& message) {
  for (const int count : kPartCounts)
    EXPECT_INPUT_ERROR(read_parts(source, count), message) << count;
}

class GraphFiles : public InFolder {
 protected:
  /// `options` with the path of a new file, which is gzipped in two members if its name says so.
  io::GraphSource file(const std::string& name, const std::string& text,
                       io::GraphSource options = {}) {
    options.path = folder / name;
    store(options.path, name.ends_with(".gz") ? "" : text);
    if (!name.ends_with(".gz")) return options;
    for (const std::string& half :
         {text.substr(0, text.size() / 2), text.substr(text.size() / 2)}) {
      gzFile member = gzopen(options.path.c_str(), "ab1");
      gzfwrite(half.data(), 1, half.size(), member);
      gzclose(member);
    }
    return options;
  }

  Edges edges_of(const std::string& name, const std::string& text,
                 const io::GraphSource& options = {}) {
    return read_whole(file(name, text, options)).edges;
  }

  /// The notes and the warnings of reading the file in one part, a line each.
  std::string remarks_on(const std::string& name, const std::string& text,
                         const io::GraphSource& options = {}) {
    io::GraphSource source = file(name, text, options);
    std::string remarks;
    source.note = [&](const std::string& news) { remarks += news + '\n'; };
    source.warn = [&](const std::string& doubt) { remarks += "warning: " + doubt + '\n'; };
    io::read_graph(source, 0, 1);
    const std::string prefix = (folder / "").string();
    for (std::size_t at = 0; (at = remarks.find(prefix)) != remarks.npos;)
      remarks.erase(at, prefix.size());
    return remarks;
  }

  const io::GraphSource paths{.needs_weights = true};
};

}  // namespace qapx::testing
