// A node of the tree, and the count by which a proof accounts for every permutation.
#pragma once

#include "qapx/core/qap/exact/detail/dnn.hpp"

namespace qapx::qap::detail {

/// Pins are the only constraints, so a node can be stored and sent as a list of them.
struct Node {
  std::vector<Pairing> pins;
  Cost bound = -kMaxCost;
  std::int64_t copies = 1;  ///< The nodes that it stands for by symmetry, modulo kModulus.
  /// Probes are explored first, as a sample that estimates the tree's size.
  bool is_probe = false;
  std::shared_ptr<const WarmStart> start{};

  [[nodiscard]] int depth() const { return static_cast<int>(pins.size()); }
};

/// Permutations are counted modulo this prime.
inline constexpr std::int64_t kModulus = (std::int64_t{1} << 61) - 1;

inline std::int64_t add_counts(std::int64_t a, std::int64_t b) { return (a + b) % kModulus; }
std::int64_t multiply_counts(std::int64_t a, std::int64_t b);

/// The number of permutations that a node stands for in a problem of this size, modulo kModulus.
std::int64_t permutations_under(const Node& node, int size);

/// Appends the node in the format of ProofState::open, in terms of the problem that `root` was made
/// from.
void append_node(const Root& root, const Node& node, std::vector<std::int64_t>& words);

/// Throws InputError unless the words are nodes of this problem.
std::vector<Node> read_nodes(const Root& root, std::span<const std::int64_t> words);

}  // namespace qapx::qap::detail
