// One step of the queue model.
#include "qapx/core/traffic/simulation/detail/letters.hpp"
#include "qapx/core/traffic/simulation/detail/post.hpp"

namespace qapx::traffic {
namespace {

/// Nodes take different branches, so those in one warp wait for each other. If a GPU has threads to
/// spare, only every 2^shift-th thread therefore gets a node.
int spacing_shift(const DeviceTraits& traits, Node nodes) {
  const std::size_t threads = std::size_t{512} * traits.units;
  int shift = 0;
  while (1 << shift < kDeviceWarpSize && std::size_t{nodes} << (shift + 1) <= threads) ++shift;
  return shift;
}

}  // namespace

void detail::move_nodes(const Device& device, const State& state, Time now, int turn) {
  const Queues queues{state};
  const int shift = spacing_shift(device.traits(), state.roads.nodes);
  // Another part's nodes never wake.
  for_each(
      device, "qapx::traffic::move", std::size_t{state.roads.nodes} << shift,
      KOKKOS_LAMBDA(std::size_t i) {
        const auto node = static_cast<Node>(i >> shift);
        if (std::size_t{node} << shift != i || queues.wakes[node] > now) return;
        queues.move(node, now, turn);
      });
}

void detail::pass_on_changes(const Device& device, const State& state, int turn) {
  const Queues queues{state};
  // Only the device knows how many changes there are.
  const DeviceTraits& traits = device.traits();
  const std::uint32_t lanes = traits.units * (traits.is_gpu() ? 256 : 1);
  for_each(
      device, "qapx::traffic::pass_on", lanes,
      KOKKOS_LAMBDA(std::size_t lane) { detail::pass_on(queues, turn, lane, lanes); });
}

void kernels::step(const Device& device, const State& state, Time now, int turn) {
  detail::move_nodes(device, state, now, turn);
  detail::pass_on_changes(device, state, turn);
}

}  // namespace qapx::traffic
