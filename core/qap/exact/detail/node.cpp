#include "qapx/core/qap/exact/detail/node.hpp"

#include "qapx/core/error.hpp"

namespace qapx::qap::detail {

std::int64_t multiply_counts(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<__int128_t>(a) * b % kModulus);
}

std::int64_t permutations_under(const Node& node, int size) {
  std::int64_t count = node.copies;
  for (int free = size - node.depth(); free > 1; --free) count = multiply_counts(count, free);
  return count;
}

void append_node(const Root& root, const Node& node, std::vector<std::int64_t>& words) {
  words.insert(words.end(), {node.depth(), node.bound, node.copies});
  for (const Pairing pin : node.pins) {
    const auto [facility, location] = root.convert(pin);
    words.insert(words.end(), {facility, location});
  }
}

std::vector<Node> read_nodes(const Root& root, std::span<const std::int64_t> words) {
  const auto require = [](bool holds) {
    if (!holds) throw InputError("the checkpoint is damaged: an open node of its proof is invalid");
  };
  const auto next = [&](std::int64_t least, std::int64_t most) {
    require(!words.empty() && words[0] >= least && words[0] <= most);
    return std::exchange(words, words.subspan(1))[0];
  };
  const int n = root.size();
  std::vector<Node> nodes;
  while (!words.empty()) {
    Node& node = nodes.emplace_back();
    node.pins.resize(next(0, n));
    node.bound = next(-5 * kMaxCost, 5 * kMaxCost);
    node.copies = next(1, kModulus - 1);
    std::vector<bool> pinned(n);
    std::vector<bool> taken(n);
    for (Pairing& pin : node.pins) {
      pin =
          root.convert(Pairing{static_cast<int>(next(0, n - 1)), static_cast<int>(next(0, n - 1))});
      require(!pinned[pin.facility] && !taken[pin.location]);
      pinned[pin.facility] = taken[pin.location] = true;
    }
  }
  return nodes;
}

}  // namespace qapx::qap::detail
