#include "qapx/core/instruction_set.hpp"
#include "qapx/core/qap/simd/lanes_body.hpp"

namespace qapx::qap {

extern const InstructionSet kAvx512;
extern const InstructionSet kAvx2;
constexpr InstructionSet kBaseline = make_instruction_set("baseline");

const InstructionSet& instruction_set([[maybe_unused]] std::string_view name) {
#if defined(__x86_64__)
  if (name == kAvx512.name) return kAvx512;
  if (name == kAvx2.name) return kAvx2;
#endif
  return kBaseline;
}

const InstructionSet& chosen_instruction_set() {
  return instruction_set(chosen_instruction_set_name());
}

}  // namespace qapx::qap
