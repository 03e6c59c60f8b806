// What the profile holds for the QAP search: how it is found, and how `solve` uses it.
#pragma once

#include "qapx/app/tune/options.hpp"
#include "qapx/parallel/qap/solver.hpp"

namespace qapx::app {

/// Collective.
Exit tune_qap(const Invocation& call, const TuneOptions& options, const std::string& source);

/// `setup` with the profile's values for these devices and this problem. If the searches' course is
/// `fixed`, it takes only what cannot change that. Collective.
parallel::SolverSetup with_profile(const Invocation& call, const parallel::DeviceSet& devices,
                                   const qap::Problem& problem, parallel::SolverSetup setup,
                                   bool fixed);

}  // namespace qapx::app
