// Long work is cut into slices of measured length, between which a job can stop. No result depends
// on where the cuts fall.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>

#include "qapx/core/peers.hpp"
#include "qapx/core/traffic/router.hpp"

namespace qapx::traffic::detail {

inline constexpr double kSliceSeconds = 0.25;

/// The size of the next slice, after `done` items of a slice of `size` took `seconds`.
inline std::size_t next_slice(std::size_t size, std::size_t done, double seconds,
                              double wanted_seconds = kSliceSeconds) {
  constexpr double kMostGrowth = 4;
  if (done < size && seconds < wanted_seconds)
    return size;  // The work ran out early, so its time says little.
  const double growth = std::min(wanted_seconds / std::max(seconds, 1e-9), kMostGrowth);
  return static_cast<std::size_t>(std::max(growth * static_cast<double>(done), 1.0));
}

/// Calls Router::plan on all parts. They vote between slices, and all stop if `go_on` returns false
/// on one. `go_on` gets the fraction of this part's requests that is done. Collective.
PlannedRoutes plan_together(Peers& peers, Router& router, std::span<const Request> requests,
                            RoutePool& pool, const std::function<bool(double)>& go_on);

}  // namespace qapx::traffic::detail
