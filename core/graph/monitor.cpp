#include "qapx/core/graph/monitor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "qapx/core/error.hpp"

namespace qapx::graph {

Iteration History::total() const {
  Iteration sum{0, 0, 0, residual};
  for (const Iteration& iteration : iterations) {
    sum.compute_seconds += iteration.compute_seconds;
    sum.communication_seconds += iteration.communication_seconds;
    sum.bytes += iteration.bytes;
  }
  return sum;
}

Monitor::Monitor(Peers& peers, Limits limits, Observer observer, Memory* memory)
    : peers_(peers),
      limits_(limits),
      observer_(std::move(observer)),
      memory_(memory),
      sent_before_(peers.sent()) {}

void Monitor::resume(std::int64_t iterations, std::vector<std::vector<double>> columns) {
  resumed_iterations_ = columns.empty() ? 0 : iterations;
  resumed_columns_ = std::move(columns);
}

std::vector<std::vector<double>> Monitor::take_columns() {
  return std::exchange(resumed_columns_, {});
}

void Monitor::begin() {
  peers_.barrier();
  ++history_.programs;
  iterations_ = std::exchange(resumed_iterations_, 0);
  if (!clock_held_) lap();
}

void Monitor::hold_clock() {
  peers_.barrier();
  lap();
  clock_held_ = true;
}

void Monitor::release_clock() {
  clock_held_ = false;
  if (history_.iterations.empty()) return;
  const Iteration rest = lap();
  Iteration& last = history_.iterations.back();
  last.compute_seconds += rest.compute_seconds;
  last.communication_seconds += rest.communication_seconds;
  last.bytes += rest.bytes;
}

Iteration Monitor::lap() {
  const Communication before = std::exchange(traffic_, peers_.traffic());
  const double talking = traffic_.seconds - before.seconds;
  return {std::exchange(clock_, {}).seconds() - talking, talking,
          static_cast<double>(traffic_.bytes - before.bytes), 0};
}

bool Monitor::last(double residual, bool converged, bool interrupted) {
  if (!std::isfinite(residual)) {
    throw InputError(
        "the values overflowed in iteration {}: bring the weights closer to 1, or use double "
        "precision",
        iterations_ + 1);
  }
  history_.iterations.push_back(lap());
  history_.iterations.back().residual = residual;
  if (observer_ && observer_(std::ssize(history_.iterations), residual)) wants_out_ = true;
  clock_ = {};
  const bool unfinished = ++iterations_ < limits_.iterations && !converged;
  if (unfinished && !interrupted) return false;

  const Ending ending = converged ? Ending::converged : Ending::iterations;
  history_.ending = std::max(history_.ending, unfinished ? Ending::signal : ending);
  if (!converged || limits_.tolerance > 0)
    history_.residual = std::max(residual, history_.residual);
  return true;
}

History Monitor::finish(Flows flows) && {
  const auto combine = [&](double Iteration::*member, double divisor) {
    std::vector<double> column;
    column.reserve(history_.iterations.size());
    for (const Iteration& iteration : history_.iterations) column.push_back(iteration.*member);
    peers_.sum(column);
    for (std::size_t i = 0; i < column.size(); ++i) {
      history_.iterations[i].*member = column[i] / divisor;
    }
  };
  combine(&Iteration::compute_seconds, peers_.count());
  combine(&Iteration::communication_seconds, peers_.count());
  combine(&Iteration::bytes, 1);
  if (flows == Flows::nowhere) return std::move(history_);
  for (int to = 0; to < peers_.count(); ++to) {
    const std::int64_t bytes = peers_.sent()[to] - sent_before_[to];
    if (bytes > 0 && to != peers_.self()) history_.flows.push_back({peers_.self(), to, bytes});
  }
  history_.flows = peers_.gather(std::move(history_.flows));
  if (flows == Flows::everywhere) history_.flows = peers_.broadcast(std::move(history_.flows));
  return std::move(history_);
}

}  // namespace qapx::graph
