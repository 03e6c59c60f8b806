#include "qapx/parallel/stop_vote.hpp"

namespace qapx::parallel {

std::optional<Ballot> StopVote::poll(const Ballot& mine) {
  if (ranks_.size() == 1) return mine;
  if (request_ == MPI_REQUEST_NULL) {
    // One MPI_MIN combines all fields. A flag that must hold on all ranks is sent as 1 or 0, and
    // one that may hold on any rank as -1 or 0.
    const auto all = [](bool flag) { return flag ? 1 : 0; };
    const auto any = [](bool flag) { return flag ? -1 : 0; };
    words_ = {mine.horizon,          mine.best,           all(mine.finished),
              any(mine.timed_out),   any(mine.signalled), any(mine.checkpoint_due),
              any(mine.exchange_due)};
    MPI_Iallreduce(MPI_IN_PLACE, words_.data(), static_cast<int>(words_.size()), MPI_INT64_T,
                   MPI_MIN, ranks_.handle(), &request_);
  }
  // One MPI_Test advances the allreduce by at most one stage, and often only notices that the
  // previous stage has ended. So each poll tests several times.
  constexpr int kTests = 3;
  int complete = 0;
  for (int test = 0; test < kTests && complete == 0; ++test) {
    MPI_Test(&request_, &complete, MPI_STATUS_IGNORE);
  }
  if (complete == 0) return std::nullopt;
  return Ballot{words_[0],      words_[1],      words_[2] != 0, words_[3] != 0,
                words_[4] != 0, words_[5] != 0, words_[6] != 0};
}

}  // namespace qapx::parallel
