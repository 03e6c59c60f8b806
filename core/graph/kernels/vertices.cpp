#include "qapx/core/graph/kernels/vertices.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "qapx/core/graph/detail/arrays.hpp"
#include "qapx/core/graph/detail/census.hpp"
#include "qapx/core/graph/detail/placed_build.hpp"

namespace qapx::graph {
namespace {

using detail::Census;

constexpr double kVertexWork = 2;  // The work of one vertex, counted in edge ends.
// A graph has hubs if met_degree exceeds the mean degree by this factor.
constexpr double kHubFactor = 4;

/// The number of declared ids below `id`.
Id declared_below(const Edges& edges, Id id) {
  return std::min(id - std::min(id, edges.first_declared), edges.declared);
}

/// The exclusive prefix sums of the edge ends at a census's ids, followed by the total.
Buffer<Offset> ends_before(const Device& device, const Census& seen) {
  const Offset* const degree = seen.counts.data();
  // A listed vertex may have no edge.
  return detail::offsets_of(
      device, seen.set.size(),
      KOKKOS_LAMBDA(std::size_t i) { return degree[i] > 0 ? degree[i] : Offset{1}; });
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
  const Id first = edges.first_declared + begin;
  return detail::tabulate<Id>(
      part.device, "qapx::graph::declared", end - begin,
      KOKKOS_LAMBDA(std::size_t i) { return first + i; });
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
  const Offset* const degree = own.counts.data();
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
  return detail::place_vertices(part, edges, std::nullopt);
}

Vertices detail::place_vertices(const Part& part, const Edges& edges, const Splitters& given) {
  const Device& device = part.device;
  const IdSet seen_ids(device, {&edges.sources, &edges.targets, &edges.listed});
  require_room(part, edges.sources.size(), seen_ids.size(), edges.weighted);
  const Census seen(device, seen_ids);  // It counts edge ends, those of repeated edges included.
  seen.add(edges.sources);
  seen.add(edges.targets);

  const std::vector<Id> splitters = given ? *given : choose_splitters(part, edges, seen);
  const Census own = seen.send_to_owners(part, splitters, own_declared(part, edges, splitters));
  const auto [count, ends, squares] = degree_moments(part, own.counts);
  Vertices vertices{splitters,
                    {device, "qapx::graph::ids", own.set.size()},
                    {device, "qapx::graph::rising", own.set.size()},
                    squares / std::max(1.0, ends),
                    static_cast<Index>(own.set.size())};
  number(device, own, vertices.met_degree * count > kHubFactor * ends, vertices);
  return vertices;
}

}  // namespace qapx::graph
