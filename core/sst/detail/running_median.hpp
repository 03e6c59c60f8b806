// The running median of a recorded series, and the filter for spikes that is built on it.
#pragma once

#include <cstddef>
#include <vector>

namespace qapx::sst::detail {

/// The median of the 2 * `reach` + 1 values nearest to place `t`. `room` is scratch space.
double median_near(const std::vector<double>& x, std::size_t t, std::size_t reach,
                   std::vector<double>& room);

/// Hampel's filter, which clips spikes of one or two samples and keeps steps.
void clip_spikes(std::vector<double>& x);

}  // namespace qapx::sst::detail
