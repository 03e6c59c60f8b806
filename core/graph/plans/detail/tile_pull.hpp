// The product of the tiles of a block with a vector of messages. The order of additions is fixed.
#pragma once

#include <optional>
#include <utility>

#include "qapx/core/graph/detail/tiles.hpp"
#include "qapx/core/graph/plans/pull.hpp"

namespace qapx::graph::detail {

/// Loads a task's tile into scratch, and combines each of its strips.
template <class P>
struct CombineStrips {
  using Message = MessageOf<P>;

  P program;
  Index width;
  Sources sources;
  const TileTask* tasks;
  const Index* offsets;
  const Quad* quads;
  const Message* messages;
  Message* strips;

  QAPX_INLINE Message combine(const Message* tile, Quad quad) const {
    const auto at = [&](int k) {
      return tile[static_cast<std::uint16_t>(quad >> k * kQuadColumnBits)];
    };
    return program.combineAll(program.combineAll(at(0), at(1)), program.combineAll(at(2), at(3)));
  }

  template <class Team>
  QAPX_INLINE void operator()(Team& team, int index, std::byte* scratch) const {
    const TileTask task = tasks[index];
    auto* const tile = reinterpret_cast<Message*>(scratch);
    const Index base = sources.first + task.tile * width;
    const Index filled = least(width, sources.end - least(base, sources.end));
    for (Index i = team.rank(); i < filled; i += kTileTeamSize) {
      tile[i] = program.combine2(1, messages[base + i]);
    }
    if (team.leads()) tile[width] = P::identity();
    team.barrier();

    const int lanes = least(task.lanes, kWarpSize);
    const int lane = team.rank() & (lanes - 1);
    const int shift = lowest_bit(lanes);
    const Index at_once = kTileTeamSize >> shift;
    const auto join = [&](const Message& a, const Message& b) { return program.combineAll(a, b); };
    const auto offset = [&](Index strip) { return offsets[least(strip, task.end)]; };
    Index strip = task.first + (team.rank() >> shift);
    Index next = offset(strip);
    Index next_end = offset(strip + 1);
    for (Index first = task.first; first < task.end; first += at_once, strip += at_once) {
      Index quad = next + lane;
      const Index end = next_end;
      next = offset(strip + at_once);  // These arrive while this strip is combined.
      next_end = offset(strip + at_once + 1);
      Message all = P::identity();
      QAPX_ROLLED
      for (; quad < end; quad += lanes) all = join(all, combine(tile, quads[quad]));
      all = join_lanes(team, lanes, nullptr, all, join);
      if (strip < task.end && lane == 0) strips[strip] = all;
    }
  }
};

/// Combines the strips of a row, in the place of its first.
template <class P>
struct JoinStrips {
  using Message = MessageOf<P>;
  static constexpr Index kAtOnce = 8;  // Loads that wait for memory together.

  P program;
  const Index* firsts;
  Index tiles;
  Message* strips;

  QAPX_INLINE void operator()(std::size_t row) const {
    const auto has = [&](Index tile) {
      return tile < tiles && row < firsts[tile + 1] - firsts[tile];
    };
    Message all = strips[row];
    for (Index tile = 1; has(tile); tile += kAtOnce) {
      Message loaded[kAtOnce];
      QAPX_UNROLL
      for (Index k = 0; k < kAtOnce; ++k) {
        loaded[k] = has(tile + k) ? strips[firsts[tile + k] + row] : P::identity();
      }
      QAPX_UNROLL
      for (const Message& message : loaded) all = program.combineAll(all, message);
    }
    strips[row] = all;
  }
};

/// The tiles of a block, if it has any, with room for their messages.
template <class P>
class TilePull {
 public:
  using Message = MessageOf<P>;

  TilePull(const Device& device, std::optional<Tiles> tiles)
      : device_(device),
        tiles_(std::move(tiles)),
        strips_(device, "qapx::graph::strips", tiles_ ? tiles_->offsets.size() : 0) {}

  TilePull(const Graph& graph, const Matrix& matrix, std::size_t block)
      : TilePull(graph.part.device, tiles_of(graph, matrix, block)) {}

  /// Queues the combining of all arcs in tiles, and tells `pull` where to go on.
  Begun<Message> begin(const P& program, const Message* messages) const {
    if constexpr (kMayBeBegun<Message>) {
      if (tiles_) return launch(*tiles_, program, messages);
    }
    return {};
  }

 private:
  static constexpr unsigned kMinTeams = 1;

  static std::size_t scratch_for(Index width) { return (width + 1) * sizeof(Message); }

  static std::optional<Tiles> tiles_of(const Graph& graph, const Matrix& matrix,
                                       std::size_t block) {
    constexpr Index kWidth = (32 << 10) / sizeof(Message);
    const Device& device = graph.part.device;
    const Rows& rows = matrix.blocks[block].rows;
    if (!kMayBeBegun<Message> || (P::kTraits.weighted && rows.has_weights()) ||
        !suits_tiles(graph, matrix) ||
        scratch_for(kWidth) > device.traits().scratch_room(kTileTeamSize, kMinTeams)) {
      return std::nullopt;
    }
    const Index own = graph.vertices.size();
    const Sources sources =
        block == 0 ? Sources{0, own} : Sources{graph.vertices.room, matrix.slots};
    return cut_tiles(device, rows, own, sources, kWidth);
  }

  Begun<Message> launch(const Tiles& tiles, const P& program, const Message* messages) const {
    launch_teams<kTileTeamSize, kMinTeams>(
        device_, "qapx::graph::combine_strips", static_cast<int>(tiles.tasks.size()),
        {kTileTeamSize, scratch_for(tiles.width)},
        CombineStrips<P>{program, tiles.width, tiles.sources, tiles.tasks.data(),
                         tiles.offsets.data(), tiles.quads.data(), messages, strips_.data()});
    for_each(device_, "qapx::graph::join_strips", tiles.rests.size(),
             JoinStrips<P>{program, tiles.firsts.data(),
                           static_cast<Index>(tiles.firsts.size() - 1), strips_.data()});
    return {static_cast<Index>(tiles.rests.size()), tiles.rests.data(), strips_.data()};
  }

  const Device& device_;
  std::optional<Tiles> tiles_;
  Buffer<Message> strips_;
};

}  // namespace qapx::graph::detail
