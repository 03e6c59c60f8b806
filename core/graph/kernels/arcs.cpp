#include "qapx/core/graph/kernels/arcs.hpp"

#include <bit>
#include <utility>

namespace qapx::graph {
namespace {

/// The input's edges, seen as arcs. Those from `turned_from` on are turned round.
struct ArcSource {
  const Id* sources;
  const Id* targets;
  const double* weights;
  std::size_t edges;
  std::size_t turned_from;
  Cargo cargo;

  [[nodiscard]] QAPX_INLINE std::size_t edge(std::size_t i) const {
    return i < edges ? i : i - edges;
  }
  [[nodiscard]] QAPX_INLINE Id source(std::size_t i) const {
    return (i < turned_from ? sources : targets)[edge(i)];
  }
  [[nodiscard]] QAPX_INLINE Id target(std::size_t i) const {
    return (i < turned_from ? targets : sources)[edge(i)];
  }
  [[nodiscard]] QAPX_INLINE double load(std::size_t i) const {
    if (cargo == Cargo::origin) return i < edges ? 1 : 0;
    const bool repeats_loop = i >= edges && source(i) == target(i);
    return repeats_loop && cargo == Cargo::summed_weight ? 0 : weights[edge(i)];
  }
};

struct Owner {
  const Id* splitters;
  std::size_t count;

  QAPX_INLINE std::size_t operator()(Id id) const {
    return id == ~Id{0} ? count : lower_bound(splitters, count, id + 1);
  }
};

struct Routed {
  Buffer<Id> sources;
  Buffer<Id> targets;
  Buffer<double> cargo;
};

/// Chooses an arc's counter. Each owner has one for each stripe of the arcs, to avoid contention on
/// a few words.
struct Counter {
  static constexpr std::size_t kStripeArcs = 256;

  Owner owner;
  std::size_t stripes;  ///< A power of 2.

