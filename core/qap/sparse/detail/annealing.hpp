// Simulated annealing by sparse swaps. Where a device holds many replicas it is population
// annealing (Hukushima and Iba, 2003): as they cool, the better ones replace the worse.
#pragma once

#include "qapx/core/qap/sparse/detail/meter.hpp"
#include "qapx/core/qap/sparse/detail/problem.hpp"
#include "qapx/core/qap/sparse/detail/replicas.hpp"

namespace qapx::qap::detail {

/// The operations that one try of a swap takes, roughly.
double swap_operations(const SparseProblem& problem);

class Annealer {
 public:
  /// `view` is the problem's view on the device.
  Annealer(const Device& device, const SparseProblem& problem, const SparseView& view);

  /// Cools from the temperature at which `start` accepts the share `heat` of its uphill swaps. A
  /// schedule that the meter has no time for is compressed.
  Permutation anneal(const Permutation& start, double heat, double sweeps, Random& random,
                     Meter& meter);

  [[nodiscard]] std::int64_t evaluations() const { return evaluations_; }

 private:
  std::int64_t advance(std::int64_t tries, double temperature, std::uint64_t key, Meter& meter);
  void resample(std::vector<double>& log_weights, double colder_by, Random& random);

  const SparseProblem& problem_;
  Replicas replicas_;
  double try_operations_;
  std::int64_t evaluations_ = 0;
};

}  // namespace qapx::qap::detail
