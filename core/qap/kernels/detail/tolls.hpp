// The cuts' contribution to the block of the lifted matrix that belongs to two facilities.
//
// Let s(i, k) be 1 if a region's border separates the facilities i and k. For any three, no s
// exceeds the sum of the other two, and all three sum to at most 2. With Lagrange multipliers,
// these triangle inequalities add a cost, called a toll, to each pair of facilities for each border
// that separates them.
#pragma once

#include "qapx/core/qap/kernels/detail/face.hpp"

namespace qapx::qap::detail {

/// Inequality 0 bounds s(low, middle), 1 bounds s(low, high), 2 s(middle, high) and 3 their sum.
template <class Real>
QAPX_INLINE Real toll_on_side(const Multipliers& multipliers, int side) {
  const auto& [first, second, third, all] = multipliers.at;
  const Real own = side == 0 ? first : side == 1 ? second : third;
  return Real{all} + 2 * own - (Real{first} + second + third);
}

/// The multipliers of the triple of i, k and a third facility, and the side that i and k make in
/// it.
struct Corner {
  QAPX_INLINE Corner(const LiftedShape& shape, int i, int k, int third) {
    using Byte = std::uint8_t;
    const int low = least(least(i, k), third);
    const int high = greatest(greatest(i, k), third);
    const Triple triple{Byte(low), Byte(i + k + third - low - high), Byte(high)};
    first = static_cast<std::size_t>(triple.rank()) * shape.regions;
    side = third == high ? 0 : third == low ? 2 : 1;
  }

  std::size_t first;  ///< The index of the triple's multipliers for region 0.
  int side;
};

/// Calls visit(multipliers, side) in one region for each triple that contains i and k, which must
/// differ.
template <class Visit>
QAPX_INLINE void each_triple_of(const LiftedShape& shape, const Multipliers* multipliers, int i,
                                int k, int region, const Visit& visit) {
  QAPX_UNROLL_BY(4)
  for (int third = 0; third < shape.size; ++third) {
    if (third == i || third == k) continue;
    const Corner corner(shape, i, k, third);
    visit(multipliers[corner.first + region], corner.side);
  }
}

/// The sum of the tolls of any set of borders, looked up four at a time.
template <class Real>
class TollTable {
 public:
  static constexpr std::size_t kBytes = 4 * 32 * sizeof(Real);

  /// Builds the table in `scratch`, and ends with a barrier.
  template <class Team>
  QAPX_INLINE TollTable(const Team& team, const Real* tolls, int regions, std::byte* scratch)
      : sums_(reinterpret_cast<Real*>(scratch)), groups_(regions / 4) {
    team.each(4 * regions, [&](int index) {
      Real sum = 0;
      for (int bit = 0; bit < 4; ++bit)
        sum += (index >> bit & 1) != 0 ? tolls[index / 16 * 4 + bit] : 0;
      sums_[index] = sum;
    });
    team.barrier();
  }

  [[nodiscard]] QAPX_INLINE Real operator()(std::uint32_t borders) const {
    Real sum = 0;
    for (int group = 0; group < groups_; ++group)
      sum += sums_[16 * group + (borders >> 4 * group & 15)];
    return sum;
  }

 private:
  Real* sums_;
  int groups_;
};

/// Calls body(regions) with the shape's number of regions, above 0, as a constant.
template <class Body>
void with_regions(const LiftedShape& shape, const Body& body) {
  if (shape.regions == 8) body(std::integral_constant<int, 8>());
  if (shape.regions == 16) body(std::integral_constant<int, 16>());
  if (shape.regions == 32) body(std::integral_constant<int, 32>());
}

}  // namespace qapx::qap::detail
