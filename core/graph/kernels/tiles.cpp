#include "qapx/core/graph/detail/tiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "qapx/core/graph/detail/arrays.hpp"
#include "qapx/core/portable/random.hpp"

namespace qapx::graph::detail {
namespace {

constexpr Index kMostTiles = 512;
constexpr double kStripCost = 2;  // In scattered reads.
constexpr double kLaneArcs = 16;

/// Consecutive rows, taken to be of one length.
struct Band {
  Index first;
  Index end;
  double arcs;
  double longest = 0;  ///< The greatest mean length of a row in this band or a later one.
};

/// Groups the rows into bands. Later bands are wider, since the degrees fall ever more slowly.
std::vector<Band> measure_bands(const Device& device, const Rows& rows, Index size) {
  std::vector<Offset> borders{0};
  while (borders.back() < size) {
    borders.push_back(std::min<Offset>(size, borders.back() + 16 + borders.back() / 16));
  }
  const Buffer<Offset> asked(device, "qapx::graph::bands", borders);
  const std::vector<Offset> offsets = gather(device, rows.offsets, asked).read();
  std::vector<Band> bands(borders.size() - 1);
  double longest = 0;
  for (std::size_t b = bands.size(); b-- > 0;) {
    const auto arcs = static_cast<double>(offsets[b + 1] - offsets[b]);
    longest = std::max(longest, arcs / static_cast<double>(borders[b + 1] - borders[b]));
    bands[b] = {static_cast<Index>(borders[b]), static_cast<Index>(borders[b + 1]), arcs, longest};
  }
  return bands;
}

/// Estimates the share of the arcs that leave each tile, from a fixed sample.
std::vector<double> sample_shares(const Device& device, const Rows& rows, Offset arcs,
                                  Index first_source, Index width) {
  const Offset samples = std::min(arcs, Offset{1} << 19);
  const auto counts = zeros<Index>(device, "qapx::graph::shares", kMostTiles);
  Index* const count = counts.data();
  for_each(
      device, "qapx::graph::sample", samples, KOKKOS_LAMBDA(std::size_t i) {
        const Index tile = (rows.columns[rows.offsets[0] + mix(i) % arcs] - first_source) / width;
        if (tile < kMostTiles) atomic::add<Index>(count + tile, 1);
      });
  std::vector<double> shares;
  for (const Index hits : counts.read()) shares.push_back(hits / static_cast<double>(samples));
  return shares;
}

/// For each tile that pays, the number of rows with which it saves the most reads.
std::vector<Index> choose_heights(const std::vector<Band>& bands, const std::vector<double>& shares,
                                  Index width) {
  std::vector<Index> heights;
  for (const double share : shares) {
    Index height = 0;
    double saved = -static_cast<double>(width);
    double most_saved = 0;
    for (const Band& band : bands) {
      if (!heights.empty() && band.end > heights.back()) break;
      saved += share * band.arcs - kStripCost * (band.end - band.first);
      if (saved > most_saved) {
        most_saved = saved;
        height = band.end;
      }
    }
    if (height == 0) break;
    heights.push_back(height);
  }
  return heights;
}

/// Makes tasks large enough to amortise loading the tile, yet numerous enough to fill a GPU.
std::vector<TileTask> cut_tile_tasks(const std::vector<Band>& bands,
                                     const std::vector<double>& shares,
                                     const std::vector<Index>& firsts, Index width, double arcs) {
  const double task_arcs = std::clamp(arcs / 4096, 2.0 * width, 16.0 * width);
  std::vector<TileTask> tasks;
  for (Index tile = 0; tile + 1 < firsts.size(); ++tile) {
    auto band = bands.begin();
    for (Index first = firsts[tile]; first < firsts[tile + 1]; first = tasks.back().end) {
      while (band->end <= first - firsts[tile]) ++band;
      const double length = std::clamp(shares[tile] * band->longest, 1.0, 1.0 * width);
      const Index lanes = std::bit_floor(std::clamp<Index>(length / kLaneArcs, 1, 32));
      const Index at_once = kTileTeamSize / lanes;
      const auto rounds = static_cast<Index>(std::ceil(task_arcs / (length * at_once)));
      const Index count = std::min(rounds * at_once, firsts[tile + 1] - first);
      tasks.push_back({tile, first, first + count, static_cast<int>(lanes)});
    }
  }
  return tasks;
}

/// Finds the strips in the rows.
struct Strips {
  Rows rows;
  const Index* firsts;
  Index tiles;
  Index* ends;  ///< Where each strip ends, counted from the start of its row.

  struct Place {
    Index tile;
    Index row;
  };

  [[nodiscard]] QAPX_INLINE Place place(Index strip) const {
    const auto tile = static_cast<Index>(lower_bound<Index>(firsts + 1, tiles, strip + 1));
    return {tile, strip - firsts[tile]};
  }

  [[nodiscard]] QAPX_INLINE Index start(Place at) const {
    return at.tile == 0 ? 0 : ends[firsts[at.tile - 1] + at.row];
  }

  [[nodiscard]] QAPX_INLINE bool is_last_of_row(Place at) const {
    return at.tile + 1 == tiles || at.row >= firsts[at.tile + 2] - firsts[at.tile + 1];
  }

