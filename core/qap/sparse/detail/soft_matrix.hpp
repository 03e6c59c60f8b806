// A doubly stochastic matrix on a device: a facility's row holds its share of each location.
#pragma once

#include "qapx/core/portable/device.hpp"
#include "qapx/core/qap/sparse/detail/meter.hpp"
#include "qapx/core/qap/sparse/detail/view.hpp"

namespace qapx::qap::detail {

class SparseProblem;  // Its header uses std::ranges, which hipcc 5.2 cannot compile.

class SoftMatrix {
 public:
  /// A row's largest share among the locations that are vacant.
  struct Choice {
    int location;
    float share;
  };

  static std::size_t bytes(int size);

  /// What the meter counts for an iteration.
  static double operations(const DeviceTraits& device, const SparseProblem& problem);

  /// The problem is a matching, with `view` on the device. The shares begin even, but for `noise`
  /// in their logarithms.
  SoftMatrix(const Device& device, const SparseProblem& problem, const SparseView& view,
             float noise, std::uint64_t key);

  /// Moves the logarithms of the shares by `step` of the way to -beta times the cost's gradient,
  /// and then balances them. If the meter runs out first, the shares stay as they were.
  void iterate(float beta, float step, Meter& meter);

  /// `vacant` is 1 or 0 for each location.
  [[nodiscard]] std::vector<Choice> choices(const std::vector<float>& vacant) const;

 private:
  void balance() const;

  Device device_;
  SparseView view_;
  int pitch_;
  double operations_;
  Buffer<float> shares_;
  Buffer<float> product_;
  Buffer<float> logarithms_;
  Buffer<float> row_factors_;
  Buffer<float> column_factors_;
  Buffer<float> column_prices_;
  Buffer<Choice> choices_;
};

}  // namespace qapx::qap::detail
