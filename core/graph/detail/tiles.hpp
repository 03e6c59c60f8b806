// Blocking by source. A GPU's second-level cache limits a sweep, since each scattered read of a few
// bytes moves a whole sector. So the first vertices, which are the hubs, are cut into tiles whose
// messages fit a team's scratch. The long rows' arcs from a tile are copied with 16-bit columns,
// and are combined there. A row's arcs from one tile are a strip.
//
// The more arcs leave a tile, the shorter the rows for which tiling pays, so the tiles cover a
// staircase in the matrix's corner. Columns are sorted, so a row's untiled arcs are at its end.
// Ghosts are ordered by owner and only then by degree, so only the first owner's hubs are tiled.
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

/// The range of columns that a block may have.
struct Sources {
  Index first;
  Index end;
};

struct Tiles {
  Index width;      ///< The sources in a tile.
  Sources sources;  ///< The first tile starts at sources.first.
  /// The first strip of each tile, followed by the number of strips. Each tile has strips for a
  /// prefix of the rows, which is no longer than the previous tile's.
  Buffer<Index> firsts;
  Buffer<Index> offsets;  ///< Where each strip starts in `quads`, followed by the number of quads.
  Buffer<Quad> quads;
  Buffer<TileTask> tasks;
  Buffer<Offset> rests;  ///< For each row that has strips, its first arc outside them.
};

/// Cuts tiles for an unedited block of `size` rows. Returns nothing if tiles would not pay.
std::optional<Tiles> cut_tiles(const Device& device, const Rows& rows, Index size, Sources sources,
                               Index width);

/// Whether the graph is large enough and has hubs, so that `cut_tiles` is worth trying on the
/// matrix's blocks.
bool suits_tiles(const Graph& graph, const Matrix& matrix);

}  // namespace qapx::graph::detail
