// What `qapx solve` reads on rank 0, and the library's options that follow from it and the flags.
#pragma once

#include <optional>

#include "qapx/app/solve/detail/search.hpp"
#include "qapx/app/solve/options.hpp"
#include "qapx/qap.hpp"

namespace qapx::app::detail {

/// The seconds to which a sample may be extended if the user gives no time limit. A sample can be
/// slow on a CPU, where its searches take turns.
inline constexpr double kLongestSample = 300;

struct SolveInput {
  /// Reads the input files, and checks that the output files can be written.
  SolveInput(const Invocation& call, const SolveOptions& options, const Load& load);

  std::shared_ptr<const Subject> subject;
  std::optional<qap::Snapshot> resume;
  qap::Assignment warm_start;
  std::uint64_t seed = 0;
  double time_limit;
};

/// The instance of `solve`, which is sparse if it lists more than `largest_dense` locations.
std::unique_ptr<Subject> load_to_solve(const Invocation& call, const SolveOptions& options,
                                       FileRoles& files, int largest_dense);

/// `setup` has the profile's values. `input` is null on all ranks but the first.
qap::Options library_options(const SolveOptions& options, const parallel::SolverSetup& setup,
                             const SolveInput* input);

}  // namespace qapx::app::detail
