// Multilevel graph bisection: heavy edges are contracted until the graph is small, that graph is
// split, and Fiduccia-Mattheyses passes refine the split at each level of uncoarsening.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "qapx/core/portable/random.hpp"

namespace qapx::map {

struct Edge {
  int to;
  float weight;
};

/// An undirected graph without loops, in which both ends list each edge.
class Adjacency {
 public:
  [[nodiscard]] int size() const { return static_cast<int>(starts_.size()) - 1; }
  [[nodiscard]] std::size_t arcs() const { return edges_.size(); }
  [[nodiscard]] std::span<const Edge> operator[](int vertex) const {
    return {edges_.data() + starts_[vertex], edges_.data() + starts_[vertex + 1]};
  }

  /// Vertices are built in order: `add` their edges, then `end_vertex`.
  void add(int to, double weight) { edges_.push_back({to, static_cast<float>(weight)}); }
  void end_vertex() { starts_.push_back(edges_.size()); }

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<Edge> edges_;
};

/// The side, 0 or 1, of each vertex.
using Sides = std::vector<std::uint8_t>;

/// A bisection problem. A split costs the weights of the edges that it cuts, plus `tolls[v]` for
/// each vertex v on side 1.
struct Bisection {
  Adjacency graph;
  std::vector<double> tolls;
  int least = 0;  ///< Side 0 must have from `least` to `most` vertices.
  int most = 0;
};

/// The best of `tries` new splits and of `start`, which is refined and wins ties. `start` may be
/// empty, or break the bounds.
Sides bisect(const Bisection& task, int tries, const Sides& start, Random& random);

/// The same, but returns an empty split if `stop` returns true. On a large graph, `stop` is polled
/// between passes.
Sides bisect(const Bisection& task, int tries, const Sides& start, Random& random,
             const std::function<bool()>& stop);

}  // namespace qapx::map
