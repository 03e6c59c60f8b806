// The functions on rows that need no program: those of row_copies.hpp, frequencies.hpp and
// ghost_rows.hpp.
#include <cmath>

#include "qapx/core/graph/detail/frequencies.hpp"
#include "qapx/core/graph/detail/ghost_rows.hpp"
#include "qapx/core/graph/detail/row_copies.hpp"
#include "qapx/core/graph/kernels/sorting.hpp"
#include "qapx/core/graph/plans/detail/ghost_update.hpp"

namespace qapx::graph::detail {
namespace {

Buffer<Index> sent_lengths(const Device& device, const Halo& halo, const Rows& rows) {
  const Index* const sent = halo.sent.data();
  return tabulate<Index>(
      device, "qapx::graph::lengths", halo.sent.size(),
      KOKKOS_LAMBDA(std::size_t i) { return rows.length(sent[i]); });
}

Offset total_of(const Device& device, const Buffer<Index>& lengths) {
  const Index* const length = lengths.data();
  return sum_of<Offset>(
      device, "qapx::graph::count", lengths.size(),
      KOKKOS_LAMBDA(std::size_t i) { return length[i]; });
}

/// The local indices of `wanted`, or Matrix::slots for those that have none.
Buffer<Index> localise(const Graph& graph, const Buffer<Id>& ids, const Buffer<Index>& ghosts,
                       const Buffer<Id>& wanted) {
  const Device& device = graph.part.device;
  const Buffer<Id> ghost_ids = gather(device, ids.data(), ghosts);
  const IdSet all(device, {&graph.vertices.ids, &ghost_ids, &wanted});
  const Buffer<Index> indices(device, "qapx::graph::indices", all.size());
  fill(device, indices, graph.forward.slots);
  const IdSet::Lookup position = all.lookup();
  Index* const index_of = indices.data();
  const Id* const id = ids.data();
  const Index* const ghost = ghosts.data();
  const Index own = graph.vertices.size();
  for_each(
      device, "qapx::graph::name", own + ghosts.size(), KOKKOS_LAMBDA(std::size_t i) {
        const Index slot = i < own ? i : ghost[i - own];
        index_of[position(id[slot])] = slot;
      });
  const Id* const want = wanted.data();
  return tabulate<Index>(
      device, "qapx::graph::columns", wanted.size(),
      KOKKOS_LAMBDA(std::size_t i) { return index_of[position(want[i])]; });
}

}  // namespace

RowList filled_rows(const Device& device, const Adjacency& arcs, Index count) {
  RowList list(device, count);
  list.add(
      arcs, count, KOKKOS_LAMBDA(Index row) { return arcs.length(row) > 0 ? row : kNoIndex; });
  return list;
}

Csr allocate_rows(const Device& device, const Buffer<Offset>& offsets, bool weighted) {
  const Offset arcs = last_of(offsets);
  return {offsets,
          {device, "qapx::graph::columns", arcs},
          Buffer<float>(device),
          {device, "qapx::graph::weights", weighted ? arcs : 0}};
}

std::size_t table_slots(const Device& device, const Adjacency& arcs, Index count, Index most_keys) {
  const auto slots = KOKKOS_LAMBDA(std::size_t row)->Offset {
    const Index length = arcs.length(row);
    return kWideTeams && length <= kLongRow ? 0 : slots_for(least(length, most_keys));
  };
  return kWideTeams ? sum_of<Offset>(device, "qapx::graph::count", count, slots)
                    : greatest_of(device, count, slots);
}

Buffer<Index> ghost_slots(const Graph& graph, const Matrix& matrix) {
  const Device& device = graph.part.device;
  const Buffer<Index> places(device, "qapx::graph::places", matrix.halo.places);
  const Index* const place = places.data();
  const Index room = graph.vertices.room;
  return tabulate<Index>(
      device, "qapx::graph::ghost_slots", matrix.ghosts(),
      KOKKOS_LAMBDA(std::size_t i) { return room + (place != nullptr ? place[i] : i); });
}

Buffer<Id> slot_ids(const Graph& graph) {
  if (graph.part.peers.count() == 1) return graph.vertices.ids;
  const Id* const id = graph.vertices.ids.data();
  const Index own = graph.vertices.size();
  Buffer<Id> ids = tabulate<Id>(
      graph.part.device, "qapx::graph::ids", graph.forward.slots,
      KOKKOS_LAMBDA(std::size_t v) { return v < own ? id[v] : 0; });
  update_ghosts(graph, ids.data());
  return ids;
}

void add_to_owners(const Graph& graph, const Buffer<double>& sums) {
  if (graph.part.peers.count() == 1) return;
  add_to_owners(graph.part, graph.forward.halo,
                gather(graph.part.device, sums.data(), ghost_slots(graph, graph.forward)), sums);
}

void add_to_owners(const Part& part, const Halo& halo, const Buffer<double>& ghost_sums,
                   const Buffer<double>& sums) {
  const Buffer<double> reports = exchange(part, ghost_sums, halo.in, halo.out);
  const double* const report = reports.data();
  const Index* const sent = halo.sent.data();
  double* const sum = sums.data();
  for_each(
      part.device, "qapx::graph::add_reports", reports.size(),
      KOKKOS_LAMBDA(std::size_t i) { atomic::add(sum + sent[i], report[i]); });
}

GhostRows::GhostRows(const Graph& graph, const Rows& rows, const Buffer<Id>& ids, bool weighted)
    : graph_(graph),
      rows_(rows),
      ids_(ids),
      weighted_(weighted),
      slots_(ghost_slots(graph, graph.forward)),
      lengths_(graph.part.device) {
  Peers& peers = graph.part.peers;
  if (peers.count() == 1) return;
  const Device& device = graph.part.device;
  const Halo& halo = graph.forward.halo;
  const Buffer<Index> sent = sent_lengths(device, halo, rows);
  lengths_ = exchange(graph.part, sent, halo.out, halo.in);
  // A share has about as many arcs as the largest part, so it needs less memory than building that
  // part did.
  const Offset most = peers.max(std::max(total_of(device, sent), total_of(device, lengths_)));
  shares_ = static_cast<int>(divide_up<Offset>(most, peers.max(graph.forward.arcs) + 1));
}

Csr GhostRows::fetch(int share) const {
  const Part& part = graph_.part;
  const Device& device = part.device;
  const Halo& halo = graph_.forward.halo;
  const Id* const id = ids_.data();
  const Id shares = shares_;
  const auto in_share = KOKKOS_LAMBDA(Index v) {
    return mix(id[v]) % shares == static_cast<Id>(share);
  };

  const Rows own = rows_;
  const Index* const sent = halo.sent.data();
  const Buffer<Offset> firsts = gather(device, own.offsets, halo.sent);
  const Buffer<Offset> ends = tabulate<Offset>(
      device, "qapx::graph::ends", halo.sent.size(), KOKKOS_LAMBDA(std::size_t i) {
        return (in_share(sent[i]) ? own.ends : own.offsets)[sent[i]];
      });
  const Rows leaving{firsts.data(), ends.data()};
  const Buffer<Offset> starts = offsets_of(
      device, halo.sent.size(), KOKKOS_LAMBDA(std::size_t i) { return leaving.length(i); });
  const Runs out = runs_at(device, starts, halo.out);
  const Runs in = part.peers.incoming(out);
  Buffer<Id> columns(device, "qapx::graph::columns", out.back());
  Buffer<double> weights(device, "qapx::graph::weights", weighted_ ? out.back() : 0);
  const Offset* const start = starts.data();
  Id* const column = columns.data();
  double* const weight = weights.data();
  for_arcs(
      device, "qapx::graph::pack_rows", {leaving}, halo.sent.size(),
      KOKKOS_LAMBDA(Index i, Index k, Offset arc) {
        column[start[i] + k] = id[own.columns[arc]];
        if (weight != nullptr) weight[start[i] + k] = own.weight(arc);
      });
  columns = exchange(part, columns, out, in);
  if (weighted_) weights = exchange(part, weights, out, in);

  const Index slots = graph_.forward.slots;
  Csr rows{zeros<Offset>(device, "qapx::graph::offsets", slots),
           localise(graph_, ids_, slots_, columns), Buffer<float>(device), weights,
           zeros<Offset>(device, "qapx::graph::ends", slots)};
  Offset* const offset = rows.offsets.data();
  Offset* const end = rows.ends->data();
  const Index* const slot = slots_.data();
  const Index* const length = lengths_.data();
  const auto arriving = KOKKOS_LAMBDA(std::size_t i) { return in_share(slot[i]) ? length[i] : 0; };
  exclusive_scan(
      device, "qapx::graph::place_rows", slots_.size(), arriving,
      KOKKOS_LAMBDA(std::size_t i, std::size_t before) {
        offset[slot[i]] = before;
        end[slot[i]] = before + arriving(i);
      });
  return rows;
}

}  // namespace qapx::graph::detail
