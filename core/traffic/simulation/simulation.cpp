#include "qapx/core/traffic/simulation/simulation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "qapx/core/stopwatch.hpp"
#include "qapx/core/traffic/detail/slices.hpp"
#include "qapx/core/traffic/topology.hpp"

namespace qapx::traffic {
namespace {

/// Slices are capped, because quick steps on empty roads say little about the rush that follows.
constexpr std::size_t kMostStepsInSlice = 100;

}  // namespace

std::vector<Trip> detail::checked_schedule(const Part& part, const Scenario& scenario) {
  const auto count = static_cast<std::size_t>(std::min(scenario.demand.trips(), 1e15));
  part.require(World::bytes_for(scenario.network, count), "the simulation");
  return schedule(scenario.demand, scenario.draws);
}

Simulation::Simulation(const Part& part, const Scenario& scenario, const PlanSettings& settings,
                       std::function<bool()> stop)
    : part_(part),
      scenario_(scenario),
      stop_(std::move(stop)),
      closures_(closures_of(scenario)),
      trips_(detail::checked_schedule(part, scenario)),
      owners_(part.peers.count() > 1 ? partition(scenario.network, part.peers.count())
                                     : std::vector<std::int32_t>()),
      world_(part.device, scenario, trips_, owners_, part.peers.self(),
             [&] { return stop_ && part.peers.sum(stop_() ? 1 : 0) > 0; }),
      router_(part.device, world_.map.roads(), settings) {
  if (!owners_.empty()) border_.emplace(part, scenario, owners_);
  skip_idle_time();
}

void Simulation::advance(Time limit) {
  if (ended_ || limit <= now_) return;
  if (now_ == next_planning_) plan();
  limit = std::min({limit, next_planning_, scenario_.conduct.until});
  while (now_ < limit && !stopped_) take_slice(limit);
  if (stopped_) {
    ended_ = true;
  } else if (now_ == next_planning_ || now_ == scenario_.conduct.until) {
    skip_idle_time();
  }
}

void Simulation::take_slice(Time limit) {
  const Stopwatch clock;
  const Time steps = stop_ ? std::min(static_cast<Time>(slice_), limit - now_) : limit - now_;
  for (const Time end = now_ + steps; now_ < end; ++now_, turn_ = 1 - turn_) step(now_ + 1 == end);
  if (border_) border_->close();
  if (!stop_) return;
  part_.device.fence();  // The steps are only queued, so wait for them before reading the clock.
  const std::size_t own =
      std::min(detail::next_slice(slice_, steps, clock.seconds()), kMostStepsInSlice);
  // All parts must use the same slice. A slice of 0 steps is a vote to stop.
  slice_ = part_.peers.min(stop_() ? 0 : own);
  stopped_ = slice_ == 0;
}

void Simulation::step(bool last) {
  detail::move_nodes(part_.device, world_.state(), now_, turn_);
  // One step is always safe, so the parts agree on the rest while the device takes it.
  if (border_ && lookahead_ == 0) lookahead_ = border_->lookahead();
  if (border_ && (--lookahead_ == 0 || last)) {
    border_->cross(world_, turn_);
    lookahead_ = 0;
  } else {
    detail::pass_on_changes(part_.device, world_.state(), turn_);
  }
}

void Simulation::follow(detail::Diary& diary) {
  diary_ = &diary;
  world_.sheet = diary.sheet;
  world_.pool.used = 0;
  world_.pool.reserve(diary.links.size());
  world_.pool.links.write(diary.links);
  world_.pool.used = diary.links.size();
  detail::give_routes(part_.device, world_.state(), diary.routes);
}

void Simulation::write_down(const std::vector<kernels::Wish>& wishes,
                            const std::vector<Route>& routes, std::size_t first_link) {
  const std::vector<Link> links = world_.pool.links.read(first_link, world_.pool.used - first_link);
  for (std::size_t i = 0; i < wishes.size(); ++i) {
    const Node origin = scenario_.demand.flows[trips_[wishes[i].trip].flow].from;
    if (wishes[i].request.from != origin || routes[i].first == kNone) continue;
    diary_->planned.add(wishes[i].trip, now_,
                        std::span(links).subspan(routes[i].first - first_link, routes[i].length));
  }
}

void Simulation::toggle(Link link) {
  const std::size_t lifted = std::erase_if(closures_, [&](const Closure& closure) {
    return closure.link == link && closure.from <= now_ && now_ < closure.until;
  });
  if (lifted == 0) closures_.push_back({link, now_});
  next_planning_ = now_;
}

void Simulation::plan() {
  part_.device.fence();  // Keep the queued steps out of the planning's time.
  const Stopwatch clock;
  const Time interval = scenario_.conduct.interval;
  const Time period_end = now_ - now_ % interval + interval;
  next_planning_ = std::min(period_end, next_closure_event(now_));
  const std::vector<Time> reopens = reopenings();
  const kernels::Occasion occasion{world_.opened,
                                   now_ % interval == 0 && scenario_.conduct.replan_share > 0,
                                   world_.set_closures(reopens)};
  const auto unopened = std::ranges::lower_bound(trips_.begin() + world_.opened, trips_.end(),
                                                 next_planning_, {}, &Trip::earliest);
  world_.opened = unopened - trips_.begin();
  if (occasion.roads_changed) kernels::recall_waiting(part_.device, world_.state());
  if (world_.pool.used > compact_above_) {
    kernels::compact(world_.state(), trips_.size(), world_.pool);
    compact_above_ = 2 * world_.pool.used + trips_.size();
  }
  plan_routes(occasion, reopens);
  if (border_) border_->note_routes(world_, first_unfinished_);
  lookahead_ = 1;
  largest_pool_ = std::max(largest_pool_, world_.pool.links.bytes());
  planning_seconds_ += clock.seconds();
}

void Simulation::plan_routes(kernels::Occasion occasion, const std::vector<Time>& reopens) {
  first_unfinished_ =
      part_.peers.min(kernels::first_unfinished(part_.device, world_.state(), first_unfinished_));
  const bool concerns_all = occasion.periodic || occasion.roads_changed;
  const std::vector<kernels::Wish> wishes =
      kernels::wishes(part_.device, world_.state(),
                      concerns_all ? first_unfinished_ : occasion.first_new, occasion);
  std::vector<kernels::Grant> grants;
  if (part_.peers.sum(static_cast<double>(wishes.size())) > 0) {
    // A temporarily closed link costs the wait until it reopens, on top of its time.
    std::vector<double> seconds = live_seconds();
    for (Link link = 0; link < seconds.size(); ++link) {
      if (reopens[link] != 0)
        seconds[link] += reopens[link] == kNever ? HUGE_VAL : reopens[link] - now_;
    }
    world_.map.set_seconds(seconds);
    std::vector<Request> requests;
    requests.reserve(wishes.size());
    for (const kernels::Wish& wish : wishes) requests.push_back(wish.request);
    const std::size_t first_link = world_.pool.used;
    const PlannedRoutes planned = detail::plan_together(part_.peers, router_, requests, world_.pool,
                                                        [&](double) { return !stop_ || !stop_(); });
    stopped_ = planned.stopped;
    if (stopped_) return;
    if (diary_ != nullptr) write_down(wishes, planned.routes, first_link);
    for (const Route route : planned.routes) grants.push_back({route, wishes[grants.size()].trip});
  }
  kernels::dispatch(part_.device, world_.state(), grants, occasion.first_new, now_);
}

void Simulation::skip_idle_time() {
  const Conduct& conduct = scenario_.conduct;
  Time next = kernels::earliest_wake(part_.device, world_.state());
  next = part_.peers.min(next);
  if (world_.opened < trips_.size()) next = std::min(next, trips_[world_.opened].earliest);
  if (next != kNever) {
    next = std::min({next - next % conduct.interval, next_closure_event(now_ - 1), conduct.until});
    now_ = next_planning_ = std::max(now_, next);
  }
  ended_ = next == kNever || now_ >= conduct.until;
}

std::vector<Time> Simulation::reopenings() const {
  std::vector<Time> reopens(scenario_.network.links.size());
  for (const Closure& closure : closures_) {
    if (closure.from > now_ || now_ >= closure.until) continue;
    reopens[closure.link] = std::max(reopens[closure.link], closure.until);
  }
  return reopens;
}

Time Simulation::next_closure_event(Time after) const {
  Time next = kNever;
  for (const Closure& closure : closures_) {
    if (closure.until > after)
      next = std::min(next, closure.from > after ? closure.from : closure.until);
  }
  return next;
}

std::vector<double> Simulation::live_seconds() const {
  std::vector<double> seconds = kernels::live_seconds(part_.device, world_.state(), now_);
  part_.peers.sum(seconds);  // The sum is exact, as only one part has more than 0 for a link.
  const Network& network = scenario_.network;
  for (Link link = 0; link < seconds.size(); ++link) {
    seconds[link] = std::max(seconds[link], network.links[link].time * network.unit);
  }
  return seconds;
}

Census Simulation::census() const {
  const Counters own = world_.counters.read().front();
  std::array sums{1.0 * own.departed, 1.0 * own.arrived,        1.0 * own.unroutable,
                  1.0 * own.forced,   1.0 * router_.searches(), 1.0 * own.stranded};
  part_.peers.sum(sums);
  const auto whole = [&](int k) { return static_cast<std::int64_t>(sums[k]); };
  return {now_,     std::ssize(trips_), whole(0), whole(0) - whole(1) - whole(5),
          whole(1), whole(2),           whole(3), whole(4)};
}

Snapshot Simulation::snapshot(std::int64_t about_vehicles) const {
  const Census counts = census();
  const double share = 1.0 * about_vehicles / std::max<std::int64_t>(counts.driving, 1);
  Snapshot picture{live_seconds(),
                   part_.peers.gather(kernels::sample(part_.device, world_.state(), share, now_))};
  const std::vector<Time> reopens = reopenings();
  for (Link link = 0; link < reopens.size(); ++link) {
    if (reopens[link] != 0) picture.seconds[link] = HUGE_VAL;
  }
  return picture;
}

Journal Simulation::journal() const {
  std::vector<TripRecord> own;
  const std::vector<Vehicle> vehicles = world_.vehicles.read();
  for (std::size_t i = 0; i < vehicles.size(); ++i) {
    const Vehicle& vehicle = vehicles[i];
    if (vehicle.stage == Stage::elsewhere) continue;
    own.push_back({trips_[i].number, trips_[i].flow, trips_[i].agent, vehicle.departure,
                   vehicle.stage == Stage::arrived ? vehicle.due : kNever, vehicle.free_time,
                   vehicle.length, vehicle.replans, vehicle.stage});
  }
  Journal journal;
  const std::vector<TripRecord> all = part_.peers.gather(std::move(own));
  if (!all.empty()) journal.trips.resize(trips_.size());
  for (const TripRecord& trip : all) journal.trips[trip.number] = trip;
  for (const Exit& exit : world_.exits.read()) {
    journal.volumes.push_back(static_cast<double>(exit.volume));
    journal.seconds.push_back(static_cast<double>(exit.seconds));
  }
  part_.peers.sum(journal.volumes);
  part_.peers.sum(journal.seconds);
  journal.planning_seconds = planning_seconds_;
  journal.device_bytes =
      static_cast<std::size_t>(World::bytes_for(scenario_.network, trips_.size())) +
      router_.workspace_bytes() + largest_pool_;
  return journal;
}

}  // namespace qapx::traffic
