// Solves a QAP from C++, on communicators of the caller's own: the even ranks place 16 machines
// that form a ring on a 4 x 4 grid, and the odd ranks 36 on a 6 x 6 grid.
//
//   mpirun -n 4 solve-qap
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <mpi.h>

#include "qapx/parallel/qap/solver.hpp"

namespace {

qapx::qap::Problem ring_on_grid(int side) {
  const int n = side * side;
  qapx::qap::Problem problem;
  problem.flow = problem.distance = qapx::Matrix<qapx::qap::Cost>(n, n);
  for (int i = 0; i < n; ++i) {
    problem.flow(i, (i + 1) % n) = 1;
    for (int j = 0; j < n; ++j) {
      problem.distance(i, j) = std::abs(i / side - j / side) + std::abs(i % side - j % side);
    }
  }
  return problem;
}

void solve(MPI_Comm group, int side) {
  const qapx::parallel::Communicator ranks(group);  // A duplicate, which must go before MPI does.
  const qapx::parallel::DeviceSet devices(ranks, {});
  const qapx::qap::Problem problem = ring_on_grid(side);
  qapx::parallel::QapSolver solver(ranks, devices, problem, {});

  qapx::qap::RunSpec spec;
  spec.goal.target = problem.size();  // No two places are nearer than 1.
  spec.time_limit = 60;
  const qapx::qap::Answer best = solver.run(spec).best;
  if (!ranks.is_root()) return;
  std::printf("%d ranks: cost %lld, places", ranks.size(),
              static_cast<long long>(best.finding.cost));
  for (const int place : best.permutation) std::printf(" %d", place);
  std::printf("\n");
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &group);
  try {
    solve(group, rank % 2 == 0 ? 4 : 6);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "solve-qap: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Comm_free(&group);
  MPI_Finalize();
}
