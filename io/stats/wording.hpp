// The names and sentences that the terminal and the page share. Groups are numbered from 1.
#pragma once

#include <cstddef>
#include <string>

#include "qapx/core/stats/analysis.hpp"

namespace qapx::io {

/// The instance and the algorithm, such as "tai25b ga".
std::string study_name(const stats::Group& group);

/// Such as "#3: p = 60, 2 ranks".
std::string group_name(const stats::Analysis& analysis, std::size_t group);

/// The target, the limits and the parameters, as "name=value" pairs.
std::string settings_of(const stats::Group& group);

/// Where doubling the searches stops paying.
std::string doubling_advice(const stats::Analysis& analysis, const stats::Outlook& outlook);

/// What the predicted seconds assume about the speed of a search.
std::string pace_caveat(const stats::Analysis& analysis, const stats::Outlook& outlook);

/// The outcome of the test between two groups.
std::string verdict(const stats::Analysis& analysis, const stats::Contrast& contrast);

std::string p_value_text(double p_value);

/// Such as "95%".
std::string percent(double share);

}  // namespace qapx::io
