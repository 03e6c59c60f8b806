// Updates to a graph, their net effect, and the state that programs keep between batches.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph {

struct Update {
  enum class Kind {
    insert,  ///< Sets the weight if the edge is there.
    erase,
    vertex,  ///< Adds the vertex `source`.
  };

  Kind kind = Kind::insert;
  Id source = 0;
  Id target = 0;
  double weight = 1;
};

struct BatchHead {
  std::int64_t lines = 0;  ///< Input lines in the batch. If 0, there is nothing to compute.
  bool replayed = false;   ///< The job that is being resumed has reported this batch already.
  bool last = false;
  bool abandoned = false;  ///< The job is to end without a result.
};

struct UpdateBatch : BatchHead {
  std::vector<Update> updates;
  std::vector<std::string> labels;  ///< If there are any, the updates' ids are indices into them.
};

/// The weight of an arc that is not there.
inline constexpr double kAbsent = -1;

struct ArcChange {
  Index source;
  Index target;
  double before;
  double after;
};

/// What one batch of updates did to the whole graph.
struct UpdateCounts {
  std::int64_t inserted = 0;
  std::int64_t deleted = 0;
  std::int64_t reweighted = 0;
  std::int64_t missing = 0;  ///< Deletions of edges that were not there.
  std::int64_t new_vertices = 0;
};

/// The net effect of a batch on one part.
struct Changes {
  std::vector<ArcChange> arcs;  ///< The changed arcs of the forward matrix.
  Index old_vertices = 0;
  // These are the same in all parts.
  UpdateCounts counts;
  bool renumbered = false;  ///< Some part's ghosts have moved, so no old values can be used.
};

/// Carries the states of an algorithm's programs, in the order in which they run, to the next
/// batch.
class Memory {
 public:
  /// Starts over at the first program's state. If `since` is null, all programs run from scratch.
  void rewind(const Changes* since) {
    changes = since;
    full_runs = 0;
    next_ = 0;
  }

  void forget() { states_.clear(); }

  std::shared_ptr<void>& next() {
    if (next_ == states_.size()) states_.emplace_back();
    return states_[next_++];
  }

  const Changes* changes = nullptr;
  std::int64_t full_runs = 0;

 private:
  std::vector<std::shared_ptr<void>> states_;
  std::size_t next_ = 0;
};

}  // namespace qapx::graph
