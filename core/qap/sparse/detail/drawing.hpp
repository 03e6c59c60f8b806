// The flows and the locations as clouds of points in one space.
#pragma once

#include "qapx/core/qap/sparse/detail/starts.hpp"

namespace qapx::qap::detail {

using Cloud = std::vector<Point>;

struct Drawing {
  Cloud facilities;        ///< Stretched and turned to cover the places.
  std::vector<int> sites;  ///< As many locations as there are facilities.
  Cloud places;            ///< The points of `sites`.
  int dimensions;
};

/// Embeds the flows and the locations. The result is empty if the meter runs out.
std::optional<Drawing> draw(const Trial& trial);

}  // namespace qapx::qap::detail
