// Communities of high modularity, by Louvain's method (Blondel, Guillaume, Lambiotte and Lefebvre)
// with Leiden's refinement (Traag, Waltman and van Eck).
//
// On each level, vertices move between communities while that gains. The communities are then split
// into connected groups, which become the vertices of the next level, and start there in the same
// communities. When no two vertices gain by joining, the vertices are the answer.
//
// The input's vertices made their choice before the upper levels merged communities. So a first
// pass only finds where to start, and a second one lets them choose again.
#include <utility>

#include "qapx/core/graph/algorithm.hpp"
#include "qapx/core/graph/detail/louvain/moves.hpp"

namespace qapx::graph::detail {
namespace louvain {
namespace {

/// A level ends after a sweep that gains less than kLeastGain in modularity, or after kMostSweeps.
constexpr double kLeastGain = 5e-3;
constexpr int kMostSweeps = 32;

/// Carries the communities `before` over to `level`, where `images` gives each old vertex's new
/// one. Each community gets the number of its member with the least name.
Buffer<Index> carry_over(const Buffer<Index>& before, const Buffer<Index>& images,
                         const Level& level) {
  const Device& device = level.device();
  const std::size_t count = before.size();
  const Index* const community = before.data();
  const Index* const image = images.data();
  const Id* const name = level.names.data();
  const Buffer<Id> least_names(device, "qapx::graph::names", count);
  const Buffer<Index> leaders(device, "qapx::graph::leaders", count);
  Buffer<Index> carried = singletons(level);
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

/// The same for the level's own vertices. Those of the community kNoIndex stay alone.
Buffer<Index> number_by_leaders(const Level& level, const Buffer<Index>& communities) {
  const Index* const community = communities.data();
  const auto image = KOKKOS_LAMBDA(Index v) { return community[v] == kNoIndex ? kNoIndex : v; };
  return carry_over(communities,
                    tabulate<Index>(level.device(), "qapx::graph::images", level.size(), image),
                    level);
}

/// For each input vertex that this part owns, the vertex of the current level that contains it.
struct Members {
  Buffer<Index> vertices;  ///< kNoIndex once that vertex has been dropped.
  Buffer<Id> names;        ///< The names of those vertices.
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

/// The community of every vertex of the input, or kNoIndex if it was dropped. Collective.
Buffer<Index> communities_of(const Members& members, const Partition& partition,
                             const Level& level) {
  const Index* const vertex = members.vertices.data();
  const Index* const community = partition.communities.data();
  const auto own = KOKKOS_LAMBDA(std::size_t v) {
    return vertex[v] == kNoIndex ? kNoIndex : community[vertex[v]];
  };
  return all_gather(*level.part, tabulate<Index>(level.device(), "qapx::graph::communities",
                                                 members.vertices.size(), own));
}

/// The sum of (strength / total)^2 over the vertices that have arcs, or over those that have none.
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

/// One pass from the input graph up through the levels. All but its accessors are collective.
class Pass {
 public:
  Pass(const Graph& graph, double resolution, std::uint64_t key, Monitor& monitor)
      : resolution_(resolution),
        key_(key),
        monitor_(monitor),
        level_(first_level(graph)),
        members_(members_of(level_)),
        partition_(partition_of(level_, singletons(level_))) {}

  /// Starts from the `communities` of an earlier pass instead of from singletons.
  void start_from(const Buffer<Index>& communities) {
    partition_ = partition_of(level_, number_by_leaders(level_, communities));
  }

  /// Coarsens until no two vertices gain by joining, or a level gains less than `least_gain`.
  void climb(double least_gain) {
    for (; !interrupted_; ++levels_) {
      std::optional<Buffer<Index>> groups;
      {
        Mover mover(level_, resolution_, subkey(key_, levels_));
        if (move_vertices(mover) < least_gain && !interrupted_) return;
        groups = mover.refine(partition_);
      }
      if (!groups) return;
      dropped_squares_ += squared_shares(level_, false);
      Contraction contraction = contract(std::move(level_), *groups);
      follow(members_, contraction);
      level_ = std::move(contraction.level);
      partition_ =
          partition_of(level_, carry_over(partition_.communities, contraction.images, level_));
    }
  }

  [[nodiscard]] Buffer<Index> communities() const {
    return communities_of(members_, partition_, level_);
  }

  [[nodiscard]] bool interrupted() const { return interrupted_; }
  [[nodiscard]] std::int64_t levels() const { return levels_; }
  [[nodiscard]] const Buffer<Id>& names() const { return members_.names; }

  /// The modularity with each vertex of the present level as one community.
  [[nodiscard]] double modularity() const {
    const double squares =
        dropped_squares_ + squared_shares(level_, false) + squared_shares(level_, true);
    const double between = share_between(level_);
    return level_.total > 0 ? 1 - between - resolution_ * squares : 0;
  }

 private:
  /// Sweeps the level, and returns the approximate gain in modularity.
  double move_vertices(Mover& mover) {
    double sum = 0;
    double gain = 1;
    for (int sweep = 0; sweep < kMostSweeps && gain >= kLeastGain && !interrupted_; ++sweep) {
      gain = mover.sweep(partition_);
      sum += gain;
      monitor_.last(gain, false, false);
      interrupted_ = level_.part->peers.sum(monitor_.wants_out() ? 1 : 0) > 0;
    }
    return sum;
  }

  double resolution_;
  std::uint64_t key_;
  Monitor& monitor_;
  Level level_;
  Members members_;
  Partition partition_;
  double dropped_squares_ = 0;  ///< The squared shares of the vertices that have been dropped.
  std::int64_t levels_ = 0;
  bool interrupted_ = false;
};

void find_communities(const Graph& graph, const Settings& settings, Monitor& monitor,
                      const Outlet& outlet) {
  monitor.note_full_run();
  monitor.begin();
  std::optional<Pass> pass(std::in_place, graph, settings.resolution, settings.seed, monitor);
  pass->climb(kLeastGain);
  if (!pass->interrupted()) {
    const Buffer<Index> found = pass->communities();
    pass.emplace(graph, settings.resolution, ~settings.seed, monitor).start_from(found);
    pass->climb(0);
  }
  monitor.report("modularity", pass->modularity());
  monitor.report("levels", pass->levels());
  monitor.last(0, !pass->interrupted(), pass->interrupted());
  outlet.groups(gather(graph.part.device, pass->names().data(), graph.vertices.rising));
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
