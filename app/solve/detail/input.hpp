// What `qapx solve` reads on rank 0, and the library's options that follow from it and the flags.
#pragma once

#include <optional>

#include "qapx/app/qap_input.hpp"
#include "qapx/app/solve/options.hpp"
#include "qapx/qap.hpp"

namespace qapx::app::detail {

struct SolveInput {
  /// Reads the input files, and checks that the output files can be written.
  SolveInput(const Invocation& call, const SolveOptions& options);

  LoadedInstance loaded;
  std::optional<qap::Snapshot> resume;
  qap::Permutation start;
  std::uint64_t seed = 0;
  double time_limit;
};

/// `setup` has the profile's values. `input` is null on all ranks but the first.
qap::Options library_options(const SolveOptions& options, const parallel::SolverSetup& setup,
                             const SolveInput* input);

}  // namespace qapx::app::detail
