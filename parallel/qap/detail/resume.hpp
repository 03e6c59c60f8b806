#pragma once

#include <string_view>

#include "qapx/qap.hpp"

namespace qapx::qap::detail {

/// Throws InputError if `options` change a setting that determines the course of the saved run.
/// They may repeat such settings.
void require_same_course(std::string_view name, const Options& options, const Snapshot& saved);

}  // namespace qapx::qap::detail
