#pragma once

#include <cstdint>
#include <string_view>

#include "qapx/core/portable/random.hpp"

namespace qapx::detail {

/// Folds the text's bytes into a running hash. Logs and checkpoints hold such hashes, so it must
/// not change.
inline std::uint64_t hash_text(std::uint64_t hash, std::string_view text) {
  for (const char byte : text) hash = subkey(hash, static_cast<unsigned char>(byte));
  return hash;
}

}  // namespace qapx::detail
