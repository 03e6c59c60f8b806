// The planners' kernels, with teams as a GPU cuts them.
#include "qapx/core/traffic/router.hpp"

#include <gtest/gtest.h>

#include "support/host_roads.hpp"
#include "support/random_roads.hpp"

namespace qapx::traffic {
namespace {

TEST(Router, FindsShortestRoutesWithEveryTeamSizeThatUsersMayGive) {
  Network network = testing::random_roads(90, 1);
  for (Road& road : network.links) road.time += 1;
  const testing::HostRoads host(network);
  const Device device;
  for (const char* const planner : {"dijkstra", "astar", "lrta"}) {
    std::vector<Request> requests(12);
    for (std::uint32_t k = 0; k < requests.size(); ++k) {
      requests[k] = {k * 37 % network.nodes, k / 3 * 13, kNone, k, find_planner(planner).value()};
    }
    for (const int threads : {32, 64, 96, 256}) {
      Router router(device, host.roads,
                    {.trials = 100000, .team_size = threads, .scratch = threads != 64, .band = 4});
      RoutePool pool(device);
      const std::vector<Route> routes = router.plan(requests, pool);
      const std::vector<Link> links = pool.links.read(0, pool.used);
      for (std::size_t k = 0; k < routes.size(); ++k) {
        double time = routes[k].first == kNone ? HUGE_VAL : 0;
        for (std::uint32_t i = 0; i < routes[k].length; ++i) {
          time += network.links[links[routes[k].first + i]].time;
        }
        EXPECT_EQ(time, testing::times_to(network, requests[k].to)[requests[k].from])
            << planner << " on " << threads << " threads, request " << k;
      }
    }
  }
}

}  // namespace
}  // namespace qapx::traffic
