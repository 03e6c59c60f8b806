// Permutations on a device, which make random swaps by the Metropolis rule.
#pragma once

#include "qapx/core/portable/device.hpp"
#include "qapx/core/qap/problem.hpp"
#include "qapx/core/qap/sparse/detail/view.hpp"

namespace qapx::qap::detail {

/// How the swaps of a sweep, one try for each facility, are shared among threads.
enum class Sweep {
  in_turn,    ///< One thread has a replica, and tries one swap after the other.
  by_team,    ///< A team has a replica, and tries all swaps at once.
  by_device,  ///< The same, by all threads of the device.
};

struct ReplicaLayout {
  Sweep sweep = Sweep::in_turn;
  int count = 1;
};

ReplicaLayout usual_layout(const DeviceTraits& device, int facilities);

class Replicas {
 public:
  /// `view` is in the device's memory. Gains are counted in whole multiples of `quantum`.
  Replicas(const Device& device, const SparseView& view, ReplicaLayout layout, double quantum);

  [[nodiscard]] const ReplicaLayout& layout() const { return layout_; }

  /// Makes every replica this permutation, with no gain.
  void load(const Permutation& permutation);

  /// Has each replica try about `tries` swaps, and returns the actual number. Threads that share a
  /// replica make whole sweeps.
  std::int64_t advance(std::int64_t tries, float temperature, std::uint64_t key);

  /// By how much each replica's cost has fallen.
  [[nodiscard]] std::vector<double> gains() const;

  /// Makes each replica r a copy of replica `parents[r]`. A replica that is copied must be its own
  /// parent.
  void adopt(const std::vector<int>& parents);

  [[nodiscard]] Permutation permutation(int replica) const;

 private:
  Device device_;
  SparseView view_;
  ReplicaLayout layout_;
  double quantum_;
  Buffer<int> locations_;
  Buffer<int> holders_;
  Buffer<std::int64_t> gains_;
  Buffer<int> parents_;
  Buffer<int> partners_;
  Buffer<float> deltas_;
  Buffer<std::uint64_t> claims_;
  std::int64_t tries_ = 0;  ///< The swaps that each replica has tried since `load`.
};

}  // namespace qapx::qap::detail
