// The algorithms of `qapx graph`: programs, with what it takes to run them and to read them out.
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
  int sketches = 0;          ///< Of HADI, for each vertex; 0 fits them to the graph's size.
  bool wants_values = true;  ///< If not, an algorithm may skip what only they need.
  double resolution = 1;     ///< Of modularity. More gives smaller communities.
};

/// Takes a part's results. Columns lie on its device, with a value for each own vertex, by rising
/// id.
struct Outlet {
  std::function<void(const Buffer<double>&)> column;
  std::function<void(const Buffer<Id>&)> groups;  ///< A column that names vertices.
  /// The ordered pairs of vertices within 0, 1, ... hops, in the whole graph.
  std::function<void(std::vector<double>)> neighbourhood;
};

struct Algorithm {
  /// A `sample` stands for all vertices, which are the default, and gets no columns of its own.
  enum class Sources { none, needed, all_by_default, sample };
  enum class Weights { never, on_request, if_present };
  /// Decides how the result is summarised.
  enum class Yields {
    scores,
    distances,
    groups,  ///< Each has the id of a member.
    radii,
    values,
    measures,     ///< Ranked as scores are, but a checkpoint keeps none.
    communities,  ///< Groups with any ids.
  };

  std::string_view name;
  std::string_view summary;
  Needs needs;
  Sources sources;
  Weights weights;
  Yields yields;
  /// Whether it has an exact answer, which it reaches without a tolerance or a limit.
  bool settles;
  /// Collective. It gives a column for each source, or else those named in `columns`.
  void (*run)(const Graph&, const Settings&, Monitor&, const Outlet&);
  std::vector<std::string_view> columns = {"value"};
  bool damped = false;          ///< Whether it uses Settings::damping.
  bool has_resolution = false;  ///< Whether it uses Settings::resolution.
  std::int64_t iterations = 0;  ///< If not 0, it makes so many unless a limit is given.
  bool has_precision = true;    ///< Whether it may use Settings::single_precision.
  bool adds_degrees = false;    ///< Whether its values rest on in-degree plus out-degree.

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

/// Whether an algorithm gives Outlet::groups, in place of columns.
constexpr bool names_vertices(Algorithm::Yields yields) {
  return yields == Algorithm::Yields::groups || yields == Algorithm::Yields::communities;
}

/// Whether the vertices with the greatest values are of most interest.
constexpr bool is_ranked(Algorithm::Yields yields) {
  return yields == Algorithm::Yields::scores || yields == Algorithm::Yields::measures;
}

/// The built-in algorithms, and then those that were added.
const std::vector<Algorithm>& algorithms();

/// For a static initialiser in a user's source file. It takes the place of one with the same name,
/// so a built-in algorithm of a later release never hides it. It returns true.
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

/// Where the line through the values of a neighbourhood function reaches 90% of the last.
double effective_diameter(const std::vector<double>& pairs);

}  // namespace qapx::graph
