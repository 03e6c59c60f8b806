// The algorithms of `qapx graph`. Each runs one or more vertex programs and reads out their values.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "qapx/core/graph/graph.hpp"
#include "qapx/core/graph/monitor.hpp"

namespace qapx::graph {

struct Settings {
  std::vector<Id> sources;
  double damping = 0.85;
  bool single_precision = false;
  std::uint64_t seed = 1;
  int sketches = 0;          ///< HADI's sketches per vertex; 0 chooses by the graph's size.
  bool wants_values = true;  ///< If false, the caller needs only the summary.
  double resolution = 1;     ///< Modularity's resolution. A higher one gives smaller communities.
};

/// Receives a part's results. A column is on the part's device, and has one value for each vertex
/// that the part owns, in order of id.
struct Outlet {
  std::function<void(const Buffer<double>&)> column;
  std::function<void(const Buffer<Id>&)> groups;  ///< Receives a column of vertex ids.
  /// Receives the number of ordered pairs of vertices within 0, 1, ... hops in the whole graph.
  std::function<void(std::vector<double>)> neighbourhood;
};

struct Algorithm {
  /// With `sample`, the sources estimate the result for all vertices, and get no column each. If
  /// none is given, all vertices are sources.
  enum class Sources { none, needed, all_by_default, sample };
  enum class Weights { never, on_request, if_present };
  /// Decides how the result is summarised.
  enum class Yields {
    scores,
    distances,
    groups,  ///< Each group is named by the id of one of its members.
    radii,
    values,
    measures,     ///< Ranked like scores, but not saved in checkpoints.
    communities,  ///< Groups whose ids need not be those of members.
  };

  std::string_view name;
  std::string_view summary;
  Needs needs;
  Sources sources;
  Weights weights;
  Yields yields;
  /// Whether it has an exact answer, which it reaches without a tolerance or a limit.
  bool settles;
  /// Collective. It outputs one column for each source, or else the columns named in `columns`.
  void (*run)(const Graph&, const Settings&, Monitor&, const Outlet&);
  std::vector<std::string_view> columns = {"value"};
  bool damped = false;          ///< Whether it uses Settings::damping.
  bool has_resolution = false;  ///< Whether it uses Settings::resolution.
  std::int64_t iterations = 0;  ///< The default number of iterations, unless it is 0.
  bool has_precision = true;    ///< Whether it may use Settings::single_precision.
  bool adds_degrees = false;    ///< Whether its values depend on in-degree plus out-degree.

  /// Whether the values are twice what a user most likely wants, since an undirected graph has
  /// been given with each edge in both directions.
  [[nodiscard]] bool doubles_values(const Counts& counts, bool undirected) const {
    return adds_degrees && !undirected && counts.arcs == counts.edges &&
           counts.edges > counts.loops;
  }

  [[nodiscard]] bool has_column_a_source() const {
    return sources == Sources::needed || sources == Sources::all_by_default;
  }
};

/// Whether an algorithm calls Outlet::groups instead of Outlet::column.
constexpr bool names_vertices(Algorithm::Yields yields) {
  return yields == Algorithm::Yields::groups || yields == Algorithm::Yields::communities;
}

/// Whether the vertices with the greatest values are of most interest.
constexpr bool is_ranked(Algorithm::Yields yields) {
  return yields == Algorithm::Yields::scores || yields == Algorithm::Yields::measures;
}

/// The built-in algorithms, and then those that were added.
const std::vector<Algorithm>& algorithms();

/// Registers an algorithm, and returns true so that it can initialise a static variable. It
/// replaces any of the same name, so a built-in algorithm of a later release never hides a user's.
bool add_algorithm(Algorithm algorithm);

namespace detail {
// Each is defined in a file of kernels.
std::vector<Algorithm> rank_algorithms();
std::vector<Algorithm> path_algorithms();
Algorithm diameter_algorithm();
std::vector<Algorithm> neighbourhood_algorithms();
Algorithm scc_algorithm();
Algorithm betweenness_algorithm();
Algorithm louvain_algorithm();
}  // namespace detail

/// The number of hops at which the neighbourhood function, interpolated linearly, reaches 90% of
/// its last value.
double effective_diameter(const std::vector<double>& pairs);

}  // namespace qapx::graph
