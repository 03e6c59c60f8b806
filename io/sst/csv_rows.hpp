// Rows of samples or scores as CSV.
#pragma once

#include <span>
#include <string>

#include "qapx/core/sst/rows.hpp"

namespace qapx::io {

/// The line of names above the lines of `append_csv`.
std::string csv_header(const std::string& time, std::span<const std::string> columns);

/// Adds a line for each row: its time, or else its number, and its share of `values`. NaN is an
/// empty cell. With `single`, values have the digits of single precision.
void append_csv(std::string& text, const sst::Rows& rows, bool timed,
                std::span<const double> values, bool single);

}  // namespace qapx::io
