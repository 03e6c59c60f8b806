// `qapx solve` with several instances or algorithms: each pair is a task, and the result one table.
#pragma once

#include "qapx/app/solve/options.hpp"

namespace qapx::app::detail {

/// Whether the arguments are several files or a folder, or the algorithms several. Collective.
bool is_contest(const Invocation& call, const SolveOptions& options);

/// Collective.
Exit run_contest(const Invocation& call, const SolveOptions& options);

}  // namespace qapx::app::detail
