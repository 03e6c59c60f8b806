// The definitions of the analysts' algorithms, serially and by other methods than the engine's.
#pragma once

#include <algorithm>
#include <functional>

#include "parallel/graph_references.hpp"

namespace qapx::testing {

class PlainAnalytics : public PlainGraph {
 public:
  explicit PlainAnalytics(const graph::EdgeList& list, bool weighted = false)
      : PlainGraph(list, weighted ? Repeats::add : Repeats::ignore, list.undirected),
        around(ids.size()),
        loops(ids.size()) {
    for (std::size_t from = 0; from < ids.size(); ++from) {
      for (const auto& [to, weight] : out[from]) {
        (to == from ? loops[from] : around[from][to]) += weight;
        if (to != from && !list.undirected) around[to][from] += weight;
      }
    }
  }

  [[nodiscard]] std::vector<graph::Id> propagate_labels(int iterations) const {
    std::vector<graph::Id> labels = ids;
    for (int i = 0; i < iterations; ++i) {
      const std::vector<graph::Id> before = labels;
      for (std::size_t v = 0; v < ids.size(); ++v) {
        std::map<graph::Id, double> votes;
        for (const auto& [u, edges] : around[v]) votes[before[u]] += edges;
        const auto count = [](const auto& vote) { return vote.second; };
        if (!votes.empty()) labels[v] = std::ranges::max_element(votes, {}, count)->first;
      }
    }
    return labels;
  }

  /// Peels off a vertex of least degree, again and again.
  [[nodiscard]] Values core_numbers() const {
    Values degree(ids.size());
    std::set<std::pair<double, std::size_t>> left;
    for (std::size_t v = 0; v < ids.size(); ++v) {
      for (const auto& [u, edges] : around[v]) degree[v] += edges;
      left.emplace(degree[v], v);
    }
    Values cores(ids.size());
    for (double core = 0; !left.empty();) {
      const auto [least, v] = left.extract(left.begin()).value();
      cores[v] = core = std::max(core, least);
      for (const auto& [u, edges] : around[v]) {
        if (left.erase({degree[u], u}) > 0) left.emplace(degree[u] -= edges, u);
      }
    }
    return cores;
  }

  /// The triangles at each vertex, and its clustering coefficient.
  [[nodiscard]] std::pair<Values, Values> triangles() const {
    Values counts(ids.size());
    Values clustering(ids.size());
    for (std::size_t v = 0; v < ids.size(); ++v) {
      const auto k = static_cast<double>(around[v].size());
      for (const auto& [a, edges] : around[v]) {
        const auto& fewer = around[a].size() < around[v].size() ? around[a] : around[v];
        for (const auto& [b, more] : fewer) {
          if (!around[v].contains(b) || !around[a].contains(b)) continue;
          counts[v] += 0.5;
          if (out[a].contains(b)) clustering[v] += 1 / (k * (k - 1));
        }
      }
    }
    return {counts, clustering};
  }

  /// Kosaraju's two searches. A component is named by its least id.
  [[nodiscard]] std::vector<graph::Id> strong_components() const {
    std::vector<std::vector<std::size_t>> in(ids.size());
    std::vector<std::size_t> finished;
    std::vector<bool> seen(ids.size());
    const std::function<void(std::size_t)> visit = [&](std::size_t v) {
      if (seen[v]) return;
      seen[v] = true;
      for (const auto& [to, weight] : out[v]) in[to].push_back(v), visit(to);
      finished.push_back(v);
    };
    for (std::size_t v = 0; v < ids.size(); ++v) visit(v);
    std::vector<graph::Id> names(ids.size());
    for (auto first = finished.rbegin(); first != finished.rend(); ++first) {
      if (!seen[*first]) continue;
      seen[*first] = false;
      std::vector members{*first};
      for (std::size_t k = 0; k < members.size(); ++k) {
        for (const std::size_t u : in[members[k]]) {
          if (seen[u]) seen[u] = false, members.push_back(u);
        }
      }
      const graph::Id name = ids[std::ranges::min(members)];
      for (const std::size_t v : members) names[v] = name;
    }
    return names;
  }

  /// The sum over the sources of their dependencies on each vertex.
  [[nodiscard]] Values dependencies(const std::set<graph::Id>& sources) const {
    Values total(ids.size());
    for (const graph::Id source : sources) {
      const Values hops = dijkstra(index(source));
      std::vector<std::size_t> order(ids.size());
      std::iota(order.begin(), order.end(), 0);
      std::erase_if(order, [&](std::size_t v) { return hops[v] == HUGE_VAL; });
      std::ranges::sort(order, {}, [&](std::size_t v) { return hops[v]; });
      Values paths(ids.size());
      Values dependency(ids.size());
      paths[order.front()] = 1;
      for (const std::size_t v : order) {
        for (const auto& [to, weight] : out[v]) paths[to] += hops[to] == hops[v] + 1 ? paths[v] : 0;
      }
      for (auto v = order.rbegin(); v + 1 != order.rend(); ++v) {
        for (const auto& [to, weight] : out[*v]) {
          if (hops[to] == hops[*v] + 1)
            dependency[*v] += paths[*v] / paths[to] * (1 + dependency[to]);
        }
        total[*v] += dependency[*v];
      }
    }
    return total;
  }

  [[nodiscard]] double modularity(const std::vector<graph::Id>& groups, double resolution) const {
    std::map<graph::Id, double> volumes;
    double within = 0;
    double total = 0;
    for (std::size_t v = 0; v < ids.size(); ++v) {
      double strength = 2 * loops[v];
      within += strength;
      for (const auto& [u, weight] : around[v]) {
        strength += weight;
        within += groups.at(u) == groups.at(v) ? weight : 0;
      }
      volumes[groups.at(v)] += strength;
      total += strength;
    }
    for (const auto& [group, volume] : volumes) within -= resolution * volume * volume / total;
    return total > 0 ? within / total : 0;
  }

  /// Splits each group into its connected pieces, and names each by its least id.
  [[nodiscard]] std::vector<graph::Id> pieces(const std::vector<graph::Id>& groups) const {
    graph::EdgeList within{.vertices = ids};
    for (std::size_t v = 0; v < ids.size(); ++v) {
      for (const auto& [u, weight] : around[v]) {
        if (weight == 0 || groups.at(u) != groups.at(v)) continue;
        within.sources.push_back(ids[u]);
        within.targets.push_back(ids[v]);
      }
    }
    return PlainGraph(within, Repeats::ignore, true).components();
  }

  /// The neighbours either way, with the summed weight of the edges to each.
  std::vector<std::map<std::size_t, double>> around;
  Values loops;
};

}  // namespace qapx::testing
