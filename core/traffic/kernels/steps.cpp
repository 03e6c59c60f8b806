// One step of the queue model.
#include "qapx/core/traffic/simulation/detail/letters.hpp"

namespace qapx::traffic::kernels {
namespace {

QAPX_INLINE void apply_here(const Queues& queues, Change change) {
  const std::uint32_t index = change.index;
  if (change.kind == Change::entered) {
    const std::uint32_t count = queues.entries[index].fresh_count;
    queues.receive(index, queues.take_fresh(index), count);
  } else if (change.kind == Change::left) {
    queues.make_room(index, atomic::plain_swap(&queues.exits[index].freed, 0U));
  } else {
    queues.park(index);
  }
}

/// A link's change is noted once, however many steps pass before its letter is written.
QAPX_INLINE void reserve_letter(const Queues& queues, Change change) {
  queues.letters[atomic::add(&queues.counters->letters, 1U)] = {
      change, atomic::add(&queues.counters->words, detail::letter_words(queues, change))};
}

/// The nodes of a warp wait for each other, as each takes branches of its own. Where a GPU has
/// threads to spare, only every 2^shift-th one therefore gets a node.
int spacing_shift(const DeviceTraits& traits, Node nodes) {
  const std::size_t threads = std::size_t{512} * traits.units;
  int shift = 0;
  while (1 << shift < kDeviceWarpSize && std::size_t{nodes} << (shift + 1) <= threads) ++shift;
  return shift;
}

}  // namespace

void step(const Device& device, const State& state, Time now, int turn) {
  const Queues queues{state};
  const DeviceTraits& traits = device.traits();
  const int shift = spacing_shift(traits, state.roads.nodes);
  // Another part's nodes never wake.
  for_each(
      device, "qapx::traffic::move", std::size_t{state.roads.nodes} << shift,
      KOKKOS_LAMBDA(std::size_t i) {
        const auto node = static_cast<Node>(i >> shift);
        if (std::size_t{node} << shift == i && queues.wakes[node] <= now)
          queues.move(node, now, turn);
      });
  // Only the device knows how many changes there are.
  const std::uint32_t lanes = traits.units * (traits.is_gpu() ? 256 : 1);
  for_each(
      device, "qapx::traffic::pass_on", lanes, KOKKOS_LAMBDA(std::size_t lane) {
        if (lane == 0) queues.counters->changes[1 - turn] = 0;
        const std::uint32_t count = queues.counters->changes[turn];
        for (std::size_t i = lane; i < count; i += lanes) {
          const Change change = queues.changes[i];
          if (queues.owners == nullptr || queues.addressee(change) == queues.self) {
            apply_here(queues, change);
          } else {
            reserve_letter(queues, change);
          }
        }
      });
}

}  // namespace qapx::traffic::kernels
