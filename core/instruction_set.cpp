#include "qapx/core/instruction_set.hpp"

#include <cstdlib>

#include "qapx/core/error.hpp"

namespace qapx {

std::vector<std::string_view> instruction_set_names() {
  std::vector<std::string_view> names;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
      names.emplace_back("avx512");
    }
    names.emplace_back("avx2");
  }
#endif
  names.emplace_back("baseline");
  return names;
}

std::string_view chosen_instruction_set_name() {
  const char* const wanted = std::getenv("QAPX_SIMD");
  for (const std::string_view name : instruction_set_names()) {
    if (wanted == nullptr || name == wanted) return name;
  }
  throw InputError("QAPX_SIMD={}: give avx512, avx2 or baseline, as this processor allows", wanted);
}

}  // namespace qapx
