// The means of the graph engine that no built-in algorithm uses: weights in reductions and in
// intersections, and phases on an undirected graph.
#include <gmock/gmock.h>

#include "qapx/core/graph/phases.hpp"
#include "qapx/core/graph/programs/neighbourhoods.hpp"
#include "qapx/graph.hpp"

namespace qapx::graph {
namespace {

using ::testing::ElementsAre;

struct HeaviestLabel : LabelPropagation {
  static constexpr Traits kTraits{
      .weighted = true, .symmetric = true, .reduces = true, .frequencies = true};
};

struct WeighedTriangles : Triangles {
  static constexpr Traits kTraits{.weighted = true, .intersects = true};

  QAPX_INLINE static double corner(double opposite, double left, double right) {
    return 1000 * opposite + left * right;
  }
};

/// The triangles at each vertex, among the vertices of its own core number.
void shell_triangles(const Graph& graph, const Settings&, Monitor& monitor, const Outlet& outlet) {
  const Device& device = graph.part.device;
  Phases phases(graph, monitor);
  const auto cores = phases.along(CoreNumber{}).read();
  phases.narrow(Buffer<Id>(device, "classes", std::vector<Id>(cores.begin(), cores.end())));
  const Buffer<double> triangles = phases.along(Triangles{});
  outlet.column(detail::gather(device, triangles.data(), phases.graph().vertices.rising));
}

/// A clique of 0 to 3, and 4 with edges to two of them.
EdgeList house() {
  return {.sources = {0, 0, 0, 1, 1, 2, 4, 4},
          .targets = {1, 2, 3, 2, 3, 3, 2, 3},
          .weights = {2, 3, 5, 7, 1, 4, 0.5, 6},
          .weighted = true,
          .undirected = true};
}

TEST(Programs, TheMostFrequentValueGoesByWeight) {
  add_algorithm(algorithm_of<HeaviestLabel>("heaviest", ""));
  EXPECT_THAT(compute("heaviest", house(), {.iterations = 1}).values, ElementsAre(3, 2, 1, 4, 3));
}

TEST(Programs, ACornerGetsTheWeightsOfItsTriangle) {
  add_algorithm(algorithm_of<WeighedTriangles>("weighed", ""));
  EXPECT_THAT(compute("weighed", house()).values,
              ElementsAre(12'031, 12'023, 14'063, 12'553, 4003));
}

TEST(Programs, APhaseSeesOnlyTheArcsWithinClasses) {
  Algorithm algorithm = algorithm_of<CoreNumber>("shells", "");
  algorithm.run = shell_triangles;
  add_algorithm(algorithm);
  EXPECT_THAT(compute("shells", house()).values, ElementsAre(3, 3, 3, 3, 0));
}

TEST(Programs, AUsersOwnTakesThePlaceOfABuiltInOneWithItsName) {
  add_algorithm(algorithm_of<Triangles>("kcore", ""));
  EXPECT_THAT(compute("kcore", house()).values, ElementsAre(3, 3, 4, 4, 1));
}

}  // namespace
}  // namespace qapx::graph
