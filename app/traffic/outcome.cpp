#include "qapx/app/traffic/outcome.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/core/portable/random.hpp"
#include "qapx/io/traffic/read.hpp"
#include "qapx/traffic.hpp"

namespace qapx::app {
namespace {

using detail::kSignal;
using traffic::Stage;

void describe(JobRecord& job, const TrafficOptions& options) {
  job.parameters["planner"] = options.planner.value_or("astar");
  job.parameters["trials"] = std::to_string(options.planning.trials);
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
  if (!options.learning) return;
  job.parameters["days"] = std::to_string(options.learning->iterations);
  job.parameters["learn"] = to_string(options.learning->learn);
  job.parameters["time-bin"] = std::to_string(options.learning->time_bin);
  if (options.learning->gap > 0) job.parameters["gap"] = to_string(options.learning->gap);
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
  std::int64_t travel_time = 0;  ///< This and `delay` are summed over the trips that have arrived.
  std::int64_t delay = 0;
  traffic::Time last_arrival = 0;
  std::uint64_t digest = 0;
};

void add_days(Json& result, const std::vector<traffic::Day>& days) {
  result["relative_gap"] = days.back().relative_gap;
  result["iterations"] = days.size();
  for (const traffic::Day& day : days) {
    result["days"].push_back({{"relative_gap", day.relative_gap},
                              {"mean_travel_time", day.mean_travel_time},
                              {"switched", day.switched}});
  }
}

/// Twelve digits, which programs that read numbers as doubles can compare.
std::uint64_t shortened(std::uint64_t digest) { return digest % 1'000'000'000'000; }

}  // namespace

TrafficOutcome::TrafficOutcome(const Invocation& call, const TrafficOptions& options,
                               const io::NamedScenario& named, const parallel::DeviceSet& devices)
    : options_(options),
      named_(named),
      // Random trips differ from seed to seed, but belong to one study.
      job_(
          call, options, named, devices, named.scenario.demand.trips(),
          options.trips ? fingerprint(named.scenario.demand) : named.scenario.demand.flows.size()) {
  describe(job_.record, options);
}

void TrafficOutcome::note(double share_routed) {
  if (job_.progress.due()) job_.progress.show(share_routed, "planning");
}

void TrafficOutcome::note(const traffic::Census& census) {
  const bool is_new = timeline_.empty() || timeline_.back().time < census.time;
  if (is_new && census.time % options_.conduct.interval == 0) timeline_.push_back(census);
  if (!job_.progress.due()) return;
  job_.progress.show(
      1.0 * (census.arrived + census.unroutable) / std::max<std::int64_t>(census.trips, 1),
      fmt::format("{}, {} driving, {} arrived", io::clock_text(census.time), census.driving,
                  census.arrived));
}

void TrafficOutcome::note(const std::vector<traffic::Day>& days) {
  last_timeline_ = std::exchange(timeline_, {});
  const traffic::Day& day = days.back();
  job_.say(fmt::format("day {}: relative gap {:.3g}%, mean trip {:.1f} s, {} on new routes",
                       days.size(), 100 * day.relative_gap, day.mean_travel_time, day.switched));
}

Exit TrafficOutcome::finish(const traffic::Assignment& assignment) {
  RunRecord run;
  run.seconds = job_.work.seconds();
  const std::vector<traffic::Flow>& flows = named_.scenario.demand.flows;
  const auto [cost, routed, unroutable] =
      traffic::RouteTotals::of(named_.scenario.demand, assignment);
  run.cost = cost;
  run.tables["totals"] = {{"routed", std::vector{routed}}, {"unroutable", std::vector{unroutable}}};
  run.iterations = 1;
  run.evaluations = std::ssize(flows);
  run.stop_reason = assignment.stopped ? kSignal : "finished";
  run.reached_target = !assignment.stopped;
  const std::string text = fmt::format(
      "{:.12g} trips routed and {:.12g} unroutable, by {} searches\n"
      "total cost {:.12g}\ndigest {}\nplanned in {:.4g} s\n",
      routed, unroutable, assignment.searches, cost, shortened(assignment.digest),
      assignment.planning_seconds);
  const io::Sheet routes = route_sheet(named_, assignment, options_.paths);
  return job_.deliver(run, routes, link_sheet(named_, assignment), {{"routes", routes}}, text,
                      {{"total_cost", cost},
                       {"searches", assignment.searches},
                       {"trips", named_.scenario.demand.trips()},
                       {"unroutable", unroutable},
                       {"digest", shortened(assignment.digest)},
                       {"planning_seconds", assignment.planning_seconds},
                       {"workspace_bytes", assignment.workspace_bytes}});
}

Exit TrafficOutcome::finish(const parallel::SimulationResult& simulated) {
  return finish(simulated, {});
}

Exit TrafficOutcome::finish(const parallel::LearningResult& learnt) {
  if (!last_timeline_.empty()) timeline_ = last_timeline_;
  return finish(learnt, learnt.days);
}

Exit TrafficOutcome::finish(const parallel::SimulationResult& simulated,
                            const std::vector<traffic::Day>& days) {
  RunRecord run;
  run.seconds = job_.work.seconds();
  const auto& [census, journal, signalled] = simulated;
  if (timeline_.empty() || timeline_.back().time < census.time) timeline_.push_back(census);
  const Fates fates(journal.trips);
  const std::int64_t en_route = fates.agents - fates.arrived - fates.unroutable;
  const double ended = std::max<double>(census.arrived, 1);
  run.cost = fates.travel_time;
  run.iterations = census.time - timeline_.front().time;
  run.evaluations = census.departed;
  run.stop_reason = signalled ? kSignal : en_route > 0 ? "until" : "finished";
  run.reached_target = !signalled;
  std::string text = fmt::format(
      "{} agents: {} arrived, {} en route, {} unroutable; simulated in {:.3g} s\n"
      "mean trip {:.1f} s, with a delay of {:.1f} s; last arrival at {}\n",
      fates.agents, fates.arrived, en_route, fates.unroutable, run.seconds,
      fates.travel_time / ended, fates.delay / ended, io::clock_text(fates.last_arrival));
  Json own{{"agents", fates.agents},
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
           {"device_bytes", journal.device_bytes}};
  const io::Sheet trips = trip_sheet(named_, journal);
  detail::Sheets logged{{"trips", trips}, {"timeline", io::timeline_sheet(timeline_)}};
  if (!days.empty()) {
    text += fmt::format("relative gap {:.3g}% on day {}\n", 100 * days.back().relative_gap,
                        days.size());
    add_days(own, days);
    logged.emplace_back("days", io::day_sheet(days));
  }
  return job_.deliver(run, trips, link_sheet(named_, journal), std::move(logged), text, own);
}

}  // namespace qapx::app
