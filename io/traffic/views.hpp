#pragma once

#include <string_view>

#include "qapx/core/stats/group.hpp"
#include "qapx/io/report/page.hpp"

namespace qapx::io {

inline constexpr std::string_view kTrafficWorkload = "traffic";

/// Adds a section on one run of each study of traffic among the groups.
void add_traffic(Page& page, const std::vector<stats::Group>& groups);

}  // namespace qapx::io
