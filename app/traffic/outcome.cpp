#include "qapx/app/traffic/outcome.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/devices.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/traffic/read.hpp"
#include "qapx/io/traffic/views.hpp"
#include "qapx/traffic.hpp"

namespace qapx::app {
namespace {

using traffic::Stage;

constexpr const char* kSignal = "signal";

void describe(JobRecord& job, const TrafficOptions& options, const traffic::Scenario& scenario) {
  job.workload = io::kTrafficWorkload;
  job.instance = std::filesystem::path(options.network).filename().string();
  // Random trips differ from seed to seed, but belong to one study.
  const std::uint64_t demand =
      options.trips ? fingerprint(scenario.demand) : scenario.demand.flows.size();
  job.fingerprint = fmt::format("{:016x}", subkey(fingerprint(scenario.network), demand));
  job.algorithm = options.simulates ? "simulate" : "route";
  job.seed = options.draws.seed;
  job.parameters = {{"nodes", std::to_string(scenario.network.nodes)},
                    {"links", std::to_string(scenario.network.links.size())},
                    {"trips", fmt::format("{:.12g}", scenario.demand.trips())},
                    {"planner", options.planner.value_or("astar")},
                    {"trials", std::to_string(options.planning.trials)}};
  if (options.planning.separate) job.parameters["separate"] = "yes";
  if (!options.simulates) return;
  const traffic::Draws& draws = options.draws;
  job.parameters["departures"] =
      fmt::format("{}-{}", draws.first_departure, draws.first_departure + draws.departure_span);
  job.parameters["interval"] = std::to_string(options.conduct.interval);
  job.parameters["replan"] = to_string(options.conduct.replan_share);
  job.parameters["patience"] = std::to_string(options.conduct.patience);
  if (options.conduct.until < traffic::kLastTime)
    job.parameters["until"] = std::to_string(options.conduct.until);
  for (const NamedClosure& closure : options.closures) {
    std::string& all = job.parameters["close"];
    all += fmt::format("{}{}@{}", all.empty() ? "" : " ", closure.link, closure.from);
    if (closure.until != traffic::kNever) all += fmt::format("-{}", closure.until);
  }
}

/// An agent's fate is that of its first trip that has not arrived.
struct Fates {
  explicit Fates(const std::vector<traffic::TripRecord>& trips) {
    for (std::size_t i = 0, first = 0; i < trips.size(); ++i) {
      const traffic::TripRecord& trip = trips[i];
      digest = subkey(
          digest, std::uint64_t{static_cast<std::uint32_t>(trip.arrival)} << 32 | trip.free_time);
      if (trip.stage == Stage::arrived) {
        travel_time += trip.arrival - trip.departure;
        delay += trip.arrival - trip.departure - trip.free_time;
        last_arrival = std::max(last_arrival, trip.arrival);
      }
      if (i + 1 < trips.size() && trips[i + 1].agent == trip.agent) continue;
      std::size_t open = first;
      while (open < i && trips[open].stage == Stage::arrived) ++open;
      ++agents;
      if (trips[open].stage == Stage::arrived) ++arrived;
      if (trips[open].stage == Stage::unroutable) ++unroutable;
      if (trips[first].stage < Stage::driving) ++not_departed;
      first = i + 1;
    }
  }

