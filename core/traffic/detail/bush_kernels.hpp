// The bushes of one part in its device's memory, and their kernels, behind a header without Kokkos.
//
// An arc is an open link. Arcs are numbered by their heads, so those into a node lie side by side.
// Flows are whole numbers of a tiny quantum. They are therefore conserved exactly, and an arc that
// has been emptied holds no remainder of rounding.
#pragma once

#include <cstdint>

#include "qapx/core/portable/device.hpp"
#include "qapx/core/traffic/detail/bpr.hpp"
#include "qapx/core/traffic/equilibrium.hpp"
#include "qapx/core/traffic/planner.hpp"

namespace qapx::traffic::detail {

using Arc = std::uint32_t;
using Quanta = std::int64_t;

/// An arc's volume, shifted left by kClaimBits, plus the number of teams that are changing it.
using ClaimedVolume = std::int64_t;
inline constexpr int kClaimBits = 12;
inline constexpr int kMostClaims = (1 << kClaimBits) - 1;

/// The flow of an arc that is not in the bush.
inline constexpr Quanta kOutside = -1;

/// The teams that share a multiprocessor of a GPU.
inline constexpr unsigned kBushTeamsOfUnit = 16;

struct BushOutline {
  Node origin;
  std::uint32_t user_class;
  std::uint32_t reached = 0;  ///< The number of nodes that it reaches.
  std::uint32_t levels = 0;
  std::uint32_t pair_words = 0;
};

/// Pointers into the device's memory.
struct ForestView {
  /// Its roads are the reversed arcs, so they lead from a node to the tails of its incoming arcs.
  Context search;
  const Arc* out_arcs;  ///< In the order of Roads::approaches.
  const Bpr* laws;
  const double* fixed_costs;  ///< The fixed cost of each arc, for one class after another.
  /// The volumes that the parts last agreed on, plus this part's changes since, times `weight`.
  ClaimedVolume* volumes;
  Price* prices;  ///< At those volumes.
  int weight;
  // For each bush:
  BushOutline* outlines;
  Quanta* flows;  ///< The flow on every arc.
  Node* orders;   ///< The nodes that it reaches, in a topological order.
  /// Where each level of that order ends. No arc of the bush joins two nodes of one level.
  std::uint32_t* level_ends;
  std::uint32_t* pairs;  ///< The pairs of route segments that it keeps, in `pair_room` words.
  std::uint32_t pair_room;
  // For each team:
  std::byte* workspace;
  std::size_t team_bytes;
  int teams;
};

/// The bushes [first, end) of one part.
struct BushRange {
  std::uint32_t first;
  std::uint32_t end;
};

/// A run of items for each bush of a range.
template <class T>
struct PerBush {
  const std::uint64_t* firsts;
  T* items;
};

struct Sink {
  Node node;
  Quanta demand;
};

/// The costs of a bush's trips, with flows counted in quanta.
struct BushCosts {
  double total;
  double excess;  ///< How much more that is than on the cheapest routes.
};

struct ArcMeasures {
  double length;
  double toll;
};

/// The bytes that one team needs.
std::size_t bush_workspace(const Context& search);

// These functions queue their kernels, and do not wait for them.

/// Makes each bush of the arcs in `start` and of a tree of shortest routes on the roads' costs, and
/// loads it with its demand. The workspace must hold zeros. A bush whose start has a cycle reaches
/// no node.
void plant_bushes(const Device& device, const ForestView& forest, BushRange range,
                  PerBush<const Sink> sinks, PerBush<const LinkShare> start);

enum class Visit {
  improve,  ///< Drops unused arcs, adds shortcuts, and finds and balances pairs of route segments.
  shift,    ///< Only balances the pairs that the bush has kept.
};

/// It leaves alone a pair whose costs differ by at most `negligible`.
void visit_bushes(const Device& device, const ForestView& forest, BushRange range, Visit visit,
                  double negligible);

void measure_bushes(const Device& device, const ForestView& forest, BushRange range,
                    BushCosts* costs);

/// Writes a skim for each of the `destinations`.
void skim_bushes(const Device& device, const ForestView& forest, BushRange range,
                 const ArcMeasures* measures, PerBush<const Node> destinations, Skim* skims);

void renew_prices(const Device& device, const ForestView& forest);

/// Each arc's flow, summed over the bushes.
void sum_flows(const Device& device, const ForestView& forest, BushRange range, Quanta* sums);

}  // namespace qapx::traffic::detail
