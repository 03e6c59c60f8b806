#include <cmath>

#include "qapx/core/graph/detail/louvain/moves.hpp"

namespace qapx::graph::detail::louvain {
namespace {

constexpr int kTurns = 4;

/// Gains are rounded up to multiples of this, so that their sum is exact in any order.
constexpr double kGainUnit = 0x1p-44;

/// Finds the best community for a row's vertex, and lists the move if it gains.
struct ChooseMove {
  struct Choice {
    double score;  ///< The weight to a community, less what chance would give.
    Index community;
  };

  Mover::Tables::View tables;
  Index first;
  const Index* communities;
  const double* volumes;
  const double* strengths;
  const Id* names;
  /// If not null, a vertex joins only communities with the same bound as its own.
  const Index* bounds;
  double resolution;
  double total;
  double* gains;
  Mover::Move* moves;
  Index* move_count;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(RowGroup& group) const {
    const Index v = first + group.row();
    const Index own = communities[v];
    const double chance = resolution * strengths[v] / total;
    const auto better = [&](const Choice& a, const Choice& b) {
      if (a.score != b.score) return b.score > a.score ? b : a;
      return mix(names[b.community]) < mix(names[a.community]) ? b : a;
    };
    const auto fetch = [&](Index u, Offset arc) {
      const Rows& rows = group.arcs().rows;
      const auto weight =
          rows.wide_weights != nullptr ? static_cast<std::int64_t>(rows.wide_weights[arc]) : 1;
      return Mover::Tables::Entry{communities[u], static_cast<std::uint64_t>(weight)};
    };
    const auto real = [](std::uint64_t weight) {
      return static_cast<double>(static_cast<std::int64_t>(weight));
    };
    Choice best{-HUGE_VAL, own};
    const std::uint64_t within =
        tables.tally(group, own, fetch, [&](Index community, std::uint64_t weight) {
          if (real(weight) < best.score) return;  // It saves reading the volume.
          const Choice choice{real(weight) - chance * volumes[community], community};
          if (choice.score >= best.score && (bounds == nullptr || bounds[community] == bounds[v])) {
            best = better(best, choice);
          }
        });
    best = group.join(best, better);
    const double gain = best.score - (real(within) - chance * (volumes[own] - strengths[v]));

    const bool goes = group.leads() && gain > 0;
    const LaneMask going = warp_ballot(goes);
    if (going == 0) return;
    const int lane = group.warp_lane();
    const Index place =
        warp_read(lane == 0 ? atomic::add<Index>(move_count, popcount(going)) : 0, 0);
    if (!goes) return;
    moves[place + popcount(going & ((LaneMask{1} << lane) - 1))] = {v, best.community};
    gains[group.row()] = std::ceil(2 * gain / total / kGainUnit) * kGainUnit;
  }
};

}  // namespace

Buffer<Index> singletons(const Level& level) {
  return tabulate<Index>(
      level.device(), "qapx::graph::singletons", level.size(),
      KOKKOS_LAMBDA(std::size_t v) { return v; });
}

Partition partition_of(const Level& level, const Buffer<Index>& communities) {
  Partition partition{communities,
                      zeros<double>(level.device(), "qapx::graph::volumes", level.size())};
  const Index* const community = communities.data();
  const double* const strength = level.strengths.data();
  double* const volume = partition.volumes.data();
  for_each(
      level.device(), "qapx::graph::volumes", level.size(),
      KOKKOS_LAMBDA(std::size_t v) { atomic::add(volume + community[v], strength[v]); });
  return partition;
}

Mover::Mover(const Level& level, double resolution, std::uint64_t key)
    : level_(level),
      device_(level.device()),
      resolution_(resolution),
      key_(key),
      tables_(*level.part, level.arcs(), level.own, level.size()),
      rows_(device_, level.own),
      awake_(device_, "qapx::graph::awake", level.own),
      gains_(zeros<double>(device_, "qapx::graph::gains", level.own)),
      moves_(device_, "qapx::graph::moves", level.own),
      move_count_(device_, "qapx::graph::moves", 1),
      departures_(zeros<Departure>(device_, "qapx::graph::departures", level.size())) {}

double Mover::sweep(const Partition& partition) {
  wake_neighbours(partition);
  gains_.zero();
  take_turns(partition, nullptr);
  const double* const gain = gains_.data();
  return level_.sum(sum_of<double>(
      device_, "qapx::graph::count", level_.own,
      KOKKOS_LAMBDA(std::size_t row) { return gain[row]; }));
}

std::optional<Buffer<Index>> Mover::refine(const Partition& bounds) {
  const Partition refined = partition_of(level_, singletons(level_));
  fill<std::uint8_t>(device_, awake_, 1);
  if (take_turns(refined, bounds.communities.data()) == 0) return std::nullopt;
  return refined.communities;
}

/// Returns the number of moves that were chosen.
std::size_t Mover::take_turns(const Partition& partition, const Index* bounds) {
  const Adjacency arcs = level_.arcs();
  const ChooseMove choose{tables_.view(),
                          level_.first,
                          partition.communities.data(),
                          partition.volumes.data(),
                          level_.strengths.data(),
                          level_.names.data(),
                          bounds,
                          resolution_,
                          level_.total,
                          gains_.data(),
                          moves_.data(),
                          move_count_.data()};
  // Each row's flag becomes its turn, from 1.
  std::uint8_t* const turn_of = awake_.data();
  const std::uint64_t key = subkey(key_, turn_);
  for_each(
      device_, "qapx::graph::deal_turns", level_.own, KOKKOS_LAMBDA(std::size_t row) {
        const bool takes_part = turn_of[row] != 0 && arcs.rows.length(row) > 0;
        turn_of[row] =
            takes_part ? 1 + scale_below(mix(key ^ choose.names[choose.first + row]), kTurns) : 0;
      });
  std::size_t chosen = 0;
  for (int turn = 1; turn <= kTurns; ++turn) {
    rows_.clear();
    move_count_.zero();
    rows_.add(
        arcs, level_.own, KOKKOS_LAMBDA(Index row) {
          if (turn_of[row] != turn) return kNoIndex;
          const Index v = choose.first + row;
          const bool free = bounds == nullptr || choose.volumes[v] == choose.strengths[v];
          return free ? row : kNoIndex;
        });
    for_rows<Tables::kSlotBytes>("qapx::graph::choose_moves", rows_, arcs, choose);
    Buffer<Move> moves = moves_.first(move_count_.read().front());
    if (!level_.whole) moves = all_gather(*level_.part, moves);
    apply(partition, moves);
    chosen += moves.size();
  }
  return chosen;
}

/// Applies a turn's moves. A move to a singleton whose member is leaving is dropped. If two
/// singletons chose each other, only one moves.
void Mover::apply(const Partition& partition, const Buffer<Move>& moves) {
  const Move* const move = moves.data();
  Index* const community = partition.communities.data();
  double* const volume = partition.volumes.data();
  const double* const strength = level_.strengths.data();
  const Id* const name = level_.names.data();
  Departure* const departure = departures_.data();
  const std::uint32_t turn = ++turn_;
  for_each(
      device_, "qapx::graph::note_departures", moves.size(), KOKKOS_LAMBDA(std::size_t i) {
        const Index from = community[move[i].vertex];
        if (volume[from] == strength[move[i].vertex]) departure[from] = {turn, move[i].to};
      });
  for_each(
      device_, "qapx::graph::move", moves.size(), KOKKOS_LAMBDA(std::size_t i) {
        const auto [v, to] = move[i];
        const Index from = community[v];
        const bool swaps = departure[from].turn == turn && departure[to].to == from;
        if (departure[to].turn == turn && !(swaps && name[to] < name[from])) return;
        community[v] = to;
        atomic::add(volume + from, -strength[v]);
        atomic::add(volume + to, strength[v]);
      });
}

/// Wakes the vertices that chose a move, and those of their neighbours that are in another
/// community. If the movers have over a quarter of the arcs, it wakes all vertices.
void Mover::wake_neighbours(const Partition& partition) {
  const Adjacency arcs = level_.arcs();
  const double* const gain = gains_.data();
  const Index first = level_.first;
  const Index own = level_.own;
  rows_.clear();
  rows_.add(
      arcs, own, KOKKOS_LAMBDA(Index row) { return gain[row] > 0 ? row : kNoIndex; });
  if (turn_ == 0 || level_.sum(rows_.size().arcs) > level_.arc_count / 4) {
    fill<std::uint8_t>(device_, awake_, 1);
    return;
  }
  Buffer<std::uint8_t> flags = zeros<std::uint8_t>(device_, "qapx::graph::awake", level_.size());
  std::uint8_t* const flag = flags.data();
  const Index* const community = partition.communities.data();
  for_rows(  // Threads that race here all write 1.
      "qapx::graph::wake_neighbours", rows_, arcs, KOKKOS_LAMBDA(RowGroup & group) {
        const Index v = first + group.row();
        if (group.leads()) flag[v] = 1;
        group.each([&](Index u, Offset) { return community[u] != community[v] ? u : v; },
                   [&](Index u) {
                     if (u != v) flag[u] = 1;
                   });
      });
  if (!level_.whole) {
    const Part& part = *level_.part;
    Runs owners = part.peers.all_gather<std::size_t>(first);
    owners.push_back(level_.size());
    flags = exchange(part, flags, owners, part.peers.incoming(owners));
  }
  const std::uint8_t* const told = flags.data();
  const std::size_t count = flags.size();
  awake_ = tabulate<std::uint8_t>(
      device_, "qapx::graph::awake", own, KOKKOS_LAMBDA(std::size_t row) {
        std::uint8_t any = 0;
        for (std::size_t k = row; k < count; k += own) any |= told[k];
        return any;
      });
}

}  // namespace qapx::graph::detail::louvain
