#pragma once

#include "qapx/core/qap/kernels/tabu_search.hpp"
#include "qapx/core/qap/search/walk_rules.hpp"

namespace qapx::qap {

template <class Deltas, bool AlwaysScratch>
using WalkKernel = TabuSearchKernel<Deltas, AlwaysScratch>;

}  // namespace qapx::qap
