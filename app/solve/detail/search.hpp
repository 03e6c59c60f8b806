// The steps that `solve` and `match` share: rank 0 reads, all ranks search, rank 0 writes.
#pragma once

#include <functional>
#include <memory>

#include "qapx/app/detail/subject.hpp"
#include "qapx/app/solve/options.hpp"
#include "qapx/io/log/checkpoint.hpp"

namespace qapx::app::detail {

/// The options that say how long and by which means the portfolio searches.
void add_search_options(po::options_description& options);

/// Reads the subject on rank 0, and registers its files. It is passed the checkpoint of --resume.
using Load =
    std::function<std::unique_ptr<Subject>(FileRoles&, const std::optional<io::Checkpoint>&)>;

/// Collective, as is `search`.
parallel::DeviceSet open_solve_devices(const Invocation& call, const SolveOptions& options,
                                       const std::vector<int>& wanted);

Exit search(const Invocation& call, const SolveOptions& options, const Load& load);

}  // namespace qapx::app::detail
