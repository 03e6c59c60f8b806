// The change points of a recorded series: in its level, its slope or its spread.
#pragma once

#include <cstddef>
#include <vector>

namespace qapx::sst::detail {

/// Throws InputError if so many samples, of all streams together, are too many to hold.
void require_segmentable(std::size_t samples);

/// The places after 0 at which a segment of `samples` starts. The samples must be finite. `day` is
/// as in Rows.
std::vector<std::size_t> segment_starts(std::vector<double> samples, int day);

}  // namespace qapx::sst::detail
