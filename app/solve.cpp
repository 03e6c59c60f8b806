// qapx solve: a quadratic assignment problem from a file, from tables or built in.
#include "qapx/app/commands.hpp"
#include "qapx/app/solve/detail/contest.hpp"
#include "qapx/app/solve/detail/input.hpp"
#include "qapx/io/qap/checkpoint.hpp"
#include "qapx/parallel/qap/detail/portfolio_job.hpp"

namespace qapx::app {
namespace {

Exit solve(const Invocation& call) {
  const SolveOptions options(call);
  if (detail::is_contest(call, options)) return detail::run_contest(call, options);
  return detail::search(call, options, [&](FileRoles& files, const auto& saved) {
    const bool portfolio = saved ? io::is_portfolio_checkpoint(*saved)
                                 : qap::detail::allow_portfolio(
                                       detail::library_options(options, options.solver, nullptr));
    return detail::load_to_solve(
        call, options, files, portfolio && !options.exact ? detail::kLargestDense : qap::kMaxSize);
  });
}

}  // namespace

const Command kSolve{
    "solve",
    "[INSTANCE...]",
    "Solve a quadratic assignment problem.",
    "  mpirun -n 8 qapx tai50a --time-limit 30 -o tai50a.sln\n"
    "  qapx nug30.dat --exact --checkpoint nug30.ckpt\n"
    "  qapx nug30.dat --runs 30 --log runs.h5\n"
    "  qapx solve --flow flow.csv --distance distance.csv --fix Entrance=A1\n"
    "  qapx --flow flow.csv --distance rooms.csv --start now.csv --max-moves 4 -o plan.html\n"
    "  mpirun -n 8 qapx qaplib/ --algorithm tabu,memetic --runs 10 -o table.tex\n",
    true,
    add_solve_options,
    solve};

}  // namespace qapx::app
