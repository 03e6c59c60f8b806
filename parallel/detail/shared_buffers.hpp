// Host memory that all ranks of a node can reach, with a buffer for each ordered pair of its parts.
// MPI passes a message between such ranks with one core, at a small share of a GPU's copy rate.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "qapx/core/portable/device.hpp"
#include "qapx/parallel/communicator.hpp"

namespace qapx::parallel::detail {

class SharedBuffers {
 public:
  /// For `slots` parts on each rank. There are no buffers on a node that has one rank, more than 16
  /// parts, or too little shared memory. Collective, unlike the destructor.
  SharedBuffers(const Communicator& ranks, int slots, const Device& device);

  /// Empty unless both parts are on this node.
  [[nodiscard]] std::span<std::byte> between(int from, int to) const;

 private:
  int slots_;
  std::vector<int> node_ranks_;  ///< In ascending order.
  std::size_t bytes_each_ = 0;
  std::shared_ptr<void> memory_;
  std::shared_ptr<void> pinned_;
};

}  // namespace qapx::parallel::detail
