#pragma once

#include <string_view>

#include "qapx/qap.hpp"

namespace qapx::qap::detail {

/// A resumed run keeps what fixes its course. Options may repeat that, but not change it.
void require_same_course(std::string_view name, const Options& options, const Snapshot& saved);

}  // namespace qapx::qap::detail
