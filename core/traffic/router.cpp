#include "qapx/core/traffic/router.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/core/stopwatch.hpp"
#include "qapx/core/traffic/detail/slices.hpp"

namespace qapx::traffic {
namespace {

constexpr double kUsualBand = 4;
constexpr std::size_t kCounterScratch = 64;
/// More scratch than this for one team leaves a multiprocessor too few teams.
constexpr std::size_t kMostScratch = 16 << 10;
/// Rows are limited because a slice, and so the wait for a stop, lasts at least one row.
constexpr std::size_t kLongestRow = 1 << 14;

std::vector<Planner>& registry() {
  static std::vector<Planner> all = detail::built_in_planners();
  return all;
}

auto ends_of(const Request& request) { return std::tie(request.to, request.from, request.last); }

/// Cuts the requests into rows, of at most `longest`, that have one destination each.
std::vector<std::uint32_t> rows_of(const std::vector<Request>& requests, std::size_t longest) {
  std::vector<std::uint32_t> first{0};
  for (std::uint32_t i = 1; i < requests.size(); ++i) {
    if (requests[i].to != requests[i - 1].to || i - first.back() == longest) first.push_back(i);
  }
  first.push_back(requests.size());
  return first;
}

/// A generous guess at the links of so many routes, which never takes the pool beyond its limit.
std::size_t likely_links(const RoutePool& pool, double mean_length, std::size_t routes) {
  const double guess = std::min(1.5 * mean_length * static_cast<double>(routes) + 4096, 1e9);
  return std::min<std::size_t>(static_cast<std::size_t>(guess), kNone - 1 - pool.used);
}

}  // namespace

void RoutePool::reserve(std::size_t more) {
  if (used + more <= links.size()) return;
  if (used + more >= kNone) {
    throw InputError("one device holds at most {} links of routes; use more ranks", kNone - 1);
  }
  grow_to(std::min<std::size_t>(used + more + used / 2, kNone - 1));
}

const std::vector<Planner>& planners() { return registry(); }

std::optional<std::uint32_t> find_planner(std::string_view name) {
  const auto found = std::ranges::find(planners(), name, &Planner::name);
  if (found == planners().end()) return std::nullopt;
  return found - planners().begin();
}

bool add_planner(const Planner& planner) {
  registry().push_back(planner);
  return true;
}

Router::Router(const Device& device, const Roads& roads, const PlanSettings& settings)
    : device_(device),
      settings_(settings),
      context_{roads, settings.seed, 0, settings.trials},
      workspace_(device),
      tally_(device, "qapx::traffic::tally", 1),
      mean_length_(std::sqrt(roads.nodes)),
      slices_(planners().size()) {
  const double band = settings.band == 0 && device.traits().is_gpu() ? kUsualBand : settings.band;
  context_.band = static_cast<Cost>(std::ceil(band * static_cast<double>(roads.usual_cost)));
}

Router::Router(const Device& device, const Roads& roads, const PlanSettings& settings,
               const Planner& planner, const detail::TravelTimes* times)
    : Router(device, roads, settings) {
  planners_ = {planner};
  context_.times = times;
}

std::vector<Route> Router::plan(std::span<const Request> requests, RoutePool& pool) {
  return plan(requests, pool, [](double) { return true; }).routes;
}

PlannedRoutes Router::plan(std::span<const Request> requests, RoutePool& pool,
                           const std::function<bool(double)>& go_on) {
  PlannedRoutes planned{std::vector<Route>(requests.size()), std::vector<bool>(requests.size())};
  double served = 0;  // The requests that earlier planners have served.
  for (std::uint32_t kind = 0; kind < planners_.size() && !planned.stopped; ++kind) {
    const Planner& planner = planners_[kind];
    std::vector<std::pair<Request, std::uint32_t>> own;  // Each with its position in `requests`.
    for (std::uint32_t i = 0; i < requests.size(); ++i) {
      if (requests[i].planner == kind) own.emplace_back(requests[i], i);
    }
    if (own.empty()) continue;
    if (!settings_.separate) {
      std::ranges::sort(own, {}, [](const auto& entry) { return ends_of(entry.first); });
    }
    const bool shares = planner.traits.anonymous && !settings_.separate;
    std::vector<Request> distinct;
    std::vector<std::uint32_t> served_by;
    served_by.reserve(own.size());
    for (const auto& [request, position] : own) {
      if (!shares || distinct.empty() || ends_of(distinct.back()) != ends_of(request)) {
        distinct.push_back(request);
      }
      served_by.push_back(distinct.size() - 1);
    }
    const std::vector<Route> found = run(kind, distinct, pool, [&](double share) {
      const double done = served + share * static_cast<double>(own.size());
      return done == 0 || go_on(done / static_cast<double>(requests.size()));
    });
    for (std::size_t i = 0; i < own.size() && served_by[i] < found.size(); ++i) {
      planned.routes[own[i].second] = found[served_by[i]];
      planned.done[own[i].second] = true;
    }
    planned.stopped = found.size() < distinct.size();
    served += static_cast<double>(own.size());
    searches_ += std::ssize(found);
  }
  return planned;
}

/// A batch with only the members set that give the number of workers and the memory of each.
Batch Router::shape_for(const Planner& planner) const {
  const DeviceTraits& traits = device_.traits();
  Batch batch{};
  batch.context = context_;
  const bool wide = traits.is_gpu() || backend_warp_size() > 1;  // Tests emulate warps on a CPU.
  batch.workers = traits.units * (wide ? static_cast<int>(kUnitThreads) : 1);
  const bool gpu_teams = wide && planner.traits.in_teams;
  if (gpu_teams) {
    const std::size_t room = traits.scratch_room(kLargestTeam, kUnitThreads / kLargestTeam);
    batch.scratch_room = settings_.scratch ? std::min(room, kMostScratch) : kCounterScratch;
  }
  Workspace counter(nullptr, nullptr, batch.scratch_room);
  planner.declare(context_, counter);
  batch.worker_bytes = round_up<std::size_t>(counter.memory_used(), 256);
  if (wide)
    batch.team = {round_up(settings_.team_size, backend_warp_size()), counter.scratch_used()};
  if (gpu_teams) batch.workers = batch.team.resident(traits, kUnitThreads);
  const std::size_t affordable = std::max<std::size_t>(settings_.workspace / batch.worker_bytes, 1);
  batch.workers = static_cast<int>(std::min<std::size_t>(batch.workers, affordable));
  return batch;
}

/// The rows for a first slice: few enough to be quick even if each search visits the whole network.
std::size_t Router::first_slice(const Planner& planner, int workers) const {
  constexpr std::size_t kVisitsOfWorker = 1 << 21;
  const std::size_t passes = planner.traits.in_teams ? 1 : settings_.trials;
  return workers * std::max<std::size_t>(kVisitsOfWorker / (passes * context_.roads.links + 1), 1);
}

/// Returns the routes of all requests, or only of the first ones if `go_on` returns false.
std::vector<Route> Router::run(std::uint32_t kind, const std::vector<Request>& requests,
                               RoutePool& pool, const std::function<bool(double)>& go_on) {
  const Planner& planner = planners_[kind];
  Batch batch = shape_for(planner);
  if (slices_[kind] == 0) slices_[kind] = first_slice(planner, batch.workers);
  // Longer rows share more of their searches, but there must be a row for every worker.
  const std::size_t longest =
      planner.traits.in_teams && !settings_.separate
          ? std::clamp<std::size_t>(requests.size() / batch.workers, 64, kLongestRow)
          : 1;
  const std::vector<std::uint32_t> starts = rows_of(requests, longest);
  const std::size_t rows = starts.size() - 1;
  const Buffer first_of_row(device_, "qapx::traffic::rows", starts);
  const Buffer asked(device_, "qapx::traffic::requests", requests);
  const Buffer<Route> routes(device_, "qapx::traffic::routes", requests.size());
  batch.workers = static_cast<int>(std::min<std::size_t>(batch.workers, rows));
  const std::size_t bytes = batch.workers * batch.worker_bytes;
  if (workspace_.size() < bytes) {
    workspace_ = Buffer<std::byte>(device_);  // Free the old block before allocating the new one.
    workspace_ = Buffer<std::byte>(device_, "qapx::traffic::workspace", bytes);
  }
  batch.requests = asked.data();
  batch.routes = routes.data();
  batch.tally = tally_.data();
  batch.workspace = workspace_.data();

  const std::size_t used_before = pool.used;
  pool.reserve(likely_links(pool, mean_length_, requests.size()));
  std::size_t row = 0;
  while (row < rows && go_on(starts[row] / static_cast<double>(requests.size()))) {
    // Every worker gets a row, however long that takes.
    slices_[kind] = std::max<std::size_t>(slices_[kind], batch.workers);
    batch.rows = std::min(slices_[kind], rows - row);
    batch.first_of_row = first_of_row.data() + row;
    launch_slice(kind, batch, starts[row + batch.rows] - starts[row], pool);
    row += batch.rows;
    mean_length_ = static_cast<double>(pool.used - used_before) / starts[row];
  }
  std::vector<Route> found = routes.read();
  found.resize(starts[row]);
  return found;
}

/// Runs the batch's rows, which hold `requests` requests, and sizes the next slice by their time.
void Router::launch_slice(std::uint32_t kind, Batch batch, std::size_t requests, RoutePool& pool) {
  const Planner& planner = planners_[kind];
  double clearing = 0;
  double searching = 0;
  // If the guess falls short, the first launch has counted what the second one needs.
  std::size_t needed = likely_links(pool, mean_length_, requests);
  do {
    pool.reserve(needed);
    batch.pool = pool.links.data();
    batch.pool_room = pool.links.size();
    tally_.write(std::array{Batch::Tally{0, pool.used, 0}});
    const Stopwatch clock;
    workspace_.first(batch.workers * batch.worker_bytes).zero();
    clearing = clock.seconds();
    planner.launch(device_, batch);
    const Batch::Tally tally = tally_.read().front();
    searching = clock.seconds() - clearing;
    if (tally.broken_routes > 0) {
      throw InputError("the planner {} returned links that are no open route, for {} agents",
                       planner.name, tally.broken_routes);
    }
    needed = tally.pool_used - pool.used;
  } while (pool.used + needed > batch.pool_room);
  pool.used += needed;
  // A large workspace takes long to clear, and longer slices make up for that.
  const double wanted = std::clamp(10 * clearing, detail::kSliceSeconds, 3 * detail::kSliceSeconds);
  slices_[kind] = detail::next_slice(slices_[kind], batch.rows, searching, wanted);
}

}  // namespace qapx::traffic
