// A layout as a picture: its locations and their facilities, the heaviest flows, each facility's
// share of the cost and, against an earlier layout, what moved and what that saves.
#pragma once

#include <span>
#include <string>

#include "qapx/core/qap/model/constrained_instance.hpp"

namespace qapx::io::detail {

struct LayoutFigures;

struct LayoutView {
  std::string name;
  const qap::ConstrainedInstance& instance;  ///< Its origin, if any, is the earlier layout.
  const qap::Assignment& at;
  const Matrix<double>& points;  ///< If there are none, the distances place the locations.
  std::span<const qap::Assignment> others{};  ///< Further layouts, which the page draws too.
};

/// Such as "3 moves save 120 (14.2%) against the start's 845".
std::string describe_moves(int moves, const Number& before, const Number& after, bool maximize);

/// One <svg> element, which is also a complete SVG file.
std::string layout_svg(const LayoutView& view);
std::string layout_svg(const LayoutView& view, const LayoutFigures& figures);

/// A page with the picture, and its figures as tables.
std::string layout_page(const LayoutView& view);

}  // namespace qapx::io::detail
