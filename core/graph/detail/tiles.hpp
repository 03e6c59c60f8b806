// Blocking by source. A GPU's second-level cache limits a sweep, since each scattered read of a few
// bytes moves a whole sector. So the first vertices, which are the hubs, are cut into tiles whose
// messages fit a team's scratch. The long rows' arcs from a tile are copied with 16-bit columns,
// and are combined there. A row's arcs from one tile are a strip.
//
// The more arcs leave a tile, the shorter the rows may be for which it pays, so the tiles cover a
// staircase in the matrix's corner. As columns rise, what is left of a row is its end. Ghosts are
// ordered by owner and only then by degree, so only their first owner's hubs are tiled.
#pragma once

#include <cstdint>
#include <optional>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph::detail {

/// Four columns of a strip, within its tile. A strip's last quad is padded with the column `width`,
/// whose place in scratch holds the identity.
using Quad = std::uint64_t;
inline constexpr int kQuadColumns = 4;
inline constexpr int kQuadColumnBits = 16;

inline constexpr int kTileTeamSize = 512;

/// Consecutive strips of one tile, which one team combines with `lanes` threads a strip.
struct TileTask {
  Index tile;
  Index first;
  Index end;
  int lanes;
};

/// The columns that a block may have.
struct Sources {
  Index first;
  Index end;
};

struct Tiles {
  Index width;      ///< The sources in a tile.
  Sources sources;  ///< The tiles start at the first.
  /// The first strip of each tile, and then their number. A tile has strips for the first rows, and
  /// for no more than the tile before it.
  Buffer<Index> firsts;
  Buffer<Index> offsets;  ///< Of each strip in `quads`, and then their number.
  Buffer<Quad> quads;
  Buffer<TileTask> tasks;
  Buffer<Offset> rests;  ///< Of each row that has strips: its first arc that is in none.
};

/// For a block that is not edited, with `size` rows. There are none unless they pay.
std::optional<Tiles> cut_tiles(const Device& device, const Rows& rows, Index size, Sources sources,
                               Index width);

/// Whether the graph is large enough and has hubs, so that `cut_tiles` is worth trying on the
/// matrix's blocks.
bool suits_tiles(const Graph& graph, const Matrix& matrix);

}  // namespace qapx::graph::detail
