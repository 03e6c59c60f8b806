// qapx/kokkos.hpp, in a program that starts Kokkos itself and never starts MPI.
#include <cmath>
#include <set>

#include <gmock/gmock.h>

#include "qapx/core/qap/model/builtin.hpp"
#include "qapx/kokkos.hpp"

namespace qapx {
namespace {

using ::testing::ElementsAre;
using ::testing::IsSupersetOf;

template <class T>
Kokkos::View<T*> to_view(const std::vector<T>& values) {
  const Kokkos::View<T*> view("values", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

template <class View>
auto to_vector(const View& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return std::vector(host.data(), host.data() + host.size());
}

std::set<std::string> seen;
int depth = 0;

TEST(Views, ASolveFillsTheLocationsAndAToolSeesItsPhases) {
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_push_region_callback([](const char* name) {
    seen.insert(name);
    ++depth;
  });
  tools::set_pop_region_callback([] { --depth; });
  tools::set_begin_parallel_for_callback(
      [](const char* name, std::uint32_t, std::uint64_t*) { seen.insert(name); });

  const qap::Instance instance = qap::builtin_instance("tai12a").value();
  const auto flat = [](const qap::Values& values) {
    const auto entries = std::get<0>(values).values();
    return to_view(std::vector<int>(entries.begin(), entries.end()));
  };
  const auto flow = flat(instance.flow);
  const auto distance = flat(instance.distance);
  using Square = Kokkos::View<const int**, Kokkos::LayoutLeft>;
  const Kokkos::View<int*> locations("locations", 12);
  const qap::Result result = kokkos::solve(kokkos::executor(Space()), Square(flow.data(), 12, 12),
                                           Square(distance.data(), 12, 12), locations);
  tools::set_push_region_callback(nullptr);
  tools::set_pop_region_callback(nullptr);
  tools::set_begin_parallel_for_callback(nullptr);

  EXPECT_EQ(result.cost, Number(std::int64_t{224416}));
  EXPECT_EQ(qap::Formulation(instance).objective(to_vector(locations)), result.cost);
  EXPECT_THAT(seen, IsSupersetOf({"qapx::qap::solve", "qapx::qap::bound", "qapx::qap::set_up",
                                  "qapx::qap::search", "qapx::qap::tabu_search"}));
  EXPECT_EQ(depth, 0);
}

TEST(Views, AGraphIsReadWhereItLiesAndLeftAsItWas) {
  const Executor executor = kokkos::executor(Space());
  const auto from = to_view<std::int64_t>({3, 0, 1, 0});
  const auto to = to_view<std::int64_t>({0, 1, 2, 2});
  const auto weights = to_view<double>({0.5, 1, 2, 7});
  const kokkos::Edges edges(from, to, weights);

  const Kokkos::View<double**, Kokkos::LayoutRight> distances("distances", 5, 2);
  EXPECT_TRUE(kokkos::compute(executor, "sssp", edges, distances, {.sources = {3, 1}}).converged);
  const double no = HUGE_VAL;
  EXPECT_THAT(to_vector(distances), ElementsAre(0.5, no, 1.5, 0, 3.5, 2, 0, no, no, no));
  const Kokkos::View<int*> groups("groups", 5);
  kokkos::compute(executor, "components", edges, groups);
  EXPECT_THAT(to_vector(groups), ElementsAre(0, 0, 0, 0, 4));
  EXPECT_THAT(to_vector(from), ElementsAre(3, 0, 1, 0));
  EXPECT_THAT(to_vector(to), ElementsAre(0, 1, 2, 2));
  EXPECT_THAT(to_vector(weights), ElementsAre(0.5, 1, 2, 7));

  const Kokkos::View<double*> few("few", 3);
  EXPECT_THROW(kokkos::compute(executor, "pagerank", edges, few), InputError);
  EXPECT_THROW(kokkos::compute(executor, "hits", edges, groups), InputError);
  Kokkos::deep_copy(weights, -1);
  EXPECT_THROW(kokkos::compute(executor, "pagerank", edges, distances), InputError);
}

TEST(Views, ScoresAreThoseOfTheHostsCall) {
  constexpr int kRows = 300;
  Random random(1);
  std::vector<double> samples(std::size_t{3} * kRows);
  for (double& sample : samples) sample = random.unit();
  const auto flat = to_view(samples);
  using Table = Kokkos::View<double**, Kokkos::LayoutRight>;
  const Table scores("scores", kRows, 3);
  kokkos::score(kokkos::executor(Space()), Table(flat.data(), kRows, 3), scores, 16);
  EXPECT_THAT(to_vector(scores),
              ::testing::Pointwise(::testing::NanSensitiveDoubleNear(1e-6),
                                   sst::score(samples, 3, {.windows = {16}}).scores));
  int started = 1;
  MPI_Initialized(&started);
  EXPECT_EQ(started, 0);
}

}  // namespace
}  // namespace qapx

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
