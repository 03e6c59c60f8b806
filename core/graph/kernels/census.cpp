#include "qapx/core/graph/detail/census.hpp"

#include <cmath>
#include <utility>

#include "qapx/core/graph/detail/arrays.hpp"
#include "qapx/core/graph/detail/groups.hpp"

namespace qapx::graph::detail {

Census::Census(const Device& device, IdSet ids)
    : device(device),
      set(std::move(ids)),
      counts(zeros<Offset>(device, "qapx::graph::counts", set.size())) {}

void Census::add(const Buffer<Id>& ids, const Offset* amounts) const {
  const IdSet::Lookup position = set.lookup();
  Offset* const count = counts.data();
  const Id* const id = ids.data();
  for_each(
      device, "qapx::graph::tally", ids.size(), KOKKOS_LAMBDA(std::size_t i) {
        atomic::add<Offset>(count + position(id[i]), amounts != nullptr ? amounts[i] : 1);
      });
}

Census Census::send_to_owners(const Part& part, const std::vector<Id>& splitters,
                              const Buffer<Id>& more) const {
  const Runs out = set.runs(splitters);
  const Runs in = part.peers.incoming(out);
  const Buffer<Id> ids = exchange(part, set.ids(), out, in);
  const Buffer<Offset> amounts = exchange(part, counts, out, in);
  Census own(device, IdSet(device, {&ids, &more}));
  own.add(ids, amounts.data());
  return own;
}

GroupCount count_groups(const Graph& graph, const Buffer<Id>& groups) {
  const Device& device = graph.part.device;
  const Census seen(device, IdSet(device, {&groups}));
  seen.add(groups);
  const Census own = seen.send_to_owners(graph.part, graph.vertices.splitters, Buffer<Id>(device));
  const Offset* const members = own.counts.data();
  const Offset largest = greatest_of(
      device, own.set.size(), KOKKOS_LAMBDA(std::size_t i) { return members[i]; });
  return {std::llround(graph.part.peers.sum(own.set.size())),
          graph.part.peers.max<std::int64_t>(largest)};
}

}  // namespace qapx::graph::detail
