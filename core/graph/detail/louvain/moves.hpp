// Moves the vertices of a level between communities, where that gains modularity.
//
// A sweep splits the vertices into turns, by a hash of their names. The vertices of one turn choose
// at the same time, from the state that the last turn left, and every part then applies all their
// moves. So a sweep is nearly as good as a serial one, and does not depend on the number of parts
// or threads.
#pragma once

#include <cstdint>

#include "qapx/core/graph/detail/frequencies.hpp"
#include "qapx/core/graph/detail/louvain/level.hpp"

namespace qapx::graph::detail::louvain {

/// A community has the number of one vertex, which need not stay in it.
struct Partition {
  Buffer<Index> communities;  ///< The community of each vertex.
  Buffer<double> volumes;     ///< The strength of each community.
};

Partition partition_of(const Level& level, const Buffer<Index>& communities);

/// The partition in which each vertex is a community of its own.
Buffer<Index> singletons(const Level& level);

/// All members are collective.
class Mover {
 public:
  using Tables = Frequencies<Index, std::uint64_t>;

  struct Move {
    Index vertex;
    Index to;
  };

  /// The last turn in which a community's only member chose to leave, and where to.
  struct Departure {
    std::uint32_t turn;
    Index to;
  };

  Mover(const Level& level, double resolution, std::uint64_t key);

  /// Offers a move to each vertex whose neighbours moved in the last sweep, and at first to all.
  /// Returns about how much modularity that gained.
  double sweep(const Partition& partition);

  /// Leiden's refinement (Traag, Waltman and van Eck): from singletons, a vertex that is still
  /// alone may join a neighbour within its community of `bounds`. So the result's groups are
  /// connected, and each has the number of a member. It gives nothing if no two vertices gain by
  /// joining.
  std::optional<Buffer<Index>> refine(const Partition& bounds);

  // The steps of sweep and refine. They are public as nvcc allows no lambda in private ones.
  std::size_t take_turns(const Partition& partition, const Index* bounds);
  void apply(const Partition& partition, const Buffer<Move>& moves);
  void wake_neighbours(const Partition& partition);

 private:
  const Level& level_;
  Device device_;
  double resolution_;
  std::uint64_t key_;
  std::uint32_t turn_ = 0;  ///< Counted through all sweeps.
  Tables tables_;
  RowList rows_;
  Buffer<std::uint8_t> awake_;  ///< Whether each own row takes part in this sweep.
  Buffer<double> gains_;  ///< The gain that each own row expected from its move in this sweep.
  Buffer<Move> moves_;
  Buffer<Index> move_count_;
  Buffer<Departure> departures_;  ///< Indexed by community.
};

}  // namespace qapx::graph::detail::louvain
