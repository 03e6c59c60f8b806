#include "qapx/parallel/qap/share.hpp"

#include <algorithm>

#include "qapx/core/error.hpp"

namespace qapx::parallel {
namespace {

constexpr std::int64_t kMostWalkers = std::int64_t{1} << 24;  ///< On one device.

struct Capacity {
  int rank;
  std::int64_t at_once;
  std::int64_t most;
};

/// Memory that searches may take: three quarters of what the matrices leave.
std::size_t room(const DeviceSlot& slot, const qap::Model& model) {
  const std::size_t side = model.size() + 32;
  const std::size_t tables = (3 * model.terms + 1) * side * side * (model.narrow ? 4 : 8);
  // A CPU's searches share its memory with the problem, the model and the tables' first copy.
  const std::size_t used =
      slot.device.traits().is_gpu() ? tables : 2 * tables + 6 * side * side * 8;
  const std::size_t memory = slot.memory * slot.sharing_ranks;
  return (memory - std::min(memory, used)) / 4 * 3;
}

}  // namespace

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
      const std::int64_t at_once =
          std::min<std::int64_t>(most, footprint.resident / footprint.members);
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
          "lower --searches or --population",
          end - first, static_cast<double>(division.bytes_per_search) / 1e6, capacity.rank,
          capacity.most);
    }
    if (end == first && capacity.at_once > 0) ++division.idle_devices;
    if (capacity.rank == ranks.rank())
      division.local.push_back({first, static_cast<int>(end - first)});
    first = end;
  }
  return division;
}

}  // namespace qapx::parallel
