// A part's share of a plain file, read on several threads.
#pragma once

#include "qapx/io/graph/detail/part.hpp"

namespace qapx::io::detail {

/// Cuts share `index` of `parts` into a piece for each of the source's threads, has `read` take
/// them at once, and joins them in the empty `part`. Returns false, having changed and said
/// nothing, if the share is too small for that, or if a piece has a fault or lacks memory. One
/// thread must then read the share, and so finds its first fault.
bool read_in_pieces(const TextShare& share, int index, int parts, void (*read)(TextShare&, Part&),
                    Part& part);

}  // namespace qapx::io::detail
