// Bounds and proofs in a report.
#pragma once

#include "qapx/core/stats/group.hpp"
#include "qapx/io/report/page.hpp"

namespace qapx::io::detail {

/// A section for each study of bounds, or of runs that attempted a proof.
void add_proofs(Page& page, const std::vector<stats::Group>& groups);

}  // namespace qapx::io::detail
