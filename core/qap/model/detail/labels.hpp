#pragma once

#include <span>
#include <string>

namespace qapx::qap::detail {

/// The label, or the number from 1 if there are no labels.
inline std::string label_of(std::span<const std::string> labels, int index) {
  return labels.empty() ? std::to_string(index + 1) : labels[index];
}

}  // namespace qapx::qap::detail
