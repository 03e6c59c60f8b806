// QAPLIB's instance format: the size n, then the n x n flows and the n x n distances.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "qapx/core/qap/model/instance.hpp"
#include "qapx/core/qap/problem.hpp"

namespace qapx::io {

/// Entries may be real, and rows may wrap. A third matrix holds linear costs. Published files have
/// a few more numbers around the matrices, such as their optimum, which are ignored. Messages name
/// the file `name`, and `note` hears of the third matrix and of numbers below the first line.
qap::Instance parse_dat(std::string_view text, std::string_view name,
                        const std::function<void(std::string_view)>& note);
qap::Instance parse_dat(std::string_view text, std::string_view name);

/// The problem must have neither a linear term nor a constant, which the format cannot hold.
std::string format_dat(const qap::Problem& problem);

}  // namespace qapx::io
