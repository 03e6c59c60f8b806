// How the ranks agree to stop: a non-blocking allreduce that is always in flight. It carries the
// flag that the target is found from one rank to the whole job.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>

#include "qapx/parallel/communicator.hpp"

namespace qapx::parallel {

/// A rank's view of the run, or the job's once all are combined.
struct Ballot {
  /// The iteration at which to stop. The ranks' values combine to their minimum.
  std::int64_t horizon = std::numeric_limits<std::int64_t>::max();
  /// The best cost, for progress reports. It also combines to the minimum.
  std::int64_t best = std::numeric_limits<std::int64_t>::max();
  bool finished = false;   ///< Combined, it holds if it does on all ranks.
  bool timed_out = false;  ///< Combined, this and the flags below hold if they do on any rank.
  bool signalled = false;
  bool checkpoint_due = false;
  bool exchange_due = false;
};

/// All ranks see the same results in the same order. A rank may stop polling, or enter another
/// collective, only when `poll` has just returned a result. Every rank then does the same, and no
/// round is left in flight.
class StopVote {
 public:
  explicit StopVote(const Communicator& parent) : ranks_(parent.handle()) {}

  /// Starts a round with `mine` unless one is in flight, advances the round, and returns its result
  /// if it is complete. Never blocks.
  std::optional<Ballot> poll(const Ballot& mine);

 private:
  Communicator ranks_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  std::array<std::int64_t, 7> words_{};
};

}  // namespace qapx::parallel
