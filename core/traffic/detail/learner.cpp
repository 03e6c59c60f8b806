#include "qapx/core/traffic/detail/learner.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/traffic/detail/validate.hpp"

namespace qapx::traffic::detail {
namespace {

constexpr std::uint64_t kLearnStream = 5;
constexpr std::uint64_t kSwitchStream = 6;
constexpr std::uint64_t kGapStream = 7;
/// With more trips than this, the gap is measured on a random sample of about this many.
constexpr double kGapSample = 20000;
/// The weight of the last day in the expected times, in 256ths.
constexpr int kLastDayWeight = 192;
/// An agent is sure to take a route that saves this share of its time.
constexpr double kSureGain = 0.2;

double draw(const Draws& draws, std::uint64_t stream, std::size_t day, std::uint32_t index) {
  return Random(subkey(subkey(subkey(draws.seed, stream), day), index)).unit();
}

/// A gap that rises shows that too many have switched, so it lowers the share from then on, as in
/// self-regulated averaging (Liu, He and He, 2009).
double learning_share(double first_share, const std::vector<Day>& days) {
  int setbacks = 0;
  for (std::size_t k = 1; k < days.size(); ++k)
    setbacks += days[k].relative_gap > days[k - 1].relative_gap ? 1 : 0;
  return first_share / (1 + 0.5 * setbacks);
}

}  // namespace

Learner::Learner(const Part& part, const Scenario& scenario, const LearningSettings& settings,
                 const PlanSettings& planning, Experience start, std::function<bool()> stop)
    : part_(part),
      scenario_(scenario),
      settings_(settings),
      stop_(std::move(stop)),
      trips_(checked_schedule(part, scenario)),
      router_(part, scenario, trips_, settings.time_bin, planning),
      known_(std::move(start)) {
  if (known_.days.empty()) {
    known_ = {.links = scenario.demand.routes};
    for (const Trip& trip : trips_) known_.routes.push_back(scenario.demand.flows[trip.flow].route);
    return;
  }
  validate(known_, scenario, trips_);
  router_.expect(known_.expected);
}

Diary& Learner::begin_day() {
  const std::size_t day = known_.days.size();
  diary_ = {known_.routes, {}, router_.new_sheet(), {}};
  const double share = learning_share(settings_.learn, known_.days);
  const std::vector<std::uint32_t> learners = choose([&](const Trip& trip) {
    return day > 0 && draw(scenario_.draws, kLearnStream, day, trip.agent) < share;
  });
  NewRoutes taken;
  if (const auto found = search(TimedRouter::Times::expected, learners, known_.departures)) {
    for (std::size_t i = 0; i < learners.size(); ++i) {
      const auto gain = static_cast<double>(found->own_costs[i] - found->costs[i]);
      const double needed = kSureGain * draw(scenario_.draws, kSwitchStream, day, learners[i]);
      if (gain / static_cast<double>(found->own_costs[i] + 1) > needed)
        taken.add(learners[i], 0, links_of(found->links, found->routes[i]));
    }
  }
  switched_ = static_cast<std::int64_t>(adopt(std::move(taken)));
  diary_.links = known_.links;
  return diary_;
}

bool Learner::end_day(const Journal& journal) {
  adopt(std::move(diary_.planned));
  router_.read_sheets();
  std::vector<Time> departures;
  Day day{.switched = switched_};
  if (part_.peers.self() == 0) {
    std::int64_t arrived = 0;
    for (const Trip& trip : trips_) {
      const TripRecord& record = journal.trips[trip.number];
      departures.push_back(record.departure <= kLastTime ? record.departure : trip.earliest);
      if (record.arrival == kNever) continue;
      ++arrived;
      day.mean_travel_time += record.arrival - record.departure;
    }
    day.mean_travel_time /= std::max<double>(arrived, 1);
  }
  departures = part_.peers.broadcast(std::move(departures));
  const std::optional<double> gap = relative_gap(departures);
  if (!gap) return false;

  day.relative_gap = *gap;
  router_.expect_today(known_.days.empty() ? 256 : kLastDayWeight);
  known_.days.push_back(part_.peers.broadcast(day));
  known_.departures = std::move(departures);
  known_.routes = std::move(diary_.routes);
  compact();
  return true;
}

const Experience& Learner::experience() {
  known_.expected = router_.expected();
  return known_;
}

std::vector<std::uint32_t> Learner::choose(
    const std::function<bool(const Trip&)>& is_chosen) const {
  std::vector<std::uint32_t> own;
  for (std::size_t trip = part_.peers.self(); trip < trips_.size(); trip += part_.peers.count()) {
    if (is_chosen(trips_[trip])) own.push_back(trip);
  }
  return own;
}

std::optional<Alternatives> Learner::search(TimedRouter::Times times,
                                            const std::vector<std::uint32_t>& trips,
                                            const std::vector<Time>& departures) {
  std::vector<TimedTrip> timed;
  for (const std::uint32_t trip : trips) {
    timed.push_back({&scenario_.demand.flows[trips_[trip].flow], departures[trip], std::nullopt});
    if (const Route route = diary_.routes[trip]; route.first != kNone)
      timed.back().route = links_of(known_.links, route);
  }
  return router_.search(times, timed, [&] { return !stop_(); });
}

/// Puts the new routes of all parts into the diary, and returns their number.
std::size_t Learner::adopt(NewRoutes own) {
  const NewRoutes all{part_.peers.join(std::move(own.entries)),
                      part_.peers.join(std::move(own.links))};
  if (known_.links.size() + all.links.size() >= kNone)
    throw InputError("learning keeps at most {} links of routes; simulate fewer agents", kNone - 1);
  std::vector<Time> planned(trips_.size());
  auto first = static_cast<std::uint32_t>(known_.links.size());
  for (const NewRoutes::Entry& entry : all.entries) {
    if (entry.planned >= planned[entry.trip]) {
      planned[entry.trip] = entry.planned;
      diary_.routes[entry.trip] = {first, entry.length};
    }
    first += entry.length;
  }
  known_.links.insert(known_.links.end(), all.links.begin(), all.links.end());
  return all.entries.size();
}

/// Costs are summed as whole numbers, so the order does not matter.
std::optional<double> Learner::relative_gap(const std::vector<Time>& departures) {
  const double share = kGapSample / static_cast<double>(trips_.size() + 1);
  const std::vector<std::uint32_t> sample = choose(
      [&](const Trip& trip) { return draw(scenario_.draws, kGapStream, 0, trip.number) < share; });
  const auto found = search(TimedRouter::Times::today, sample, departures);
  if (!found) return std::nullopt;
  std::array<Cost, 2> own{};
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const Cost quickest = found->costs[i];
    if (quickest == kFar) continue;
    // A route into a closure counts as twice the quickest. One from the input may beat the search,
    // by passing through a zone.
    const Cost taken = found->own_costs[i] == kFar ? 2 * quickest : found->own_costs[i];
    own[0] += std::max<Cost>(taken - quickest, 0);
    own[1] += std::min(taken, quickest);
  }
  Cost excess = 0;
  Cost least = 0;
  for (const auto& sums : part_.peers.all_gather(own)) excess += sums[0], least += sums[1];
  return static_cast<double>(excess) / static_cast<double>(std::max<Cost>(least, 1));
}

/// Drops the routes that no trip uses, once they hold over a third of the links.
void Learner::compact() {
  std::size_t live = 0;
  for (const Route route : known_.routes) live += route.length;
  if (2 * known_.links.size() <= 3 * live) return;
  std::vector<Link> kept;
  kept.reserve(2 * live);
  for (Route& route : known_.routes) {
    if (route.first != kNone) route = append_route(kept, links_of(known_.links, route));
  }
  known_.links = std::move(kept);
}

}  // namespace qapx::traffic::detail
