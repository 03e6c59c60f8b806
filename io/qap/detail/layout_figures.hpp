// What a layout's picture and its page both tell.
#pragma once

#include "qapx/core/qap/model/detail/floor_plan.hpp"
#include "qapx/io/qap/detail/picture.hpp"

namespace qapx::io::detail {

inline constexpr int kMostBoxes = 400;  ///< Beyond this, locations are small squares without text.

inline std::string figure(double value) { return fmt::format("{:.10g}", value); }

struct LayoutFigures {
  explicit LayoutFigures(const LayoutView& view);

  [[nodiscard]] double percent(int facility) const {
    return total > 0 ? 100 * shares[facility] / total : 0;
  }

  Number cost;
  std::vector<double> shares;
  double total = 0;  ///< The sum of the absolute values of `shares`.
  std::vector<int> by_share;
  std::vector<qap::detail::PairFlow> flows;
  int moves = 0;
  std::string saving;
};

}  // namespace qapx::io::detail
