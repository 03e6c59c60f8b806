#include "qapx/app/sst/detail/cutoff.hpp"

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "qapx/app/detail/watchdog.hpp"
#include "qapx/core/error.hpp"

namespace qapx::app::detail {
namespace {

// mpirun kills a second after it has passed a signal on, so rank 0 must be done by then. The others
// wait for it, since the end of any rank ends the job.
constexpr std::chrono::milliseconds kRootDelay{400};
constexpr std::chrono::milliseconds kOtherDelay{800};
constexpr std::chrono::seconds kLongestWrite{1};

}  // namespace

Cutoff::Cutoff(const Invocation& call)
    : watchdog_(watchdog({SIGINT, SIGTERM}, call.world.is_root() ? kRootDelay : kOtherDelay,
                         [this, &call] { end_process(call); })) {}

void Cutoff::end_process(const Invocation& call) {
  Exit exit = Exit::fault;
  try {
    exit = save(call);
  } catch (const std::exception& error) {
    if (dynamic_cast<const InputError*>(&error) != nullptr) exit = Exit::bad_input;
    std::fprintf(stderr, "qapx: error: %s\n", error.what());
  }
  std::_Exit(static_cast<int>(exit));  // An orderly exit would wait for the device.
}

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
