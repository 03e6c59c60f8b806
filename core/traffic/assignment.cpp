#include "qapx/core/traffic/assignment.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "qapx/core/stopwatch.hpp"
#include "qapx/core/traffic/detail/slices.hpp"
#include "qapx/core/traffic/road_map.hpp"

namespace qapx::traffic {
namespace {

class Share {
 public:
  Share(const Part& part, const Network& network, const Demand& demand, const Draws& draws,
        const PlanSettings& settings, const std::function<bool()>& stop)
      : demand_(demand),
        draws_(draws),
        map_(part.device, network, 0, needs_bounds(demand, draws), stop),
        router_(part.device, map_.roads(), settings),
        pool_(part.device),
        times_(part.device, "qapx::traffic::times", column_of(network, &Road::time)),
        volumes_(part.device, "qapx::traffic::volumes", network.links.size()) {
    volumes_.zero();
    std::vector<double> closed = column_of(network, &Road::capacity);
    for (double& value : closed) value = value == 0 ? HUGE_VAL : 0;
    map_.set_seconds(closed);
  }

  /// Returns false if the parts have stopped, and then keeps what they had found. Collective.
  bool plan(Peers& peers, std::span<const std::uint32_t> flows, bool keep_paths,
            const std::function<bool(double)>& go_on) {
    std::vector<Request> requests;
    for (const std::uint32_t index : flows) {
      const Flow& flow = demand_.flows[index];
      requests.push_back({flow.from, flow.to, flow.last, index, draws_.planner(flow, index)});
    }
    pool_.used = 0;
    const PlannedRoutes planned = detail::plan_together(peers, router_, requests, pool_, go_on);
    std::vector<detail::Load> loads;
    for (std::size_t i = 0; i < flows.size(); ++i) {
      if (!planned.done[i]) continue;
      const double volume = demand_.flows[flows[i]].count / detail::kVolumeUnit;
      loads.push_back({planned.routes[i], flows[i], std::llround(volume)});
    }
    const std::vector<double> costs = apply_loads(pool_, loads, times_, volumes_, digest_);
    for (std::size_t i = 0; i < loads.size(); ++i) {
      const Route route = loads[i].route;
      done_.push_back({loads[i].flow, route.length, costs[i], paths_.size() + route.first});
    }
    if (keep_paths) {
      const std::vector<Link> links = pool_.links.read(0, pool_.used);
      paths_.insert(paths_.end(), links.begin(), links.end());
    }
    return !planned.stopped;
  }

  /// Collective.
  void collect(Peers& peers, Assignment& result) {
    const std::vector<std::size_t> sizes = peers.all_gather(paths_.size());
    const std::size_t before = std::reduce(sizes.begin(), sizes.begin() + peers.self());
    for (Assigned& flow : done_) flow.first_link += before;
    result.paths = peers.gather(std::move(paths_));
    if (peers.self() == 0) result.flows.resize(demand_.flows.size());
    for (const Assigned& flow : peers.gather(std::move(done_))) result.flows[flow.flow] = flow;

    const std::vector<std::int64_t> volumes = volumes_.read();
    result.volumes.assign(volumes.begin(), volumes.end());
    peers.sum(result.volumes);
    for (double& volume : result.volumes) volume /= 1 / detail::kVolumeUnit;
    for (const std::uint64_t digest : peers.all_gather(digest_)) result.digest += digest;
    result.searches = std::llround(peers.sum(static_cast<double>(router_.searches())));
    result.workspace_bytes = router_.workspace_bytes();
  }

 private:
  const Demand& demand_;
  const Draws& draws_;
  RoadMap map_;
  Router router_;
  RoutePool pool_;
  Buffer<double> times_;
  Buffer<std::int64_t> volumes_;
  std::vector<Assigned> done_;
  std::vector<Link> paths_;
  std::uint64_t digest_ = 0;
};

}  // namespace

Assignment assign(const Part& part, const Network& network, const Demand& demand,
                  const Draws& draws, const PlanSettings& settings, bool keep_paths,
                  const std::function<bool(double)>& go_on) {
  Peers& peers = part.peers;
  part.require(RoadMap::bytes_for(network), "the network");
  const auto all_stop = [&] { return peers.sum(go_on(0) ? 0 : 1) > 0; };
  Share share(part, network, demand, draws, settings, all_stop);
  const Stopwatch planning;
  // Flows with one destination can share a search.
  const std::vector<std::uint32_t> order = flows_by(&Flow::to, network.nodes, demand);
  const DeviceTraits& traits = part.device.traits();
  // The parts take pieces round-robin, so all must use the same size.
  const std::size_t usual = traits.is_gpu() ? 1 << 18 : 4096 * traits.units;
  const std::size_t piece =
      std::min(peers.min(usual), divide_up<std::size_t>(order.size(), peers.count()));
  Assignment result;
  result.stopped = all_stop();
  for (std::size_t round = 0; round < order.size() && !result.stopped;) {
    const std::size_t first = std::min(round + piece * peers.self(), order.size());
    const std::size_t end = std::min(round + piece * peers.count(), order.size());
    const auto own = std::span(order).subspan(first, std::min(piece, order.size() - first));
    result.stopped = !share.plan(peers, own, keep_paths, [&](double done) {
      return go_on((round + done * (end - round)) / order.size());
    });
    round = end;
  }
  share.collect(peers, result);
  result.planning_seconds = planning.seconds();
  return result;
}

}  // namespace qapx::traffic
