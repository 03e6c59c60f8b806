// The problem in the form that the bounds and the tree need.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "qapx/core/qap/model/detail/subproblem.hpp"

namespace qapx::qap::detail {

/// Long computations poll this, and end early when it returns true.
using GiveUp = std::function<bool()>;

/// Sets of locations, on whose borders the DNN bound's cuts are defined.
struct Regions {
  static constexpr int kMost = 32;

  int count = 0;
  std::vector<std::uint32_t> of_location;  ///< Bit r says that it lies in region r.
  double misfit = 1;  ///< The share of the distances that crossing their borders does not explain.
};

/// Regions whose borders add up to the distances as nearly as possible: the rows and columns of a
/// grid, or clusters and half-planes.
Regions find_regions(const Matrix<Cost>& distance);

struct Orientation {
  bool transposed = false;  ///< Whether the flows look more like distances than the distances do.
  /// The regions of the more distance-like matrix, or none if cuts would gain nothing.
  Regions regions;
};

/// Only the DNN bound needs it, and it takes O(n^4) time. The diagonals are zero.
Orientation find_orientation(const Problem& problem);

/// The given problem with its diagonals moved into the linear term. All costs stay the same.
class Root {
 public:
  explicit Root(const Problem& given);

  /// Takes the regions, and lets facilities and locations change places if need be. Call it once.
  void orient(Orientation orientation);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] int size() const { return problem_.size(); }
  [[nodiscard]] const Regions& regions() const { return regions_; }
  [[nodiscard]] bool transposed() const { return transposed_; }

  /// Any two costs differ by a multiple of it.
  [[nodiscard]] Cost step() const { return step_; }

  /// The least value of at least `bound` that a cost could have.
  [[nodiscard]] Cost round_up(Cost bound) const;
  /// The same for `constant` + `rest`. It returns -kMaxCost if `rest` is not finite.
  [[nodiscard]] Cost round_up(Cost constant, double rest) const;

  // These convert between the given problem and this one. Each is its own inverse.
  [[nodiscard]] Permutation convert(const Permutation& permutation) const;
  [[nodiscard]] Pairing convert(Pairing pairing) const;

 private:
  Problem problem_;
  Regions regions_;
  bool transposed_ = false;
  Cost step_ = 1;
  Cost some_cost_ = 0;
};

}  // namespace qapx::qap::detail
