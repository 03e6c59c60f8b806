// A caller's own plan, made of the pieces in core/compat/plans.hpp. On a grid the hops from a
// corner are a vertex's row plus its column.
#include <gtest/gtest.h>

#include "qapx/core/graph/generators.hpp"
#include "qapx/core/graph/programs/paths.hpp"
#include "qapx/core/graph/run.hpp"
#include "qapx/parallel/crew.hpp"

namespace qapx::graph::detail {
namespace {

constexpr int kSide = 30;

const parallel::Communicator* ranks = nullptr;
const parallel::DeviceSet* devices = nullptr;

using Plan = std::function<void(const Graph&, LocalSearch<Bfs>&, GhostNews<Bfs>&)>;

void expect_hops_of_a_grid(const Plan& plan) {
  parallel::run_parts(*ranks, *devices, [&](const Part& part) {
    const Graph graph = build(part, generate(part, {Recipe::Kind::grid, kSide}), needs_of<Bfs>());
    LocalSearch<Bfs> search(graph, {0});
    GhostNews<Bfs> news(graph);
    start_values(graph, Bfs{0}, search.values());
    search.clear();
    search.wake(0);
    plan(graph, search, news);
    const std::vector<Id> ids = graph.vertices.ids.read();
    const std::vector<std::uint32_t> hops = search.values().read();
    EXPECT_EQ(part.peers.sum(ids.size()), kSide * kSide);
    for (std::size_t v = 0; v < ids.size(); ++v)
      EXPECT_EQ(hops[v], ids[v] / kSide + ids[v] % kSide);
  });
}

TEST(GhostNews, CarriesASearchThroughAllParts) {
  expect_hops_of_a_grid([](const Graph& graph, LocalSearch<Bfs>& search, GhostNews<Bfs>& news) {
    for (double heard = 1; heard > 0;) {
      search.run(HUGE_VAL, false);
      const std::vector<News<Bfs>> items = news.exchange(search.values().data());
      search.hear(news.upload(items));
      heard = graph.part.peers.sum(items.size());
    }
  });
}

TEST(GhostNews, LetsASearchSettleFromHalfway) {
  expect_hops_of_a_grid([](const Graph& graph, LocalSearch<Bfs>& search, GhostNews<Bfs>& news) {
    search.run(HUGE_VAL, false);
    Monitor monitor(graph.part.peers, {});
    monitor.begin();
    settle(graph, Bfs{0}, search, news, Window(graph, Window::Start::warm), monitor);
  });
}

}  // namespace
}  // namespace qapx::graph::detail

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  ::testing::InitGoogleTest(&argc, argv);
  int failed = 0;
  {
    const qapx::parallel::Communicator world(MPI_COMM_WORLD);
    const qapx::parallel::DeviceSet three(world, {0, 0, 0});
    qapx::graph::detail::ranks = &world;
    qapx::graph::detail::devices = &three;
    failed = RUN_ALL_TESTS();
  }
  MPI_Finalize();
  return failed;
}
