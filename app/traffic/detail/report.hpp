#pragma once

#include <vector>

#include "qapx/app/command.hpp"
#include "qapx/core/stats/group.hpp"
#include "qapx/io/report/page.hpp"

namespace qapx::app::detail {

/// Adds to the page what changed between runs of traffic, and how each fits --counts. Returns the
/// same for --json.
Json compare_traffic(const Invocation& call, const std::vector<stats::Group>& groups,
                     io::Page& page);

}  // namespace qapx::app::detail
