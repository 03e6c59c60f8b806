// The GPU's shape of the shortest-route search, on a team of host threads.
#include "qapx/core/traffic/planners/band.hpp"

#include <atomic>

#include <gtest/gtest.h>

#include "qapx/core/traffic/planners/shortest.hpp"

#include "support/host_roads.hpp"
#include "support/host_team.hpp"
#include "support/random_roads.hpp"

namespace qapx::traffic {
namespace {

struct HostAtomics {
  template <class T>
  static T add(T* word, T amount) {
    return std::atomic_ref(*word).fetch_add(amount);
  }
  template <class T>
  static T clear_bits(T* word, T bits) {
    std::this_thread::yield();
    return std::atomic_ref(*word).fetch_and(~bits);
  }
  template <class T>
  static T lower(T* word, T value) {
    T seen = std::atomic_ref(*word).load();
    while (value < seen && !std::atomic_ref(*word).compare_exchange_weak(seen, value)) {
    }
    return seen;
  }
};

template <bool kGuided>
void check_on_threads(std::uint64_t seed, int threads, Cost band) {
  Network network = testing::random_roads(120, seed);
  for (Road& road : network.links) road.time += 1;
  const testing::HostRoads host(network);
  const Context context{host.roads, seed, band, 1};
  std::vector<std::byte> memory(1 << 16);
  std::vector<std::uint64_t> slots(2 * static_cast<std::size_t>(threads));
  testing::on_host_threads(threads, [&](const testing::HostThread& thread) {
    Team team(thread, slots.data());
    Workspace workspace(memory.data(), nullptr, 0);
    Path path(context.roads, workspace);
    Shortest<Band<HostAtomics>, kGuided> planner(context, workspace);
    for (std::uint32_t k = 0; k < 24; ++k) {
      const Query query{k * 37 % network.nodes, k / 3 * 13, k, 3, k % 3 > 0};
      path.clear();
      const bool found = planner.plan(team, query, path);
      if (!team.leads()) continue;
      double time = found ? 0 : HUGE_VAL;
      for (std::uint32_t i = 0; i < path.size(); ++i) time += network.links[path[i]].time;
      EXPECT_EQ(time, testing::times_to(network, query.to)[query.from])
          << "seed " << seed << ", query " << k;
      EXPECT_TRUE(!found || path.answers(query, context.roads));
    }
  });
}

TEST(Band, FindsShortestRoutesWithAnyTeamAndWidth) {
  for (int seed = 0; seed < 5; ++seed) {
    check_on_threads<false>(seed, 2 + seed % 4, 1 + 6 * seed);
    check_on_threads<true>(seed, 2 + seed % 4, 1 + 6 * seed);
  }
}

}  // namespace
}  // namespace qapx::traffic
