// Where the boxes of a picture's locations go.
#pragma once

#include <complex>
#include <vector>

#include "qapx/core/qap/model/instance.hpp"

namespace qapx::io::detail {

/// In pixels, right and down.
using Position = std::complex<double>;

struct BoxPlan {
  std::vector<Position> centres;
  Position extent;  ///< All boxes lie between 0 and this.
  /// If there are several: the top left corner of each floor, and its height.
  std::vector<std::pair<Position, double>> floors{};
};

/// Keeps the shape of the `points`, or of the distances if there are none, and moves boxes of this
/// size apart where they would overlap. Floors stand side by side.
BoxPlan place_boxes(const Matrix<double>& points, const qap::Values& distance, Position box);

}  // namespace qapx::io::detail
