// All-or-nothing assignment: free-flow routes for all flows, and the resulting link volumes.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "qapx/core/peers.hpp"
#include "qapx/core/traffic/demand.hpp"

namespace qapx::traffic {

struct Assigned {
  std::uint32_t flow = kNone;  ///< kNone if the job was stopped before this flow was planned.
  std::uint32_t links = 0;
  double cost = 0;               ///< In the network's unit; infinite if there is no route.
  std::uint64_t first_link = 0;  ///< Where its route starts in Assignment::paths.
};

/// Complete on part 0 alone.
struct Assignment {
  std::vector<Assigned> flows;
  std::vector<Link> paths;  ///< Empty unless asked for.
  std::vector<double> volumes;
  std::uint64_t digest = 0;  ///< A hash of all routes.
  std::int64_t searches = 0;
  std::size_t workspace_bytes = 0;  ///< On part 0.
  double planning_seconds = 0;      ///< Without uploading the network and placing landmarks.
  bool stopped = false;
};

/// Each part plans a share of the flows. It calls `go_on` a few times a second with the fraction
/// that is done, and all parts stop if one call returns false. Collective.
Assignment assign(const Part& part, const Network& network, const Demand& demand,
                  const Draws& draws, const PlanSettings& settings, bool keep_paths,
                  const std::function<bool(double)>& go_on);

namespace detail {

/// Volumes are summed in whole millionths, so that their order does not matter.
inline constexpr double kVolumeUnit = 1e-6;

struct Load {
  Route route;
  std::uint32_t flow;
  std::int64_t volume;
};

/// Adds the loads to `volumes` and their hashes to `digest`, and returns their costs.
std::vector<double> apply_loads(const RoutePool& pool, const std::vector<Load>& loads,
                                const Buffer<double>& times, const Buffer<std::int64_t>& volumes,
                                std::uint64_t& digest);

}  // namespace detail
}  // namespace qapx::traffic
