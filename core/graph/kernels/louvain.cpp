// Communities of high modularity, by Louvain's method (Blondel, Guillaume, Lambiotte and Lefebvre)
// with Leiden's refinement (Traag, Waltman and van Eck).
//
// On each level, vertices move between communities while that gains. The communities are then split
// into connected groups, which become the vertices of the next level, and start there in the same
// communities. When no two vertices gain by joining, the vertices are the answer.
#include <utility>

#include "qapx/core/graph/algorithm.hpp"
#include "qapx/core/graph/detail/louvain/moves.hpp"

namespace qapx::graph::detail {
namespace louvain {
namespace {

/// A level's sweeps end with one that gains less modularity, or after so many.
constexpr double kLeastGain = 1e-3;
constexpr int kMostSweeps = 32;

/// The communities of a contracted level. Each gets the number of its member with the least name.
Buffer<Index> carry_over(const Partition& before, const Contraction& contraction) {
  const Device& device = contraction.level.device();
  const std::size_t count = before.communities.size();
  const Index* const community = before.communities.data();
  const Index* const image = contraction.images.data();
  const Id* const name = contraction.level.names.data();
  const Buffer<Id> least_names(device, "qapx::graph::names", count);
  const Buffer<Index> leaders(device, "qapx::graph::leaders", count);
  Buffer<Index> carried(device, "qapx::graph::communities", contraction.level.size());
  Id* const least_name = least_names.data();
  Index* const leader = leaders.data();
  Index* const next = carried.data();
  fill(device, least_names, ~Id{0});
  for_each(
      device, "qapx::graph::find_leaders", count, KOKKOS_LAMBDA(std::size_t v) {
        if (image[v] == kNoIndex || name[image[v]] >= least_name[community[v]]) return;
        atomic::fetch_min(least_name + community[v], name[image[v]]);
      });
  // In both kernels, vertices with one image write the same value.
  for_each(
      device, "qapx::graph::note_leaders", count, KOKKOS_LAMBDA(std::size_t v) {
        if (image[v] != kNoIndex && name[image[v]] == least_name[community[v]])
          leader[community[v]] = image[v];
      });
  for_each(
      device, "qapx::graph::follow_leaders", count, KOKKOS_LAMBDA(std::size_t v) {
        if (image[v] != kNoIndex) next[image[v]] = leader[community[v]];
      });
  return carried;
}

/// Where the part's own vertices of the input have got to.
struct Members {
  Buffer<Index> vertices;  ///< Of the current level, or kNoIndex once that vertex is dropped.
  Buffer<Id> names;        ///< Of those vertices.
};

Members members_of(const Level& level) {
  const Index first = level.first;
  const Buffer<Index> vertices = tabulate<Index>(
      level.device(), "qapx::graph::members", level.own,
      KOKKOS_LAMBDA(std::size_t v) { return first + v; });
  return {vertices, gather(level.device(), level.names.data(), vertices)};
}

void follow(const Members& members, const Contraction& contraction) {
  Index* const vertex = members.vertices.data();
  Id* const name = members.names.data();
  const Index* const image = contraction.images.data();
  const Id* const new_name = contraction.level.names.data();
  for_each(
      contraction.level.device(), "qapx::graph::follow", members.vertices.size(),
      KOKKOS_LAMBDA(std::size_t v) {
        if (vertex[v] != kNoIndex) vertex[v] = image[vertex[v]];
        if (vertex[v] != kNoIndex) name[v] = new_name[vertex[v]];
      });
}

/// The sum of the squared shares of the total strength, over the vertices with arcs or without.
double squared_shares(const Level& level, bool with_arcs) {
  const Index* const length = level.lengths.data();
  const double* const strength = level.strengths.data();
  const double total = level.total;
  return sum_of<double>(
      level.device(), "qapx::graph::count", level.size(), KOKKOS_LAMBDA(std::size_t v) {
        return (length[v] > 0) == with_arcs ? strength[v] / total * strength[v] / total : 0;
      });
}

/// The share of the total strength that the level's arcs have. Collective.
double share_between(const Level& level) {
  const Adjacency arcs = level.arcs();
  const auto weight = KOKKOS_LAMBDA(std::size_t row) {
    double sum = 0;
    for (Offset arc = arcs.rows.offsets[row]; arc < arcs.rows.ends[row]; ++arc)
      sum += arcs.weight(arc);
    return sum;
  };
  return level.sum(sum_of<double>(level.device(), "qapx::graph::count", level.own, weight)) /
         level.total;
}

void find_communities(const Graph& graph, const Settings& settings, Monitor& monitor,
                      const Outlet& outlet) {
  monitor.note_full_run();
  const auto told_to_stop = [&] { return graph.part.peers.sum(monitor.wants_out() ? 1 : 0) > 0; };
  monitor.begin();
  Level level = first_level(graph);
  const Members members = members_of(level);
  Buffer<Index> communities = singletons(level);
  double squares = 0;  // Of the vertices that have been dropped.
  bool interrupted = false;
  std::int64_t levels = 0;
  for (; !interrupted; ++levels) {
    const Partition partition = partition_of(level, communities);
    std::optional<Buffer<Index>> groups;
    {
      Mover mover(level, settings.resolution, subkey(settings.seed, levels));
      double gain = 1;
      for (int sweep = 0; sweep < kMostSweeps && gain >= kLeastGain && !interrupted; ++sweep) {
        gain = mover.sweep(partition);
        monitor.last(gain, false, false);
        interrupted = told_to_stop();
      }
      groups = mover.refine(partition);
    }
    if (!groups) break;
    squares += squared_shares(level, false);
    Contraction contraction = contract(std::move(level), *groups);
    follow(members, contraction);
    communities = carry_over(partition, contraction);
    level = std::move(contraction.level);
  }

  squares += squared_shares(level, false) + squared_shares(level, true);
  const double between = share_between(level);
  monitor.report("modularity", level.total > 0 ? 1 - between - settings.resolution * squares : 0);
  monitor.report("levels", levels);
  monitor.last(0, !interrupted, interrupted);
  outlet.groups(gather(graph.part.device, members.names.data(), graph.vertices.rising));
}

}  // namespace
}  // namespace louvain

Algorithm louvain_algorithm() {
  Algorithm algorithm{"louvain",
                      "Connected communities of high modularity, by Louvain and Leiden",
                      {.symmetric = true, .mutual = true},
                      Algorithm::Sources::none,
                      Algorithm::Weights::on_request,
                      Algorithm::Yields::communities,
                      true,
                      louvain::find_communities};
  algorithm.has_resolution = true;
  return algorithm;
}

}  // namespace qapx::graph::detail
