// The name of release 0.1 for what stats/fit.hpp declares.
#pragma once

#include "qapx/core/stats/fit.hpp"

namespace qapx::stats {

inline std::vector<Fit> fit_laws(const Sample& sample) { return fit_distributions(sample); }

}  // namespace qapx::stats
