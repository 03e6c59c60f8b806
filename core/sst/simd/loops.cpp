#include <algorithm>
#include <string_view>
#include <vector>

#include "qapx/core/instruction_set.hpp"
#include "qapx/core/sst/simd/loops_body.hpp"

namespace qapx::sst {

extern const Loops kAvx512;
extern const Loops kAvx2;
constexpr Loops kBaseline = make_loops("baseline");

const Loops& loops_for([[maybe_unused]] std::string_view name) {
#if defined(__x86_64__)
  if (name == kAvx512.name) return kAvx512;
  if (name == kAvx2.name) return kAvx2;
#endif
  return kBaseline;
}

const Loops& chosen_loops() { return loops_for(chosen_instruction_set_name()); }

std::byte* thread_memory(std::size_t bytes) {
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  thread_local std::vector<Line> lines;
  lines.resize(std::max(lines.size(), bytes / sizeof(Line) + 1));
  return reinterpret_cast<std::byte*>(lines.data());
}

}  // namespace qapx::sst
