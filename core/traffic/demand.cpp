#include "qapx/core/traffic/demand.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "qapx/core/error.hpp"
#include "qapx/core/portable/random.hpp"

namespace qapx::traffic {
namespace {

enum Stream : std::uint64_t { kPlannerStream = 1, kDepartureStream };

Time earliest_departure(const Flow& flow, const Draws& draws, const std::vector<Trip>& before) {
  if (flow.pause >= 0) {
    return std::clamp(before.back().earliest + flow.pause, flow.departure, kLastTime);
  }
  if (flow.departure != kDrawn) return flow.departure;
  Random random(subkey(subkey(draws.seed, kDepartureStream), before.size()));
  return draws.first_departure + random.below(draws.departure_span);
}

}  // namespace

double Demand::trips() const {
  long double sum = 0;
  for (const Flow& flow : flows) sum += flow.count;
  return static_cast<double>(sum);
}

std::vector<std::uint32_t> flows_by(Node Flow::*end, Node nodes, const Demand& demand) {
  std::vector<std::uint32_t> first(nodes + 1);
  for (const Flow& flow : demand.flows) ++first[flow.*end + 1];
  std::partial_sum(first.begin(), first.end(), first.begin());
  std::vector<std::uint32_t> order(demand.flows.size());
  for (std::uint32_t i = 0; i < order.size(); ++i) order[first[demand.flows[i].*end]++] = i;
  return order;
}

std::uint32_t Draws::planner(const Flow& flow, std::uint32_t agent) const {
  if (flow.planner != kNone) return flow.planner;
  double drawn = Random(subkey(subkey(seed, kPlannerStream), agent)).unit();
  std::uint32_t chosen = 0;
  for (std::uint32_t kind = 0; kind < planner_shares.size() && drawn >= 0; ++kind) {
    if (planner_shares[kind] > 0) chosen = kind;
    drawn -= planner_shares[kind];
  }
  return chosen;
}

std::vector<Trip> schedule(const Demand& demand, const Draws& draws) {
  const double total = demand.trips();
  if (std::round(total) > kMostTrips) {
    throw InputError("{:.12g} trips are beyond the limit of {}; simulate fewer agents", total,
                     kMostTrips);
  }
  std::vector<Trip> trips;
  trips.reserve(static_cast<std::size_t>(total) + 1);
  long double due = 0.5;
  std::uint32_t agents = 0;
  for (std::uint32_t index = 0; index < demand.flows.size(); ++index) {
    const Flow& flow = demand.flows[index];
    for (due += flow.count; static_cast<long double>(trips.size() + 1) <= due;) {
      const auto number = static_cast<std::uint32_t>(trips.size());
      if (flow.pause >= 0) trips.back().next = number;
      const std::uint32_t agent = flow.pause >= 0 ? agents - 1 : agents++;
      trips.push_back({index, agent, number, earliest_departure(flow, draws, trips), kNone});
    }
  }
  std::ranges::sort(trips, {},
                    [](const Trip& trip) { return std::tie(trip.earliest, trip.number); });
  std::vector<std::uint32_t> positions(trips.size());
  for (std::uint32_t i = 0; i < trips.size(); ++i) positions[trips[i].number] = i;
  for (Trip& trip : trips) {
    if (trip.next != kNone) trip.next = positions[trip.next];
  }
  return trips;
}

bool needs_bounds(const Demand& demand, const Draws& draws) {
  std::vector<double> used = draws.planner_shares;
  used.resize(planners().size());
  for (const Flow& flow : demand.flows) {
    if (flow.planner != kNone) used[flow.planner] = 1;
  }
  for (std::size_t kind = 0; kind < used.size(); ++kind) {
    if (used[kind] > 0 && planners()[kind].traits.uses_bounds) return true;
  }
  return false;
}

std::uint64_t fingerprint(const Demand& demand) {
  std::uint64_t hash = demand.routes.size();
  for (const Flow& flow : demand.flows) {
    hash = subkey(subkey(hash, std::uint64_t{flow.from} << 32 | flow.to), bits_of(flow.count));
    hash = subkey(subkey(subkey(hash, flow.departure), flow.pause), flow.planner);
  }
  return hash;
}

}  // namespace qapx::traffic
