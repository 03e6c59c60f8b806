// The size of the tree so far, and what that says of the rest.
#pragma once

#include <span>

#include "qapx/core/qap/exact/proof_state.hpp"

namespace qapx::qap::detail {

struct DepthCensus {
  DepthTally done;
  std::int64_t open = 0;
  std::int64_t probes = 0;  ///< The open nodes that are probes: see Node::is_probe.
};

DepthTally& operator+=(DepthTally& total, const DepthTally& more);

/// The sum over all depths.
DepthCensus sum_depths(std::span<const DepthCensus> depths);

struct Forecast {
  double nodes = 0;
  double seconds = 0;  ///< The time that one GPU or one core would need.
};

/// Estimates the work under the open nodes. Nodes of one depth are taken in random order, so those
/// that are done are a sample of them (Knuth, 1975; Chen, 1992). It is too low while probes are
/// open.
Forecast forecast(std::span<const DepthCensus> depths);

}  // namespace qapx::qap::detail
