// Which vector instructions the CPU kernels use. Each has a version for every set.
#pragma once

#include <string_view>
#include <vector>

namespace qapx {

/// Of "avx512", "avx2" and "baseline", those that this processor runs, from the fastest on.
std::vector<std::string_view> instruction_set_names();

/// The fastest, unless QAPX_SIMD names another. Throws InputError if the processor lacks that.
std::string_view chosen_instruction_set_name();

}  // namespace qapx
