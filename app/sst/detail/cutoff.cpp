#include "qapx/app/sst/detail/cutoff.hpp"

#include <chrono>
#include <stdexcept>

namespace qapx::app::detail {
namespace {

// mpirun kills a second after it has passed a signal on, so rank 0 must be done by then. The others
// wait for it, since the end of any rank ends the job.
constexpr double kRootSeconds = 0.4;
constexpr double kOtherSeconds = 0.8;
constexpr std::chrono::seconds kLongestWrite{1};

}  // namespace

Cutoff::Cutoff(const Invocation& call)
    : watchdog_(call.world.is_root() ? kRootSeconds : kOtherSeconds,
                [this, &call] { return save(call); }) {}

Exit Cutoff::save(const Invocation& call) {
  if (!mutex_.try_lock_until(std::chrono::system_clock::now() + kLongestWrite)) {
    throw std::runtime_error(
        "cannot write the output, which nothing has read since the signal to stop");
  }
  if (outcome_ == nullptr) {
    print_no_rows(call);
    return Exit::signalled;
  }
  feed_->finish();
  return outcome_->finish(true);
}

}  // namespace qapx::app::detail
