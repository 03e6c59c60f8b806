#include "qapx/core/map/machine.hpp"

#include <algorithm>
#include <numeric>

#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/detail/compressed.hpp"

namespace qapx::map {

Machine::Machine(std::vector<Host> hosts) : hosts_(std::move(hosts)) {
  std::int64_t total = 0;
  for (const Host& host : hosts_) total += host.slots;
  if (total > qap::kMaxSparseSize) {
    throw InputError("the machine has {} slots, beyond the limit of {}; list only the job's hosts",
                     total, qap::kMaxSparseSize);
  }
  for (int h = 0; h < std::ssize(hosts_); ++h) {
    const Host& host = hosts_[h];
    for (int index = 0; index < host.slots; ++index) {
      const int socket = static_cast<int>(std::int64_t{index} * host.sockets / host.slots);
      const bool follows = index > 0 && slots_.back().socket == socket;
      slots_.push_back(
          {h, index, socket, follows ? slots_.back().first_core + host.cores_per_slot : 0});
    }
  }
}

qap::Hierarchy Machine::hierarchy(const LinkCosts& costs, const qap::Values& between_hosts) const {
  const bool has_switches = qap::rows(between_hosts) == 0;
  qap::Hierarchy tree{Matrix<int>(size(), has_switches ? 3 : 2),
                      {costs.network_switch, costs.host, costs.socket},
                      qap::detail::as_reals(between_hosts)};
  if (has_switches) tree.costs.insert(tree.costs.begin(), costs.network);
  for (int k = 0; k < size(); ++k) {
    int level = 0;
    if (has_switches) tree.parts(k, level++) = hosts_[slots_[k].host].network_switch;
    tree.parts(k, level) = slots_[k].host;
    tree.parts(k, level + 1) = slots_[k].socket;
  }
  return tree;
}

qap::Values Machine::distances(const LinkCosts& costs, const qap::Values& between_hosts) const {
  qap::SparseInstance lone;
  lone.flow.rows = lone.flow.columns = 1;
  lone.distance = hierarchy(costs, between_hosts);
  return qap::to_dense(lone).distance;
}

qap::Assignment Machine::block(int ranks) const {
  qap::Assignment placement(ranks);
  std::iota(placement.begin(), placement.end(), 0);
  return placement;
}

qap::Assignment Machine::round_robin(int ranks) const {
  qap::Assignment placement = block(size());
  std::ranges::stable_sort(placement, {}, [&](int slot) { return slots_[slot].index; });
  placement.resize(ranks);
  return placement;
}

}  // namespace qapx::map
