#pragma once

#include <string>

#include "qapx/io/qap/names.hpp"
#include "qapx/io/qap/solution.hpp"

namespace qapx::io::detail {

/// The answer in the object that `solve` and `eval` write: its `assignment` by labels if it has
/// one, or else its `permutation`. Messages name the file `name`.
Solution parse_json_solution(const std::string& text, const std::string& name,
                             const Names& facilities, const Names& locations, int count);

}  // namespace qapx::io::detail
