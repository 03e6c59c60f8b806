#include "qapx/core/graph/kernels/vertices.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "qapx/core/graph/kernels/sorting.hpp"

namespace qapx::graph {
namespace {

constexpr double kVertexWork = 2;  // In edge ends.
constexpr double kHubFactor = 4;   // Of the degree that edges meet over the mean one.

struct Census {
  IdSet set;
  Buffer<Offset> degrees;  ///< Edge ends at each id, repeated edges included.
};

/// Adds amounts[i], or 1 if there are none, to the degree of ids[i].
void tally(const Device& device, const Census& census, const Buffer<Id>& ids,
           const Offset* amounts = nullptr) {
  const IdSet::Lookup position = census.set.lookup();
  Offset* const degree = census.degrees.data();
  const Id* const id = ids.data();
  for_each(
      device, "qapx::graph::tally", ids.size(), KOKKOS_LAMBDA(std::size_t i) {
        atomic::add<Offset>(degree + position(id[i]), amounts != nullptr ? amounts[i] : 1);
      });
}

Census empty_census(const Device& device, const IdSet& set) {
  Census census{set, {device, "qapx::graph::degrees", set.size()}};
  census.degrees.zero();
  return census;
}

/// The declared ids below `id`.
Id declared_below(const Edges& edges, Id id) {
  return std::min(id - std::min(id, edges.first_declared), edges.declared);
}

/// The edge ends at the ids below each of a census, and then all of them.
Buffer<Offset> ends_before(const Device& device, const Census& seen) {
  const std::size_t count = seen.set.size();
  Buffer<Offset> ends(device, "qapx::graph::ends", count + 1);
  Offset* const before = ends.data();
  const Offset* const degree = seen.degrees.data();
  // A listed vertex may have no edge.
  exclusive_scan(
      device, "qapx::graph::sum_ends", ends.size(),
      KOKKOS_LAMBDA(std::size_t i) { return i < count && degree[i] > 0 ? degree[i] : Offset{1}; },
      KOKKOS_LAMBDA(std::size_t i, std::size_t sum) { before[i] = sum; });
  return ends;
}

/// The work at the ids below each of `bounds`, summed over the parts.
std::vector<double> work_below(const Part& part, const Edges& edges, const Census& seen,
                               const Buffer<Offset>& ends, const std::vector<Id>& bounds) {
  const Buffer<Id> asked(part.device, "qapx::graph::splitters", bounds);
  Id* const bound = asked.data();
  const Id* const id = seen.set.ids().data();
  const std::size_t count = seen.set.size();
  const Offset* const before = ends.data();
  for_each(
      part.device, "qapx::graph::ends_below", bounds.size(),
      KOKKOS_LAMBDA(std::size_t k) { bound[k] = before[lower_bound(id, count, bound[k])]; });
  std::vector<double> work;
  for (const Offset below : asked.read()) {
    const auto declared = static_cast<double>(declared_below(edges, bounds[work.size()]));
    work.push_back(static_cast<double>(below) + kVertexWork * declared / part.peers.count());
  }
  part.peers.sum(work);
  return work;
}

/// Bisects for all splitters at once, with one sum over the parts in each step.
std::vector<Id> choose_splitters(const Part& part, const Edges& edges, const Census& seen) {
  const int parts = part.peers.count();
  if (parts == 1) return {};
  const Buffer<Offset> ends = ends_before(part.device, seen);
  const double share = work_below(part, edges, seen, ends, {~Id{0}}).front() / parts;
  Id last = edges.first_declared + edges.declared;
  if (seen.set.size() > 0) last = std::max(last, seen.set.ids().read(seen.set.size() - 1, 1)[0]);

  std::vector<Id> low(parts - 1, 0);
  std::vector<Id> high(parts - 1, part.peers.max(last));
  std::vector<Id> middles(parts - 1);
  while (low != high) {
    for (int k = 0; k + 1 < parts; ++k) middles[k] = std::midpoint(low[k], high[k]);
    const std::vector<double> work = work_below(part, edges, seen, ends, middles);
    for (int k = 0; k + 1 < parts; ++k) {
      if (work[k] >= share * (k + 1)) {
        high[k] = middles[k];
      } else if (low[k] < high[k]) {
        low[k] = middles[k] + 1;
      }
    }
  }
  return low;
}

/// The declared ids that this part owns.
Buffer<Id> own_declared(const Part& part, const Edges& edges, const std::vector<Id>& splitters) {
  const std::size_t self = part.peers.self();
  const Id begin = self == 0 ? 0 : declared_below(edges, splitters[self - 1]);
  const Id end = self == splitters.size() ? edges.declared : declared_below(edges, splitters[self]);
  require_room(part, 0, static_cast<double>(end - begin), false);
  Buffer<Id> ids(part.device, "qapx::graph::declared", end - begin);
  Id* const id = ids.data();
  const Id first = edges.first_declared + begin;
  for_each(
      part.device, "qapx::graph::declare", ids.size(),
      KOKKOS_LAMBDA(std::size_t i) { id[i] = first + i; });
  return ids;
}

Census send_to_owners(const Part& part, const Edges& edges, const Census& seen,
                      const std::vector<Id>& splitters) {
  const Runs out = seen.set.runs(splitters);
  const Runs in = part.peers.incoming(out);
  const Buffer<Id> ids = exchange(part, seen.set.ids(), out, in);
  const Buffer<Offset> degrees = exchange(part, seen.degrees, out, in);
  const Buffer<Id> declared = own_declared(part, edges, splitters);
  Census own = empty_census(part.device, IdSet(part.device, {&ids, &declared}));
  tally(part.device, own, ids, degrees.data());
  return own;
}

/// The number of vertices, and the sums of their degrees and of their squares.
std::array<double, 3> degree_moments(const Part& part, const Buffer<Offset>& degrees) {
  const Offset* const degree = degrees.data();
  const auto first = KOKKOS_LAMBDA(std::size_t i) { return static_cast<double>(degree[i]); };
  const auto second = KOKKOS_LAMBDA(std::size_t i) { return 1.0 * degree[i] * degree[i]; };
  std::array moments{static_cast<double>(degrees.size()),
                     sum_of<double>(part.device, "qapx::graph::moment", degrees.size(), first),
                     sum_of<double>(part.device, "qapx::graph::moment", degrees.size(), second)};
  part.peers.sum(moments);
  return moments;
}

void number(const Device& device, const Census& own, bool hubs_first, const Vertices& vertices) {
  constexpr Offset kLargest = ~Index{0};
  Buffer<Key> keys(device, "qapx::graph::order", own.set.size());
  Key* const key = keys.data();
  const Offset* const degree = own.degrees.data();
  for_each(
      device, "qapx::graph::order", keys.size(), KOKKOS_LAMBDA(std::size_t i) {
        key[i] = (hubs_first ? kLargest - least(degree[i], kLargest) : 0) << 32 | i;
      });
  if (hubs_first) sort(device, keys);
  const Key* const order = keys.data();
  const Id* const rising_id = own.set.ids().data();
  Id* const id = vertices.ids.data();
  Index* const rising = vertices.rising.data();
  for_each(
      device, "qapx::graph::number", keys.size(), KOKKOS_LAMBDA(std::size_t v) {
        const auto position = static_cast<Index>(order[v]);
        id[v] = rising_id[position];
        rising[position] = v;
      });
}

}  // namespace

Vertices assign_vertices(const Part& part, const Edges& edges) {
  const Device& device = part.device;
  const IdSet seen_ids(device, {&edges.sources, &edges.targets, &edges.listed});
  require_room(part, edges.sources.size(), seen_ids.size(), edges.weighted);
  const Census seen = empty_census(device, seen_ids);
  tally(device, seen, edges.sources);
  tally(device, seen, edges.targets);

  const std::vector<Id> splitters = choose_splitters(part, edges, seen);
  const Census own = send_to_owners(part, edges, seen, splitters);
  const auto [count, ends, squares] = degree_moments(part, own.degrees);
  Vertices vertices{splitters,
                    {device, "qapx::graph::ids", own.set.size()},
                    {device, "qapx::graph::rising", own.set.size()},
                    squares / std::max(1.0, ends),
                    static_cast<Index>(own.set.size())};
  number(device, own, vertices.met_degree * count > kHubFactor * ends, vertices);
  return vertices;
}

}  // namespace qapx::graph
