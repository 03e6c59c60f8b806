#include "qapx/core/qap/exact/detail/census.hpp"

namespace qapx::qap::detail {

DepthTally& operator+=(DepthTally& total, const DepthTally& more) {
  total.nodes += more.nodes;
  total.children += more.children;
  total.enumerated += more.enumerated;
  total.relaxed += more.relaxed;
  total.iterations += more.iterations;
  total.nanoseconds += more.nanoseconds;
  return total;
}

DepthCensus sum_depths(std::span<const DepthCensus> depths) {
  DepthCensus total;
  for (const DepthCensus& depth : depths) {
    total.done += depth.done;
    total.open += depth.open;
    total.probes += depth.probes;
  }
  return total;
}

Forecast forecast(std::span<const DepthCensus> depths) {
  Forecast left;
  double arriving = 0;
  double seconds_each = 0;  // A depth without a sample uses the time of the depth above.
  for (const DepthCensus& depth : depths) {
    const double nodes = arriving + static_cast<double>(depth.open);
    const auto each = [&](std::int64_t sum) {
      return sum == 0 ? 0 : static_cast<double>(sum) / static_cast<double>(depth.done.nodes);
    };
    if (depth.done.nodes > 0) seconds_each = 1e-9 * each(depth.done.nanoseconds);
    left.nodes += nodes * (1 + each(depth.done.enumerated));
    left.seconds += nodes * seconds_each;
    arriving = nodes * each(depth.done.children);
  }
  return left;
}

}  // namespace qapx::qap::detail
