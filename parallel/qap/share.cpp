#include "qapx/parallel/qap/share.hpp"

#include <algorithm>

#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"

namespace qapx::parallel {
namespace {

constexpr std::int64_t kMostWalkers = std::int64_t{1} << 24;  ///< On one device.

struct Capacity {
  int rank;
  std::int64_t at_once;
  std::int64_t most;
};

std::size_t matrix_entries(const qap::Model& model) {
  const std::size_t side = model.size() + 32;
  return side * side;
}

/// The bytes of one pool's tables. On a CPU, the host copy that they are built in counts too.
std::size_t table_bytes(const DeviceSlot& slot, const qap::Model& model) {
  const std::size_t tables = (3 * model.terms + 1) * matrix_entries(model) * (model.narrow ? 4 : 8);
  return slot.device.traits().is_gpu() ? tables : 2 * tables;
}

/// Memory that searches may take: three quarters of what the matrices leave.
std::size_t room(const DeviceSlot& slot, const qap::Model& model) {
  std::size_t used = usable_threads(slot, model) * table_bytes(slot, model);
  // A CPU's searches also share its memory with the problem and the model.
  if (!slot.device.traits().is_gpu()) used += 6 * matrix_entries(model) * sizeof(qap::Cost);
  const std::size_t memory = slot.memory * slot.sharing_ranks;
  return (memory - std::min(memory, used)) / 4 * 3;
}

}  // namespace

int usable_threads(const DeviceSlot& slot, const qap::Model& model) {
  return static_cast<int>(
      std::clamp<std::size_t>(slot.memory / 4 / table_bytes(slot, model), 1, slot.threads));
}

Division divide_searches(const Communicator& ranks, const DeviceSet& devices,
                         const qap::Model& model, const qap::Params& params, std::int64_t searches,
                         qap::TeamChoice teams) {
  Division division;
  std::vector<Capacity> capacities;
  ranks.agree([&] {
    for (const DeviceSlot& slot : devices.slots()) {
      const qap::Footprint footprint = qap::footprint({model, params, slot.device.traits(), teams});
      division.bytes_per_search = footprint.bytes_per_search();
      const std::int64_t most =
          std::min(kMostWalkers / footprint.members,
                   static_cast<std::int64_t>(room(slot, model) / division.bytes_per_search));
      const std::int64_t at_once = std::min<std::int64_t>(
          most, std::max(footprint.resident / footprint.members, usable_threads(slot, model)));
      // Processes take turns on a GPU, so one of them runs all its searches.
      capacities.push_back(
          {ranks.rank(), slot.first_rank ? std::max<std::int64_t>(1, at_once) : 0, most});
    }
  });
  capacities = ranks.gather(capacities);
  ranks.broadcast_resized(capacities);
  ranks.broadcast(division.bytes_per_search);

  std::int64_t total = 0;
  for (const Capacity& capacity : capacities) total += capacity.at_once;
  division.searches = searches > 0 ? searches : total;

  std::int64_t before = 0;
  std::int64_t first = 0;
  for (const Capacity& capacity : capacities) {
    before += capacity.at_once;
    // Rounding up gives a lone search to rank 0.
    const auto end = static_cast<std::int64_t>(
        divide_up(__int128_t{division.searches} * before, __int128_t{total}));
    if (end - first > capacity.most) {
      throw InputError(
          "{} searches of {:.3g} MB each do not fit a device of rank {}, which holds {}; "
          "lower {} or {}",
          end - first, static_cast<double>(division.bytes_per_search) / 1e6, capacity.rank,
          capacity.most, option_name("searches"), option_name("population"));
    }
    if (end == first && capacity.at_once > 0) ++division.idle_devices;
    if (capacity.rank == ranks.rank())
      division.local.push_back({first, static_cast<int>(end - first)});
    first = end;
  }
  return division;
}

}  // namespace qapx::parallel
