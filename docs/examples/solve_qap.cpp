// Solves a QAP from C++, on communicators of the caller's own: the even ranks place 16 machines
// that form a ring on a 4 x 4 grid, and the odd ranks 36 on a 6 x 6 grid.
//
//   mpirun -n 4 solve-qap
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <mpi.h>

#include "qapx/qap.hpp"

namespace {

qapx::qap::Instance ring_on_grid(int side) {
  const int n = side * side;
  qapx::Matrix<std::int64_t> flow(n, n);
  qapx::Matrix<std::int64_t> distance(n, n);
  for (int i = 0; i < n; ++i) {
    flow(i, (i + 1) % n) = 1;
    for (int j = 0; j < n; ++j) {
      distance(i, j) = std::abs(i / side - j / side) + std::abs(i % side - j % side);
    }
  }
  qapx::qap::Instance instance;
  instance.flow = flow;
  instance.distance = distance;
  return instance;
}

void solve(MPI_Comm group, int side) {
  // It stops at the lower bound. Without `group`, this process would solve alone.
  const qapx::qap::Result result = qapx::qap::solve(group, ring_on_grid(side), {.time_limit = 60});

  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &ranks);
  if (rank != 0) return;
  std::printf("%d ranks: cost %s, places", ranks, qapx::to_string(result.cost).c_str());
  for (const int place : result.assignment) std::printf(" %d", place);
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
