#include "qapx/core/traffic/detail/slices.hpp"

#include <array>
#include <string>

#include "qapx/core/error.hpp"

namespace qapx::traffic::detail {

PlannedRoutes plan_together(Peers& peers, Router& router, std::span<const Request> requests,
                            RoutePool& pool, const std::function<bool(double)>& go_on) {
  std::string complaint;
  bool stopped = false;
  // Returns whether some part has more to do, and may do it.
  const auto vote = [&](double done, bool busy) {
    std::array votes{complaint.empty() && go_on(done) ? 0.0 : 1.0, busy ? 1.0 : 0.0};
    peers.sum(votes);
    stopped = votes[0] > 0;
    return !stopped && votes[1] > 0;
  };
  PlannedRoutes planned;
  try {
    planned = router.plan(requests, pool, [&](double done) { return vote(done, true); });
  } catch (const InputError& error) {
    complaint = error.what();
  }
  for (bool waits = !stopped; waits;) waits = vote(1, false);
  peers.refuse(complaint);
  planned.stopped = stopped;
  return planned;
}

}  // namespace qapx::traffic::detail
