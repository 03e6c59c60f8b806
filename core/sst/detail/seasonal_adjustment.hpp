// Takes the season out of a recorded series before it is segmented.
#pragma once

#include <cstddef>
#include <vector>

namespace qapx::sst::detail {

/// Subtracts the season from `x`, whose mean is 0. Returns its period, or 0 if there is none.
/// `day` is as in Rows.
double remove_season(std::vector<double>& x, int day);

/// Where the season itself changes, its forecasts are wrong, and their errors become a run of short
/// segments. This reduces each such run among the `starts` in `count` samples to a single start.
std::vector<std::size_t> without_runs(const std::vector<std::size_t>& starts, double period,
                                      std::size_t count);

}  // namespace qapx::sst::detail
