// This folder keeps what earlier releases offered and qapx itself no longer calls.
#include "qapx/core/graph/shortcut.hpp"

#include <algorithm>

#include "qapx/core/graph/detail/pointer_jumping.hpp"

namespace qapx::graph {

void shortcut(Peers& peers, std::span<const Id> before, std::span<Id> now) {
  const Part part{Device(), SIZE_MAX, peers};
  const auto upload = [&](std::span<const Id> labels) {
    return Buffer(part.device, "qapx::graph::labels", std::vector(labels.begin(), labels.end()));
  };
  const Id share = peers.max(before.empty() ? 0 : std::ranges::max(before)) / peers.count();
  std::vector<Id> splitters;
  for (int q = 1; q < peers.count(); ++q) splitters.push_back(q * share);
  const Buffer<Id> labels = upload(now);
  detail::jump_labels(part, splitters, upload(before), labels);
  std::ranges::copy(labels.read(), now.begin());
}

}  // namespace qapx::graph
