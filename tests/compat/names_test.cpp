// What has moved or been renamed since release 0.1, used as that release had it.
#include <boost/program_options/parsers.hpp>
#include <gmock/gmock.h>

#include "qapx/app/solve/outcome.hpp"
#include "qapx/app/tune/profile.hpp"
#include "qapx/core/graph/kernels/forest.hpp"
#include "qapx/core/graph/kernels/poll.hpp"
#include "qapx/core/qap/kernels/walk.hpp"
#include "qapx/core/qap/simd/lanes.hpp"
#include "qapx/core/stats/fit.hpp"
#include "qapx/core/stats/law.hpp"

namespace qapx {
namespace {

using ::testing::ElementsAre;

static_assert(qap::WalkGenes::kParts == 6);
static_assert(std::is_class_v<qap::WalkKernel<qap::Lanes<std::int32_t>, false>>);
static_assert(std::is_same_v<decltype(stats::Fit::law), stats::Law>);
static_assert(std::is_function_v<decltype(stats::fit_laws)>);
static_assert(std::is_function_v<decltype(qap::make_walk)>);
static_assert(std::is_function_v<decltype(qap::walk_footprint)>);
static_assert(std::is_function_v<decltype(graph::find_roots)>);

std::vector<std::int64_t> use_old_loops(const Device& device) {
  const Buffer<std::int64_t> words(device, "words", 4);
  std::int64_t* const word = words.data();
  running_sum(
      device, "sum", 4, KOKKOS_LAMBDA(std::size_t i) { return 10 * (i + 1); },
      KOKKOS_LAMBDA(std::size_t i, std::size_t before) { word[i] = before; });
  for_each(
      device, "change", 1, KOKKOS_LAMBDA(std::size_t) {
        word[0] = first_not_below<std::int64_t>(word, 4, 11);
        atomic::swap_if<std::int64_t>(word + 1, 10, 5);
        atomic::lower<std::int64_t>(word + 3, 40);
      });
  return words.read();
}

TEST(Release01, TheLoopsKeepTheirNames) {
  EXPECT_THAT(use_old_loops(Device()), ElementsAre(2, 5, 30, 40));
}

TEST(Release01, ACommandOfOnesOwnCanStillSolveAndReport) {
  app::po::options_description described;
  app::add_solve_options(described);
  described.add_options()("json", app::po::bool_switch())("quiet", app::po::bool_switch());
  const parallel::Communicator world(MPI_COMM_WORLD);
  app::Invocation call{world, {}, "mine", {}, {"tai12a"}};
  app::po::store(app::po::parsed_options(&described), call.options);
  const app::SolveOptions options(call);
  app::SolveTask task(call, options);
  task.set_target(call, options);
  EXPECT_EQ(task.stop_cost(), 224416);
  EXPECT_TRUE(task.proves_optimal(224416));

  const parallel::DeviceSet devices(world, {});
  parallel::QapSolver solver(world, devices, task.loaded.formulation.problem(), options.solver);
  app::SolveOutcome outcome(call, options, task, devices, solver);
  qap::RunSpec spec = options.spec;
  spec.goal.target = task.stop_cost();
  solver.run(spec, outcome.callbacks(0));
  ::testing::internal::CaptureStdout();
  EXPECT_EQ(outcome.finish(1), app::Exit::done);
  EXPECT_THAT(::testing::internal::GetCapturedStdout(),
              ::testing::StartsWith("tai12a: cost 224416 (optimal)"));
  EXPECT_EQ(qap::describe_params().size(), 15);
}

}  // namespace
}  // namespace qapx
