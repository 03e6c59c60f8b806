// What the profile holds for PageRank: how it is found, and how `graph` uses it.
#pragma once

#include "qapx/app/graph/options.hpp"
#include "qapx/app/tune/options.hpp"
#include "qapx/app/tune/profile.hpp"

namespace qapx::app {

/// Collective.
Exit tune_graph(const Invocation& call, const TuneOptions& options, const std::string& source);

/// Nothing for a job whose every bit must repeat, as bins change the order of additions.
std::optional<graph::Bins> profiled_bins(const Invocation& call, const ProfileFile& profile,
                                         const parallel::DeviceSet& devices,
                                         const GraphOptions& options,
                                         const parallel::BuiltGraph& built);

}  // namespace qapx::app
