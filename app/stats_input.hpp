// What `stats` and `report` share: their options, and the way from their files to an analysis.
#pragma once

#include <vector>

#include "qapx/app/outputs.hpp"
#include "qapx/core/stats/analysis.hpp"

namespace qapx::app {

void add_analysis_options(po::options_description& options);

/// Reads the files that the arguments name, and warns of anything that weakens the analysis.
/// Tuning and stream jobs are no samples of run times: they go to `others`, or else are left out.
std::vector<stats::Group> read_groups(const Invocation& call,
                                      std::vector<LoggedJob>* others = nullptr);

stats::Analysis analyse(const Invocation& call, std::vector<stats::Group> groups);

/// The command's files, with each of its arguments registered as an input.
FileRoles log_roles(const Invocation& call);

}  // namespace qapx::app
