// Which column of a table, or which attribute of a file's edges, holds the weights.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "qapx/io/graph/detail/sample.hpp"
#include "qapx/io/graph/detail/statement.hpp"

namespace qapx::io::detail {

/// Sets the layout's `weight` and `notation`. The ends must be known.
void find_weight_column(const Sampled& names, SampledRows rows, int width, const Statement& said,
                        Layout& layout, Part& part);

/// Sets its `weight_key`, for rows that end in dictionaries.
void find_weight_key(SampledRows rows, Layout& layout, Part& part);

/// The one of the attributes `names` that the source asks for, or that is the weight by its name or
/// as the only one of the `numeric`. Tells of the others. Throws BadLine at `place` if in doubt.
std::optional<int> choose_attribute(const std::vector<std::string>& names,
                                    const std::vector<int>& numeric, const char* place,
                                    const Part& part);

}  // namespace qapx::io::detail
