#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "qapx/core/graph/detail/frequencies.hpp"
#include "qapx/core/graph/detail/louvain/level.hpp"
#include "qapx/core/graph/detail/row_copies.hpp"
#include "qapx/core/graph/plans/detail/ghost_update.hpp"

namespace qapx::graph::detail::louvain {
namespace {

constexpr std::int64_t kMostVertices = (std::int64_t{1} << (64 - kArcBits)) - 1;

/// Refuses a level that this part cannot hold beside the next. Collective.
void require_level(const Part& part, Offset arcs, std::int64_t vertices) {
  part.peers.refuse(vertices <= kMostVertices && arcs < Offset{1} << 31
                        ? ""
                        : "the graph is too large for louvain, which takes 536870911 vertices in "
                          "all, and 2147483647 arcs on each device");
  part.require(32.0 * arcs + 128.0 * vertices, "the levels of louvain");
}

/// Sets the level's `lengths` and `arc_count`. Collective.
void measure_rows(Level& level) {
  const Rows rows = level.rows.rows();
  const auto length = KOKKOS_LAMBDA(std::size_t row) { return rows.length(row); };
  level.lengths = tabulate<Index>(level.device(), "qapx::graph::lengths", level.own, length);
  if (!level.whole) level.lengths = all_gather(*level.part, level.lengths);
  level.arc_count =
      level.sum(sum_of<double>(level.device(), "qapx::graph::count", level.own, length));
}

/// The weights are multiplied by 2 to this power and then rounded. It is 0 if they are whole
/// numbers already. Collective.
int weight_exponent(const Graph& graph, const Adjacency& arcs) {
  constexpr int kTotalBits = 46;
  if (!graph.weighted) return 0;
  const Device& device = graph.part.device;
  const double* const out_weight = graph.forward.out_weights.data();
  const Index own = graph.vertices.size();
  const double total = graph.part.peers.sum(sum_of<double>(
      device, "qapx::graph::count", own, KOKKOS_LAMBDA(std::size_t v) { return out_weight[v]; }));
  const auto fractions = zeros<int>(device, "qapx::graph::count", 1);
  int* const fraction = fractions.data();
  for_arcs(
      device, "qapx::graph::find_fractions", arcs, own, KOKKOS_LAMBDA(Index, Index, Offset arc) {
        // Threads that race here all write 1.
        if (arcs.weight(arc) != std::floor(arcs.weight(arc))) *fraction = 1;
      });
  if (graph.part.peers.max(fractions.read().front()) == 0 && total < 0x1p51) return 0;
  // The total's last bits depend on the parts. Totals are often powers of 2, where ilogb jumps, so
  // the factor moves the jump elsewhere.
  return kTotalBits - std::ilogb(0.7 * total);
}

/// Makes one row for each of `count` groups by concatenating its members' rows. If `images` is not
/// null, each column becomes images[column].
template <class Group>
Csr concatenate(const Device& device, const Rows& rows, Index members, Index count,
                const Group& group_of, const Index* images) {
  const auto lengths = zeros<Offset>(device, "qapx::graph::lengths", count);
  Offset* const length = lengths.data();
  const Buffer<Offset> places = tabulate<Offset>(
      device, "qapx::graph::places", members, KOKKOS_LAMBDA(std::size_t row) {
        return rows.length(row) > 0 ? atomic::add(length + group_of(row), rows.length(row)) : 0;
      });
  const Buffer<Offset> offsets = offsets_of(
      device, count, KOKKOS_LAMBDA(std::size_t g) { return length[g]; });
  Csr joined = allocate_rows(device, offsets, true);
  const Offset* const offset = offsets.data();
  const Offset* const place = places.data();
  Index* const columns = joined.columns.data();
  double* const weights = joined.wide_weights.data();
  for_arcs(
      device, "qapx::graph::concatenate", {rows}, members,
      KOKKOS_LAMBDA(Index row, Index k, Offset arc) {
        const Offset at = offset[group_of(row)] + place[row] + k;
        columns[at] = images != nullptr ? images[rows.columns[arc]] : rows.columns[arc];
        weights[at] = rows.weight(arc);
      });
  return joined;
}

/// Every part has a piece of each of the level's rows. This joins the pieces at the owners, which
/// get about equally many arcs, or on all parts if the level is to be whole.
void gather_pieces(Level& level, const Buffer<Offset>& all_offsets) {
  const Part& part = *level.part;
  const Device& device = part.device;
  const int parts = part.peers.count();
  const Index size = level.size();
  const Rows mine = level.rows.rows();
  Buffer<Index> lengths = tabulate<Index>(
      device, "qapx::graph::lengths", size,
      KOKKOS_LAMBDA(std::size_t row) { return mine.length(row); });
  Csr& pieces = level.rows;
  if (level.whole) {
    lengths = all_gather(part, lengths);
    pieces.columns = all_gather(part, pieces.columns);
    pieces.wide_weights = all_gather(part, pieces.wide_weights);
  } else {
    const Offset* const offset = all_offsets.data();
    const Runs owners = tabulate<std::size_t>(
                            device, "qapx::graph::owners", parts + 1,
                            KOKKOS_LAMBDA(std::size_t q) {
                              return lower_bound<Offset>(offset, size, offset[size] * q / parts);
                            })
                            .read();
    level.first = owners[part.peers.self()];
    level.own = owners[part.peers.self() + 1] - level.first;
    const Runs out = runs_at(device, pieces.offsets, owners);
    const Runs in = part.peers.incoming(out);
    require_level(part, in.back(), size);
    lengths = exchange(part, lengths, owners, part.peers.incoming(owners));
    pieces.columns = exchange(part, pieces.columns, out, in);
    pieces.wide_weights = exchange(part, pieces.wide_weights, out, in);
  }
  const Index* const length = lengths.data();
  pieces.offsets = offsets_of(
      device, lengths.size(), KOKKOS_LAMBDA(std::size_t i) { return length[i]; });
  const Index own = level.own;
  level.rows = concatenate(
      device, pieces.rows(), lengths.size(), own,
      KOKKOS_LAMBDA(Index piece) { return piece % own; }, nullptr);
}

/// Merges a row's parallel arcs in place, and drops its loops.
void merge_arcs(Level& level) {
  using Tables = Frequencies<Index, std::uint64_t>;
  const Device& device = level.device();
  const Adjacency arcs = level.arcs();
  const Tables tables(*level.part, arcs, level.own, level.size());
  const Tables::View table = tables.view();
  const Offset* const offset = level.rows.offsets.data();
  const Buffer<Offset> ends = tabulate<Offset>(
      device, "qapx::graph::ends", level.own,
      KOKKOS_LAMBDA(std::size_t row) { return offset[row]; });
  Offset* const end = ends.data();
  Index* const columns = level.rows.columns.data();
  double* const weights = level.rows.wide_weights.data();
  const Index first = level.first;
  for_rows<Tables::kSlotBytes>(
      "qapx::graph::merge_arcs", filled_rows(device, arcs, level.own), arcs,
      KOKKOS_LAMBDA(RowGroup & group) {
        const Offset start = offset[group.row()];
        const auto fetch = [&](Index column, Offset arc) {
          return Tables::Entry{column,
                               static_cast<std::uint64_t>(static_cast<std::int64_t>(weights[arc]))};
        };
        const Index length = group.number([&](const auto& next) {
          table.tally(group, first + group.row(), fetch, [&](Index column, std::uint64_t weight) {
            const Offset at = start + next();
            columns[at] = column;
            weights[at] = static_cast<double>(static_cast<std::int64_t>(weight));
          });
        });
        if (group.leads()) end[group.row()] += length;
      });
  level.rows.ends = ends;
}

}  // namespace

Level first_level(const Graph& graph) {
  const Part& part = graph.part;
  const Device& device = part.device;
  const Index own = graph.vertices.size();
  require_level(part, graph.forward.arcs, graph.counts.vertices);
  const std::vector<Index> sizes = part.peers.all_gather(own);
  const Index first = std::reduce(sizes.begin(), sizes.begin() + part.peers.self());
  const Buffer<Index> numbers = tabulate<Index>(
      device, "qapx::graph::numbers", graph.forward.slots,
      KOKKOS_LAMBDA(std::size_t v) { return first + v; });
  update_ghosts(graph, numbers.data());
  const Index* const number = numbers.data();

  const Adjacency arcs = incoming(graph);
  const int exponent = weight_exponent(graph, arcs);
  const bool weighted = graph.weighted;
  const auto rounded = KOKKOS_LAMBDA(double weight) {
    return weighted ? std::floor(std::ldexp(weight, exponent) + 0.5) : weight;
  };
  const auto strengths = zeros<double>(device, "qapx::graph::strengths", own);
  double* const strength = strengths.data();
  const auto numbered = KOKKOS_LAMBDA(Index v, Index column, Offset arc) {
    const double weight = weighted ? rounded(arcs.weight(arc)) : 1;
    if (column == v) strength[v] = 2 * weight;  // A loop has two ends.
    return column == v || weight == 0 ? kNoIndex : number[column];
  };
  const Csr rows = filter_rows(
      device, arcs, own, KOKKOS_LAMBDA(Index) { return true; }, numbered);

  const Adjacency kept{rows.rows()};
  double* const weights = rows.wide_weights.data();
  for_rows(
      "qapx::graph::strengths", filled_rows(device, kept, own), kept,
      KOKKOS_LAMBDA(RowGroup & group) {
        double sum = weights == nullptr && group.leads() ? group.length() : 0;
        for (Index k = group.lane(); weights != nullptr && k < group.length(); k += group.lanes()) {
          sum += weights[group.arc(k)] = rounded(weights[group.arc(k)]);
        }
        sum = group.join(sum, Plus());
        if (group.leads()) strength[group.row()] += sum;
      });
  const auto own_total = sum_of<double>(
      device, "qapx::graph::count", own, KOKKOS_LAMBDA(std::size_t v) { return strength[v]; });

  Level level{&part,
              sizes.size() == 1,
              first,
              own,
              rows,
              Buffer<Index>(device),
              all_gather(part, strengths),
              all_gather(part, graph.vertices.ids),
              part.peers.sum(own_total)};
  measure_rows(level);
  return level;
}

Contraction contract(Level level, const Buffer<Index>& groups) {
  const Device& device = level.device();
  const Index before = level.size();
  const Index* const group = groups.data();
  const Index* const length = level.lengths.data();
  const Buffer<Offset> numbers = offsets_of(
      device, before,
      KOKKOS_LAMBDA(std::size_t v) { return group[v] == v && length[v] > 0 ? 1 : 0; });
  const Offset* const number = numbers.data();
  const auto size = static_cast<Index>(last_of(numbers));

  const auto strengths = zeros<double>(device, "qapx::graph::strengths", size);
  const auto lengths = zeros<Offset>(device, "qapx::graph::lengths", size);
  const Buffer<Id> names(device, "qapx::graph::names", size);
  fill(device, names, ~Id{0});
  double* const new_strength = strengths.data();
  Offset* const new_length = lengths.data();
  Id* const new_name = names.data();
  const double* const strength = level.strengths.data();
  const Id* const name = level.names.data();
  const Buffer<Index> images = tabulate<Index>(
      device, "qapx::graph::images", before, KOKKOS_LAMBDA(std::size_t v) {
        if (length[v] == 0) return kNoIndex;
        const auto image = static_cast<Index>(number[group[v]]);
        atomic::add(new_strength + image, strength[v]);
        atomic::add<Offset>(new_length + image, length[v]);
        if (name[v] < new_name[image]) atomic::fetch_min(new_name + image, name[v]);
        return image;
      });

  const Index* const image = images.data();
  const Index first = level.first;
  level.rows = concatenate(
      device, level.rows.rows(), level.own, size,
      KOKKOS_LAMBDA(Index row) { return image[first + row]; }, image);
  level.first = 0;
  level.own = size;
  level.strengths = strengths;
  level.names = names;
  if (!level.whole) {
    // For a small level, repeating the work on every part is cheaper than communicating.
    constexpr Offset kSmallLevel = kOnGpu ? 1 << 22 : 1 << 12;
    const Buffer<Offset> offsets = offsets_of(
        device, size, KOKKOS_LAMBDA(std::size_t v) { return new_length[v]; });
    level.whole = last_of(offsets) <= kSmallLevel;
    gather_pieces(level, offsets);
  }
  merge_arcs(level);
  measure_rows(level);
  return {std::move(level), images};
}

}  // namespace qapx::graph::detail::louvain
