// The kernels that run between steps: they find who needs a route, hand out routes, and measure.
#include <algorithm>

#include "qapx/core/traffic/detail/diary.hpp"
#include "qapx/core/traffic/simulation/kernels.hpp"
#include "qapx/core/traffic/simulation/queues.hpp"

namespace qapx::traffic::kernels {
namespace {

QAPX_INLINE bool is_unfinished(const Vehicle& vehicle) {
  return vehicle.stage > Stage::elsewhere && vehicle.stage < Stage::arrived;
}

QAPX_INLINE bool meets_closure(const State& state, Route route) {
  for (std::uint32_t k = 0; k < route.length; ++k) {
    if (state.rules[state.routes[route.first + k]].reopens != 0) return true;
  }
  return false;
}

/// The route's cost on live times; kFar if it is closed or there is no route.
QAPX_INLINE Cost live_cost(const State& state, Route route) {
  Cost cost = route.first == kNone ? kFar : 0;
  for (std::uint32_t k = 0; k < route.length; ++k) {
    const std::uint32_t own = state.roads.costs[state.routes[route.first + k]];
    if (own == kClosed) return kFar;
    cost += own;
  }
  return cost;
}

QAPX_INLINE bool needs_route(const State& state, std::uint32_t trip, Occasion occasion) {
  const Vehicle& vehicle = state.vehicles[trip];
  if (!is_unfinished(vehicle)) return false;
  if (!vehicle.planned) return true;
  if (vehicle.stage == Stage::driving && vehicle.route.length == 0) return false;
  if (vehicle.stage == Stage::driving && occasion.periodic && state.errands[trip].replans)
    return true;
  if (!occasion.roads_changed && trip < occasion.first_new) return false;
  return vehicle.route.first == kNone || meets_closure(state, vehicle.route);
}

/// Returns make(i) for each i in [first, end) that `keep` accepts.
template <class Item, class Keep, class Make>
std::vector<Item> collect(const Device& device, const char* label, std::uint32_t first,
                          std::uint32_t end, const Keep& keep, const Make& make) {
  const auto kept = KOKKOS_LAMBDA(std::size_t i)->bool { return keep(first + i); };
  const Buffer<Item> items(device, label, sum_of<std::size_t>(device, label, end - first, kept));
  if (items.size() == 0) return {};
  Item* const item_at = items.data();
  select(
      device, label, end - first, kept,
      KOKKOS_LAMBDA(std::size_t i, std::size_t position) { item_at[position] = make(first + i); });
  return items.read();
}

}  // namespace

std::vector<Wish> wishes(const Device& device, const State& state, std::uint32_t first_unfinished,
                         Occasion occasion) {
  return collect<Wish>(
      device, "qapx::traffic::wishes", first_unfinished, state.opened,
      KOKKOS_LAMBDA(std::uint32_t trip)->bool { return needs_route(state, trip, occasion); },
      KOKKOS_LAMBDA(std::uint32_t trip)->Wish {
        const Vehicle& vehicle = state.vehicles[trip];
        const Errand& errand = state.errands[trip];
        const Node from =
            vehicle.stage == Stage::driving ? state.roads.heads[vehicle.link] : errand.from;
        return {{from, errand.to, errand.last, errand.agent, errand.planner}, trip};
      });
}

void dispatch(const Device& device, const State& state, const std::vector<Grant>& grants,
              std::uint32_t first_new, Time now) {
  const Queues queues{state};
  const Buffer uploaded(device, "qapx::traffic::grants", grants);
  const Grant* const grant_at = uploaded.data();
  for_each(
      device, "qapx::traffic::grant", grants.size(), KOKKOS_LAMBDA(std::size_t i) {
        const Grant grant = grant_at[i];
        Vehicle& vehicle = queues.vehicles[grant.trip];
        vehicle.planned = true;
        if (vehicle.stage == Stage::driving) {
          if (vehicle.replans < 0xffff) ++vehicle.replans;
          // Only a better route is taken, or an inexact planner could lead the vehicle in circles.
          if (live_cost(queues, grant.route) >= live_cost(queues, vehicle.route)) return;
        }
        vehicle.route = grant.route;
      });
  for_each(
      device, "qapx::traffic::park", state.opened - first_new, KOKKOS_LAMBDA(std::size_t i) {
        const auto trip = static_cast<std::uint32_t>(first_new + i);
        if (queues.vehicles[trip].stage == Stage::scheduled) queues.park(trip);
      });
  for_each(
      device, "qapx::traffic::wake", state.roads.nodes, KOKKOS_LAMBDA(std::size_t node) {
        if (queues.wakes[node] != kNever) queues.wakes[node] = now;
      });
  device.fence();  // The grants are freed next.
}

void recall_waiting(const Device& device, const State& state) {
  const Queues queues{state};
  for_each(
      device, "qapx::traffic::recall", state.roads.nodes, KOKKOS_LAMBDA(std::size_t node) {
        if (atomic::plain_swap(&queues.depots[node].waiting, 0U) == 0) return;
        for (const Link link : queues.roads.links_from(static_cast<Node>(node))) {
          std::uint32_t trip = atomic::plain_swap(&queues.entries[link].waiting, Queue{}).first;
          while (trip != kNone) queues.park(atomic::plain_swap(&trip, queues.vehicles[trip].next));
        }
      });
}

std::vector<double> live_seconds(const Device& device, const State& state, Time now) {
  const Buffer<double> seconds(device, "qapx::traffic::live_seconds", state.roads.links);
  double* const seconds_of = seconds.data();
  for_each(
      device, "qapx::traffic::live_seconds", seconds.size(), KOKKOS_LAMBDA(std::size_t link) {
        const Exit& exit = state.exits[link];
        seconds_of[link] = 0;
        if (exit.queue.first == kNone) return;
        // The time to discharge the whole queue or, if longer, the time that its first has spent.
        const double to_serve =
            exit.count * (static_cast<double>(exit.headway) / (1 << kHeadwayShift));
        const Time overdue = now - state.vehicles[exit.queue.first].due;
        const double spent = overdue > 0 ? 1.0 * overdue + state.rules[link].crossing : 0;
        seconds_of[link] = to_serve > spent ? to_serve : spent;
      });
  return seconds.read();
}

Time earliest_wake(const Device& device, const State& state) {
  const Time* const wakes = state.wakes;
  return least_of<Time>(
      device, "qapx::traffic::earliest_wake", state.roads.nodes,
      KOKKOS_LAMBDA(std::size_t node) { return wakes[node]; });
}

std::uint32_t first_unfinished(const Device& device, const State& state, std::uint32_t from) {
  const Vehicle* const vehicles = state.vehicles;
  const auto first = least_of<std::uint32_t>(
      device, "qapx::traffic::first_unfinished", state.opened - from, KOKKOS_LAMBDA(std::size_t i) {
        return is_unfinished(vehicles[from + i]) ? static_cast<std::uint32_t>(from + i) : kNone;
      });
  return std::min(first, state.opened);
}

void compact(const State& state, std::uint32_t trips, RoutePool& pool) {
  Vehicle* const vehicles = state.vehicles;
  const auto length = KOKKOS_LAMBDA(std::size_t trip)->std::size_t {
    return vehicles[trip].route.length;
  };
  const auto needed = sum_of<std::size_t>(pool.device, "qapx::traffic::live_routes", trips, length);
  // Vehicles share routes, so separate copies would be no smaller.
  if (needed >= pool.used) return;
  RoutePool kept(pool.device);
  kept.reserve(needed);
  const Link* const from = state.routes;
  Link* const to = kept.links.data();
  exclusive_scan(
      pool.device, "qapx::traffic::compact", trips, length,
      KOKKOS_LAMBDA(std::size_t trip, std::size_t before) {
        Route& route = vehicles[trip].route;
        for (std::uint32_t k = 0; k < route.length; ++k) to[before + k] = from[route.first + k];
        if (route.length > 0) route.first = static_cast<std::uint32_t>(before);
      });
  pool.device.fence();  // The old pool is freed next.
  kept.used = needed;
  pool = kept;
}

std::vector<Sighting> sample(const Device& device, const State& state, double share, Time now) {
  return collect<Sighting>(
      device, "qapx::traffic::sample", 0, state.opened,
      KOKKOS_LAMBDA(std::uint32_t trip)->bool {
        return state.vehicles[trip].stage == Stage::driving && Random(trip).unit() < share;
      },
      KOKKOS_LAMBDA(std::uint32_t trip)->Sighting {
        const Vehicle& vehicle = state.vehicles[trip];
        const Rule rule = state.rules[vehicle.link];
        const double ahead = 1.0 * (vehicle.due - now) / rule.crossing;
        // A vehicle's place in a queue is not kept, so it is drawn.
        const double queue = least(1.0, 1.0 * state.exits[vehicle.link].count / rule.storage);
        const double behind = ahead > 0 ? ahead : queue * Random(mix(trip)).unit();
        return {vehicle.link, static_cast<float>(1 - behind)};
      });
}

}  // namespace qapx::traffic::kernels

void qapx::traffic::detail::give_routes(const Device& device, const State& state,
                                        const std::vector<Route>& routes) {
  const Buffer uploaded(device, "qapx::traffic::given_routes", routes);
  const Route* const route_of = uploaded.data();
  Vehicle* const vehicles = state.vehicles;
  for_each(
      device, "qapx::traffic::give_routes", routes.size(), KOKKOS_LAMBDA(std::size_t trip) {
        if (vehicles[trip].stage == Stage::elsewhere) return;
        vehicles[trip].route = route_of[trip];
        vehicles[trip].planned = route_of[trip].first != kNone;
      });
  device.fence();  // The routes are freed next.
}
