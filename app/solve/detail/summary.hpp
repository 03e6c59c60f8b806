// The result of one solve, as text and as JSON.
#pragma once

#include "qapx/app/detail/subject.hpp"

namespace qapx::app::detail {

struct Solved {
  const Subject& subject;
  const JobRecord& job;
  const qap::Result& result;
  const qap::Assignment& start;  ///< Empty if there is none.
};

std::string summary_text(const Solved& solved, bool with_assignment);
Json summary_json(const Solved& solved);

/// Such as ", bound 6010, gap 1.862%, 310 nodes, about 4 s left".
std::string proof_status(const Number& cost, const qap::ProofProgress& proof);

}  // namespace qapx::app::detail
