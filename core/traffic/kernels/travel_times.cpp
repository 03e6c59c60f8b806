// Travel times by the time of day, and the searches on them.
#include "qapx/core/traffic/detail/frontier.hpp"
#include "qapx/core/traffic/detail/time_kernels.hpp"
#include "qapx/core/traffic/plan.hpp"

namespace qapx::traffic::detail {
namespace {

struct TimedAim : Aim {
  [[nodiscard]] QAPX_INLINE Cost after(const Approach& link, Cost cost) const {
    return times.after(times.link_of_approach[&link - approaches], start, cost);
  }

  const TravelTimes& times;
  const Approach* approaches;
  Cost start;
};

/// As in Shortest, the route is read from the final costs, and so is the same on every back end.
class Quickest {
 public:
  static constexpr Traits kTraits{.uses_bounds = true, .anonymous = false, .in_teams = true};

  QAPX_INLINE Quickest(const Context& context, Workspace& workspace)
      : context_(context), frontier_(context, workspace), labels_(context.roads.nodes, workspace) {}

  template <class Team>
  QAPX_INLINE bool plan(Team& team, const Query& query, Path& path) {
    const TravelTimes times = *context_.times;
    const TimedAim aim{{query.to, query.from, true},
                       times,
                       context_.roads.approaches,
                       times.clock(static_cast<Time>(query.agent))};
    team.barrier();  // The first thread may still be tracing.
    labels_.renew(team);
    frontier_.start(team, labels_, aim);
    frontier_.settle(team, labels_, aim);
    return team.leads() && trace(aim, path);
  }

 private:
  QAPX_INLINE bool trace(const TimedAim& aim, Path& path) const {
    const Roads& roads = context_.roads;
    if (labels_.cost(aim.origin) >= kFar) return false;
    for (Node at = aim.origin; at != aim.goal;) {
      const Link* link = roads.links_from(at).begin();
      while (!roads.usable(*link, aim.goal) ||
             aim.times.after(*link, aim.start, least(labels_.cost(roads.heads[*link]), kFar)) !=
                 labels_.cost(at)) {
        ++link;
      }
      path.add(*link);
      at = roads.heads[*link];
    }
    return true;
  }

  const Context& context_;
  Frontier frontier_;
  Labels labels_;
};

/// The wait that temporary closures add to a link's time, for a vehicle that arrives at the middle
/// of the bin.
QAPX_INLINE Cost wait_for(Range<Closure> closures, Link link, const TravelTimes& times,
                          std::uint32_t bin) {
  const Cost now = Cost{bin} << times.shift;
  Cost wait = 0;
  for (const Closure& closure : closures) {
    if (closure.link != link || closure.until == kNever) continue;
    if (times.clock(greatest(closure.from, times.bins.first)) > now) continue;
    wait = greatest(wait, times.clock(greatest(closure.until, times.bins.first)) - now);
  }
  return wait;
}

}  // namespace

Planner quickest_planner() { return planner_of<Quickest>("quickest", ""); }

void average_times(const Device& device, const TimeSheet& sheet, const TravelTimes& times,
                   std::uint32_t* costs) {
  for_each(
      device, "qapx::traffic::average_times", sheet.bins.cells(), KOKKOS_LAMBDA(std::size_t cell) {
        const TimeSum sum = sheet.sums[cell];
        const double bins =
            1.0 * sum.seconds / (times.bins.width * greatest<Cost>(sum.vehicles, 1));
        costs[cell] = static_cast<std::uint32_t>(
            least<double>(bins * (Cost{1} << times.shift), 1.0 * times.dearest));
      });
}

void complete_times(const Device& device, const TravelTimes& times, const Roads& roads,
                    const Buffer<Closure>& closures, std::uint32_t* costs) {
  const Range<Closure> all{closures.data(), closures.data() + closures.size()};
  const std::uint32_t* const free_costs = roads.costs;
  for_each(
      device, "qapx::traffic::complete_times", roads.links, KOKKOS_LAMBDA(std::size_t index) {
        const auto link = static_cast<Link>(index);
        const Cost width = Cost{1} << times.shift;
        Cost crossing = 0;
        Cost starting = 0;
        for (std::uint32_t bin = 0; bin < times.bins.count; ++bin) {
          std::uint32_t& to_cross = costs[times.bins.cell(bin, kCrossing, link)];
          std::uint32_t& to_start = costs[times.bins.cell(bin, kStarting, link)];
          const Cost wait = wait_for(all, link, times, bin);
          const Cost at_least = greatest(free_costs[link] + wait, crossing - width);
          crossing = least(greatest<Cost>(to_cross, at_least), times.dearest);
          starting = greatest<Cost>(to_start, starting - width);
          to_cross = static_cast<std::uint32_t>(crossing);
          to_start = static_cast<std::uint32_t>(starting);
        }
      });
}

void blend_times(const Device& device, const TravelTimes& latest, int weight,
                 std::uint32_t* costs) {
  for_each(
      device, "qapx::traffic::blend_times", latest.bins.cells(), KOKKOS_LAMBDA(std::size_t cell) {
        const Cost sum = Cost{latest.costs[cell]} * weight + Cost{costs[cell]} * (256 - weight);
        costs[cell] = static_cast<std::uint32_t>(sum / 256);
      });
}

std::vector<Cost> time_routes(const Device& device, const TravelTimes& times,
                              const std::vector<Route>& routes, const std::vector<Link>& links,
                              const std::vector<Time>& departures) {
  const Buffer own_routes(device, "qapx::traffic::timed_routes", routes);
  const Buffer own_links(device, "qapx::traffic::timed_links", links);
  const Buffer own_departures(device, "qapx::traffic::departures", departures);
  const Buffer<Cost> costs(device, "qapx::traffic::route_times", routes.size());
  const Route* const route_at = own_routes.data();
  const Link* const link_at = own_links.data();
  const Time* const departure_at = own_departures.data();
  Cost* const cost_at = costs.data();
  for_each(
      device, "qapx::traffic::time_routes", routes.size(), KOKKOS_LAMBDA(std::size_t i) {
        const Route route = route_at[i];
        const Cost start = times.clock(departure_at[i]);
        Cost cost = route.first == kNone ? kFar : 0;
        for (std::uint32_t k = 0; k < route.length; ++k)
          cost = times.after(link_at[route.first + k], start, cost);
        cost_at[i] = cost;
      });
  return costs.read();
}

}  // namespace qapx::traffic::detail