  std::int64_t agents = 0;
  std::int64_t arrived = 0;
  std::int64_t unroutable = 0;
  std::int64_t not_departed = 0;
  std::int64_t travel_time = 0;  ///< This and the next over the trips that have arrived.
  std::int64_t delay = 0;
  traffic::Time last_arrival = 0;
  std::uint64_t digest = 0;
};

/// Twelve digits, which programs that read numbers as doubles can compare.
std::uint64_t shortened(std::uint64_t digest) { return digest % 1'000'000'000'000; }

}  // namespace

TrafficOutcome::TrafficOutcome(const Invocation& call, const TrafficOptions& options,
                               const io::NamedScenario& named, const parallel::DeviceSet& devices)
    : call_(call),
      options_(options),
      named_(named),
      job_(start_job(call, devices)),
      progress_(call) {
  describe(job_, options, named.scenario);
  call.note(fmt::format("{}: {} nodes, {} links, {} trips", job_.instance, job_.parameters["nodes"],
                        job_.parameters["links"], job_.parameters["trips"]));
  work_ = {};
}

void TrafficOutcome::note(double share_routed) {
  if (progress_.due()) progress_.show(share_routed, "planning");
}

void TrafficOutcome::note(const traffic::Census& census) {
  const bool is_new = timeline_.empty() || timeline_.back().time < census.time;
  if (is_new && census.time % options_.conduct.interval == 0) timeline_.push_back(census);
  if (!progress_.due()) return;
  progress_.show(
      1.0 * (census.arrived + census.unroutable) / std::max<std::int64_t>(census.trips, 1),
      fmt::format("{}, {} driving, {} arrived", io::clock_text(census.time), census.driving,
                  census.arrived));
}

Exit TrafficOutcome::finish(const traffic::Assignment& assignment) {
  RunRecord run;
  run.seconds = work_.seconds();
  const std::vector<traffic::Flow>& flows = named_.scenario.demand.flows;
  const auto [cost, routed, unroutable] =
      traffic::RouteTotals::of(named_.scenario.demand, assignment);
  run.cost = cost;
  run.tables["totals"] = {{"routed", std::vector{routed}}, {"unroutable", std::vector{unroutable}}};
  run.iterations = 1;
  run.evaluations = std::ssize(flows);
  run.stop_reason = assignment.stopped ? kSignal : "finished";
  const std::string text = fmt::format(
      "{:.12g} trips routed and {:.12g} unroutable, by {} searches\n"
      "total cost {:.12g}\ndigest {}\nplanned in {:.4g} s\n",
      routed, unroutable, assignment.searches, cost, shortened(assignment.digest),
      assignment.planning_seconds);
  return deliver(run,
                 {{"routes", route_sheet(named_, assignment, options_.paths)},
                  {"links", link_sheet(named_, assignment)}},
                 text,
                 {{"total_cost", cost},
                  {"searches", assignment.searches},
                  {"trips", named_.scenario.demand.trips()},
                  {"unroutable", unroutable},
                  {"digest", shortened(assignment.digest)},
                  {"planning_seconds", assignment.planning_seconds},
                  {"workspace_bytes", assignment.workspace_bytes}});
}

Exit TrafficOutcome::finish(const parallel::SimulationResult& simulated) {
  RunRecord run;
  run.seconds = work_.seconds();
  const auto& [census, journal, signalled] = simulated;
  if (timeline_.empty() || timeline_.back().time < census.time) timeline_.push_back(census);
  const Fates fates(journal.trips);
  const std::int64_t en_route = fates.agents - fates.arrived - fates.unroutable;
  const double ended = std::max<double>(census.arrived, 1);
  run.cost = fates.travel_time;
  run.iterations = census.time - timeline_.front().time;
  run.evaluations = census.departed;
  run.stop_reason = signalled ? kSignal : en_route > 0 ? "until" : "finished";
  const std::string text = fmt::format(
      "{} agents: {} arrived, {} en route, {} unroutable; simulated in {:.3g} s\n"
      "mean trip {:.1f} s, with a delay of {:.1f} s; last arrival at {}\n",
      fates.agents, fates.arrived, en_route, fates.unroutable, run.seconds,
      fates.travel_time / ended, fates.delay / ended, io::clock_text(fates.last_arrival));
  return deliver(run,
                 {{"trips", trip_sheet(named_, journal)},
                  {"links", link_sheet(named_, journal)},
                  {"timeline", io::timeline_sheet(timeline_)}},
                 text,
                 {{"agents", fates.agents},
                  {"arrived", fates.arrived},
                  {"en_route", en_route},
                  {"unroutable", fates.unroutable},
                  {"not_departed", fates.not_departed},
                  {"trips", census.trips},
                  {"searches", census.searches},
                  {"time", census.time},
                  {"last_arrival", fates.last_arrival},
                  {"mean_travel_time", fates.travel_time / ended},
                  {"mean_delay", fates.delay / ended},
                  {"forced_entries", census.forced},
                  {"digest", shortened(fates.digest)},
                  {"planning_seconds", journal.planning_seconds},
                  {"device_bytes", journal.device_bytes}});
}

Exit TrafficOutcome::deliver(RunRecord run, const Sheets& sheets, const std::string& text,
                             const Json& own) {
  progress_.clear();
  run.reached_target = run.stop_reason != kSignal;
  if (!run.reached_target) call_.warn("stopped by a signal; the result is that so far");
  Writes writes(call_, progress_);
  if (options_.output) writes.attempt([&] { write_sheet(*options_.output, sheets[0].second); });
  if (options_.links) writes.attempt([&] { write_sheet(*options_.links, sheets[1].second); });
  run.seed = job_.seed;
  if (options_.log) {
    writes.attempt([&] {
      for (const auto& [name, sheet] : sheets) run.tables[name] = to_columns(sheet);
      io::RunLog log(*options_.log, job_);
      log.append({&run, 1});
      run.tables.clear();  // The merge reads them again.
      log.close();
    });
  }
  Json result = own;
  result["nodes"] = named_.scenario.network.nodes;
  result["links"] = named_.scenario.network.links.size();
  result["stop_reason"] = run.stop_reason;
  result["seed"] = run.seed;
  result["peak_host_bytes"] = peak_host_bytes();
  result["devices"] = to_json(job_.hardware);
  call_.print_result(text, std::move(result), run.seconds);
  writes.confirm();
  return run.reached_target ? Exit::done : Exit::signalled;
}

}  // namespace qapx::app
