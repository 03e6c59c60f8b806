#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "qapx/parallel/communicator.hpp"

namespace qapx::parallel::detail {

/// Deals rank 0's streams to the ranks, whose threads segment them. Rank 0 gets the starts.
std::vector<std::vector<std::int64_t>> segment_streams(const Communicator& ranks,
                                                       std::span<const double> samples, int streams,
                                                       int day);

}  // namespace qapx::parallel::detail
