// A proof under way, as a checkpoint holds it. Nothing in it depends on the ranks.
#pragma once

#include <cstdint>
#include <vector>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap {

/// The work on the finished nodes of one depth.
struct DepthTally {
  std::int64_t nodes = 0;
  std::int64_t children = 0;
  std::int64_t enumerated = 0;   ///< Further nodes, in the subtrees that enumeration finished.
  std::int64_t relaxed = 0;      ///< The nodes that took the DNN bound.
  std::int64_t iterations = 0;   ///< Iterations of the DNN bound.
  std::int64_t nanoseconds = 0;  ///< The time that one GPU or one core spent on them.
};

struct ProofPoint {
  double seconds = 0;
  Cost bound = 0;
  Cost cost = 0;
  std::int64_t nodes = 0;
};

struct ProofState {
  /// For each open node its depth, bound and copies, and then a facility and a location for each
  /// pin.
  std::vector<std::int64_t> open;
  std::int64_t covered = 0;  ///< The permutations under closed nodes, modulo 2^61 - 1.
  std::vector<DepthTally> depths;
  std::vector<ProofPoint> trace;
};

}  // namespace qapx::qap
