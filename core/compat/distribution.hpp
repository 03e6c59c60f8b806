// The name of release 0.1 for what stats/distribution.hpp defines.
#pragma once

#include "qapx/core/stats/distribution.hpp"

namespace qapx::stats {

using Law = Distribution;

}  // namespace qapx::stats
