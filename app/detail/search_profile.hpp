// What the profile holds for the QAP search, and how `solve` uses it.
#pragma once

#include "qapx/app/profile.hpp"
#include "qapx/parallel/qap/solver.hpp"

namespace qapx::app {

/// Returns `setup` with the profile's values for these devices and this problem. If the searches
/// must be repeatable (`fixed`), it takes only the values that cannot change their results.
/// Collective.
parallel::SolverSetup with_profile(const Invocation& call, const parallel::DeviceSet& devices,
                                   const qap::Problem& problem, parallel::SolverSetup setup,
                                   bool fixed);

namespace detail {

parallel::SolverSetup with_values(parallel::SolverSetup setup, const io::TunedValues& values);

io::ProfileKey search_key(const parallel::DeviceSet& devices, const qap::Model& model,
                          qap::Algorithm algorithm);

}  // namespace detail
}  // namespace qapx::app
