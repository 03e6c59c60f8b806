// Which vector instructions the CPU kernels use. Each has a version for every set.
#pragma once

#include <string_view>
#include <vector>

namespace qapx {

/// The sets among "avx512", "avx2" and "baseline" that this processor supports, fastest first.
std::vector<std::string_view> instruction_set_names();

/// The fastest, unless QAPX_SIMD names another. Throws InputError if the processor lacks that.
std::string_view chosen_instruction_set_name();

}  // namespace qapx
