// qapx tune --graph: tunes PageRank's kernel, and keeps the result in the profile.
#pragma once

#include "qapx/app/graph/detail/profile.hpp"
#include "qapx/app/profile.hpp"
#include "qapx/app/tune/options.hpp"

namespace qapx::app {

/// Collective.
Exit tune_graph(const Invocation& call, const TuneOptions& options, const std::string& source);

}  // namespace qapx::app
