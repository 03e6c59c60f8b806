// Graph matching in one call.
//
//   const qapx::qap::Matching found = qapx::qap::match({.a = a, .b = b}, {.time_limit = 10});
#pragma once

#include "qapx/qap.hpp"

namespace qapx::qap {

/// Each vertex of the smaller graph gets a vertex of the other. The score is the overlap, which is
/// the sum over the edges of `a` of their weights times those of their images in `b`, plus the
/// similarities of the pairs.
struct GraphPair {
  SparseMatrix a;  ///< An entry for each edge.
  SparseMatrix b;
  bool undirected = false;  ///< Each entry stands for both directions, and counts once.
  /// Pairs that are known. Here and below, a facility is a vertex of `a`, and a location one of
  /// `b`.
  std::vector<Pairing> seeds{};
  SparseMatrix similarity{};
  /// Unless both are empty, only vertices with the same number here are matched. Where a group has
  /// more vertices on one side, some of those stay single.
  std::vector<int> a_groups{};
  std::vector<int> b_groups{};
  std::vector<std::string> a_labels{};  ///< For messages: one for each vertex, or none.
  std::vector<std::string> b_labels{};
};

/// How well a vertex's edges support its match.
struct Support {
  int edges = 0;       ///< The vertex's incoming and outgoing edges.
  int matched = 0;     ///< Those whose image is an edge.
  double overlap = 0;  ///< Their part of the overlap.
};

struct Matching {
  std::vector<int> partners;     ///< For each vertex of `a`, its partner in `b`, or kNobody.
  std::vector<Support> support;  ///< For each vertex of `a`.
  Number overlap;
  std::int64_t edges = 0;  ///< The number of edges of `a`.
  std::int64_t matched_edges = 0;
  Result search;  ///< Its cost is the score.
};

/// The QAP whose maximum is the best score. Its locations are the vertices of `b`, and then one for
/// each vertex of `a` that has to stay single. Throws InputError if the pair is inconsistent.
SparseInstance to_instance(const GraphPair& pair);

/// An assignment of `to_instance`'s QAP, for Options::start. It keeps those of `pairs` that the
/// instance allows.
Assignment complete_matching(const SparseInstance& instance, std::span<const Pairing> pairs);

/// Translates an assignment of `to_instance`'s QAP into a matching. It leaves `search` empty.
Matching read_matching(const GraphPair& pair, const Assignment& assignment);

/// Matches rank 0's pair. All ranks get the result.
Matching match(const Executor& executor, const GraphPair& pair, const Options& options = {});

inline Matching match(const GraphPair& pair, const Options& options = {}) {
  return match(Executor(), pair, options);
}

}  // namespace qapx::qap