  [[nodiscard]] QAPX_INLINE Index length(Index strip) const {
    return ends[strip] - start(place(strip));
  }
};

void find_ends(const Device& device, const Strips& strips, Index count, const Tiles& tiles) {
  const Index width = tiles.width;
  const Index base = tiles.sources.first;
  Offset* const rest = tiles.rests.data();
  for_each(
      device, "qapx::graph::find_strips", count, KOKKOS_LAMBDA(std::size_t strip) {
        const Strips::Place at = strips.place(strip);
        const Offset first = strips.rows.offsets[at.row];
        strips.ends[strip] = lower_bound<Index>(
            strips.rows.columns + first, strips.rows.length(at.row), base + (at.tile + 1) * width);
        if (strips.is_last_of_row(at)) rest[at.row] = first + strips.ends[strip];
      });
}

/// Returns false if most strips are empty, as they are where arcs join vertices of close numbers.
bool fill_quads(const Device& device, const Strips& strips, Index count, Tiles& tiles) {
  const auto is_filled = KOKKOS_LAMBDA(std::size_t strip) { return strips.length(strip) > 0; };
  if (sum_of<std::size_t>(device, "qapx::graph::count", count, is_filled) < count / 2) return false;
  Index* const offset = tiles.offsets.data();
  exclusive_scan(
      device, "qapx::graph::sum_strips", tiles.offsets.size(),
      KOKKOS_LAMBDA(std::size_t strip) {
        return strip < count ? divide_up<Index>(strips.length(strip), kQuadColumns) : 0;
      },
      KOKKOS_LAMBDA(std::size_t strip, std::size_t sum) { offset[strip] = sum; });
  tiles.quads = Buffer<Quad>(device, "qapx::graph::quads", last_of(tiles.offsets));
  Quad* const quad = tiles.quads.data();
  const Index width = tiles.width;
  const Index base = tiles.sources.first;
  for_each(
      device, "qapx::graph::fill_quads", tiles.quads.size(), KOKKOS_LAMBDA(std::size_t i) {
        const auto strip = static_cast<Index>(lower_bound<Index>(offset + 1, count, i + 1));
        const Strips::Place at = strips.place(strip);
        const Index* const columns = strips.rows.columns + strips.rows.offsets[at.row];
        const Index first = strips.start(at) + (i - offset[strip]) * kQuadColumns;
        Quad packed = 0;
        for (int k = 0; k < kQuadColumns; ++k) {
          const bool is_arc = first + k < strips.ends[strip];
          const Quad column = is_arc ? columns[first + k] - base - at.tile * width : width;
          packed |= column << k * kQuadColumnBits;
        }
        quad[i] = packed;
      });
  return true;
}

}  // namespace

std::optional<Tiles> cut_tiles(const Device& device, const Rows& rows, Index size, Sources sources,
                               Index width) {
  const Region region("qapx::graph::cut_tiles");
  const std::vector<Band> bands = measure_bands(device, rows, size);
  double arcs = 0;
  for (const Band& band : bands) arcs += band.arcs;
  // Offsets must fit an Index. Strips number under half the arcs, so quads under three quarters.
  if (arcs == 0 || arcs > 1.25 * std::numeric_limits<Index>::max()) return std::nullopt;
  const std::vector<double> shares =
      sample_shares(device, rows, static_cast<Offset>(arcs), sources.first, width);
  const std::vector<Index> heights = choose_heights(bands, shares, width);
  if (heights.empty()) return std::nullopt;
  std::vector<Index> firsts(heights.size() + 1);
  std::partial_sum(heights.begin(), heights.end(), firsts.begin() + 1);

  const auto tile_count = static_cast<Index>(heights.size());
  const Index count = firsts.back();
  Tiles tiles{width,
              sources,
              {device, "qapx::graph::tiles", firsts},
              {device, "qapx::graph::strips", count + std::size_t{1}},
              Buffer<Quad>(device),
              {device, "qapx::graph::tasks", cut_tile_tasks(bands, shares, firsts, width, arcs)},
              {device, "qapx::graph::rests", heights.front()}};
  const Buffer<Index> ends(device, "qapx::graph::strips", count);
  const Strips strips{rows, tiles.firsts.data(), tile_count, ends.data()};
  find_ends(device, strips, count, tiles);
  if (!fill_quads(device, strips, count, tiles)) return std::nullopt;
  device.fence();
  return tiles;
}

bool suits_tiles(const Graph& graph, const Matrix& matrix) {
  constexpr std::size_t kLeastArcs = std::size_t{1} << 25;
  // A graph has hubs if met_degree exceeds the mean degree by this factor.
  constexpr double kHubFactor = 4;
  const double mean_degree =
      2 * static_cast<double>(graph.counts.entries) / static_cast<double>(graph.counts.vertices);
  const bool is_edited = matrix.in && matrix.in->ends;
  return !is_edited && matrix.arcs / graph.part.peers.count() >= kLeastArcs &&
         graph.vertices.met_degree > kHubFactor * mean_degree;
}

}  // namespace qapx::graph::detail