  QAPX_INLINE std::size_t operator()(std::size_t arc, Id target) const {
    return (arc / kStripeArcs & (stripes - 1)) * (owner.count + 1) + owner(target);
  }
};

/// Where the arcs of each owner go, and within those, the arcs of each counter.
struct Grouping {
  Runs runs;
  std::vector<std::size_t> starts;
};

Grouping count_by_owner(const Device& device, const ArcSource& arcs, std::size_t count,
                        Counter counter) {
  const std::size_t parts = counter.owner.count + 1;
  if (parts == 1) return {{0, count}, {}};
  const Buffer<std::size_t> sizes(device, "qapx::graph::sizes", counter.stripes * parts);
  sizes.zero();
  std::size_t* const size = sizes.data();
  for_each(
      device, "qapx::graph::count_arcs", count, KOKKOS_LAMBDA(std::size_t i) {
        atomic::add<std::size_t>(size + counter(i, arcs.target(i)), 1);
      });
  Grouping grouping{{0}, sizes.read()};
  for (std::size_t part = 0, total = 0; part < parts; ++part) {
    for (std::size_t k = part; k < sizes.size(); k += parts) {
      const std::size_t arcs_here = std::exchange(grouping.starts[k], total);
      total += arcs_here;
    }
    grouping.runs.push_back(total);
  }
  return grouping;
}

Routed group_by_owner(const Device& device, const ArcSource& arcs, Counter counter,
                      const Grouping& grouping) {
  const std::size_t count = grouping.runs.back();
  Routed routed{{device, "qapx::graph::sources", count},
                {device, "qapx::graph::targets", count},
                {device, "qapx::graph::cargo", arcs.cargo == Cargo::none ? 0 : count}};
  const Buffer<std::size_t> cursors(device, "qapx::graph::cursors", grouping.starts);
  std::size_t* const cursor = cursors.data();
  Id* const source = routed.sources.data();
  Id* const target = routed.targets.data();
  double* const cargo = routed.cargo.data();
  for_each(
      device, "qapx::graph::group_arcs", count, KOKKOS_LAMBDA(std::size_t i) {
        const Id to = arcs.target(i);
        const std::size_t at =
            cursor == nullptr ? i : atomic::add<std::size_t>(cursor + counter(i, to), 1);
        source[at] = arcs.source(i);
        target[at] = to;
        if (cargo != nullptr) cargo[at] = arcs.load(i);
      });
  return routed;
}

Routed route(const Part& part, Edges edges, const std::vector<Id>& splitters, Direction direction,
             Cargo cargo) {
  const std::size_t size = edges.sources.size();
  const std::size_t turned_from = direction == Direction::backward ? 0 : size;
  const ArcSource arcs{
      edges.sources.data(), edges.targets.data(), edges.weights.data(), size, turned_from, cargo};
  const Buffer<Id> bounds(part.device, "qapx::graph::splitters", splitters);
  constexpr std::size_t kCounters = kOneThread ? 1 : 1 << 14;
  const Counter counter{{bounds.data(), bounds.size()},
                        std::bit_ceil(kCounters / (bounds.size() + 1))};
  const std::size_t count = direction == Direction::both ? 2 * size : size;
  const Grouping grouping = count_by_owner(part.device, arcs, count, counter);
  const Runs& out = grouping.runs;
  const Runs in = part.peers.incoming(out);
  require_room(part, 0.5 * std::max(count, in.back()), 0, cargo != Cargo::none);

  Routed routed = group_by_owner(part.device, arcs, counter, grouping);
  edges.sources = edges.targets = Buffer<Id>(part.device);
  edges.weights = Buffer<double>(part.device);
  routed.sources = exchange(part, routed.sources, out, in);
  routed.targets = exchange(part, routed.targets, out, in);
  if (cargo != Cargo::none) routed.cargo = exchange(part, routed.cargo, out, in);
  return routed;
}

/// Gives the ids, which must be in `known`, the local indices from `first` on.
void name(const Device& device, const IdSet& known, const Buffer<Id>& ids, Index first,
          Index* index_of) {
  const IdSet::Lookup position = known.lookup();
  const Id* const id = ids.data();
  for_each(
      device, "qapx::graph::name", ids.size(),
      KOKKOS_LAMBDA(std::size_t i) { index_of[position(id[i])] = first + i; });
}

/// Builds the halo by asking the owners for the ghosts. They answer in the order of their own
/// indices, so that packing reads sequentially and hubs stay together.
Halo connect(const Part& part, const Vertices& vertices, const IdSet& known, Index* index_of) {
  const Device& device = part.device;
  Runs in = known.runs(vertices.splitters);
  const std::size_t own_from = in[part.peers.self()];
  const std::size_t own = vertices.size();
  for (std::size_t q = part.peers.self() + 1; q < in.size(); ++q) in[q] -= own;
  const Runs out = part.peers.incoming(in);

  const Buffer<Id> wanted(device, "qapx::graph::wanted", in.back());
  Id* const ghost = wanted.data();
  const Id* const known_id = known.ids().data();
  for_each(
      device, "qapx::graph::list_ghosts", wanted.size(),
      KOKKOS_LAMBDA(std::size_t g) { ghost[g] = known_id[g < own_from ? g : g + own]; });

  Buffer<Key> asked = exchange(part, wanted, in, out);
  const Buffer<std::size_t> askers(device, "qapx::graph::askers", out);
  const std::size_t* const asker = askers.data();
  const std::size_t bounds = out.size();
  const IdSet::Lookup position = known.lookup();
  Key* const key = asked.data();
  for_each(
      device, "qapx::graph::find_asked", asked.size(), KOKKOS_LAMBDA(std::size_t i) {
        key[i] = lower_bound(asker, bounds, i + 1) << 32 | index_of[position(key[i])];
      });
  sort(device, asked);

  Halo halo{{device, "qapx::graph::sent", asked.size()}, out, in};
  Index* const sent = halo.sent.data();
  Key* const answer = asked.data();
  const Id* const id = vertices.ids.data();
  for_each(
      device, "qapx::graph::answer", asked.size(), KOKKOS_LAMBDA(std::size_t i) {
        sent[i] = static_cast<Index>(answer[i]);
        answer[i] = id[sent[i]];
      });
  name(device, known, exchange(part, asked, out, in), own, index_of);
  return halo;
}

}  // namespace

Arcs distribute(const Part& part, Edges edges, const Vertices& vertices, Direction direction,
                Cargo cargo) {
  const Device& device = part.device;
  const Routed routed = route(part, std::move(edges), vertices.splitters, direction, cargo);
  const IdSet known = part.peers.count() == 1 ? IdSet(device, {&vertices.ids})
                                              : IdSet(device, {&vertices.ids, &routed.sources});
  require_room(part, 0, known.size(), false);
  const Buffer<Index> indices(device, "qapx::graph::indices", known.size());
  Index* const index_of = indices.data();
  name(device, known, vertices.ids, 0, index_of);
  Halo halo = connect(part, vertices, known, index_of);

  const auto shift = static_cast<int>(std::bit_width(known.size()));
  const IdSet::Lookup position = known.lookup();
  const Id* const source = routed.sources.data();
  Key* const key = routed.targets.data();
  for_each(
      device, "qapx::graph::localise", routed.targets.size(), KOKKOS_LAMBDA(std::size_t i) {
        key[i] = Key{index_of[position(key[i])]} << shift | index_of[position(source[i])];
      });
  return {routed.targets, routed.cargo, shift, std::move(halo)};
}

}  // namespace qapx::graph
