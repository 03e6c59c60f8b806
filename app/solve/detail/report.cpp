#include "qapx/app/solve/detail/report.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/devices.hpp"
#include "qapx/io/qap/checkpoint.hpp"

namespace qapx::app::detail {
namespace {

Json number_or_null(const std::optional<Number>& number) {
  return number ? to_json(*number) : Json();
}

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.3g} h", seconds / 3600);
}

/// How far the bound is from the cost, as a share of the cost.
std::string gap_text(const Number& cost, const Number& bound) {
  if (to_double(cost) == 0) return "";
  return fmt::format(", gap {:.3f}%", 100 * std::abs(1 - to_double(bound) / to_double(cost)));
}

std::string time_left_text(const qap::ProofProgress& proof) {
  return (proof.is_sampled ? "about " : "at least ") + duration_text(proof.seconds_left);
}

std::string proof_line(const qap::Result& result, const qap::ProofProgress& proof) {
  const std::string nodes = fmt::format("{} node{}", proof.nodes, proof.nodes == 1 ? "" : "s");
  if (proof.open_nodes == 0) {
    return fmt::format("proof: complete{}, in {}\n",
                       result.proven_optimal ? "" : " for the rounded entries only", nodes);
  }
  if (result.proven_optimal) return "";
  return fmt::format("proof: {} done{}; {}\n", nodes, gap_text(result.cost, proof.bound),
                     proof.seconds_left > 0 ? "--exact needs " + time_left_text(proof) + " more"
                                            : "an estimate of the rest takes a longer run");
}

void add_proof(Json& json, const qap::Result& result) {
  const std::optional<qap::ProofProgress>& proof = result.proof;
  json["nodes"] = proof ? proof->nodes : 0;
  if (!proof) return;
  json["proof"] = {
      {"dnn_nodes", proof->dnn_nodes},           {"dnn_iterations", proof->dnn_iterations},
      {"open_nodes", proof->open_nodes},         {"sampled", proof->is_sampled},
      {"seconds_left", proof->seconds_left},     {"device_hours", proof->device_hours},
      {"expected_nodes", proof->expected_nodes}, {"depths", Json::array()}};
  for (const qap::DepthTally& depth : result.proof_depths) {
    json["proof"]["depths"].push_back(
        {{"nodes", depth.nodes},
         {"dnn_nodes", depth.relaxed},
         {"dnn_iterations", depth.iterations},
         {"device_seconds", 1e-9 * static_cast<double>(depth.nanoseconds)}});
  }
}

}  // namespace

SolveReport::SolveReport(const Invocation& call, const SolveOptions& options,
                         const SolveInput& input, const parallel::DeviceSet& devices)
    : call_(call),
      options_(options),
      input_(input),
      subject_(*input.subject),
      job_(start_job(call, devices)),
      progress_(call),
      writes_(call, progress_) {}

qap::Callbacks SolveReport::callbacks() {
  return {std::bind_front(&SolveReport::show, this),
          std::bind_front(&SolveReport::begin, this),
          std::bind_front(&SolveReport::add, this),
          [this](const qap::Snapshot& snapshot) {
            writes_.attempt([&] {
              io::write_qap_checkpoint(options_.checkpoint.value_or(""), subject_.fingerprint(),
                                       snapshot);
            });
          },
          [this](std::string_view text) { call_.note(text); },
          [this](std::string_view text) {
            progress_.clear();
            call_.warn(text);
          }};
}

void SolveReport::begin(const qap::Plan& plan) {
  subject_.describe(job_, library_options(options_, options_.solver, &input_), plan);
  if (options_.start) job_.parameters["start"] = *options_.start;
  if (options_.log) log_.emplace(*options_.log, job_);
  std::string line = fmt::format("{}: {} with {} search{} of {:.3g} MB, seed {}", job_.instance,
                                 job_.algorithm, job_.searches, job_.searches == 1 ? "" : "es",
                                 static_cast<double>(plan.bytes_per_search) / 1e6, job_.seed);
  if (plan.target) line += fmt::format(", target {}", to_string(*plan.target));
  if (options_.default_time_limit && job_.time_limit > 0)
    line += fmt::format(", at most {:g} s (--time-limit)", job_.time_limit);
  call_.note(line);
  if (options_.checkpoint && plan.searches == 0 && !insists()) {
    call_.note("this problem needs no search, so there is no checkpoint to write");
  }
  if (plan.idle_devices > 0) {
    call_.warn(fmt::format("{} of {} devices have no search; raise --searches to use them",
                           plan.idle_devices, job_.hardware.size()));
  }
}

void SolveReport::show(const qap::Progress& progress) {
  if (!progress_.due()) return;
  std::string status = fmt::format("{:.1f} s, best {}", progress.seconds, to_string(progress.cost));
  if (const auto& proof = progress.proof) {
    status += fmt::format(", bound {}{}, {} nodes", to_string(proof->bound),
                          gap_text(progress.cost, proof->bound), proof->nodes);
    if (proof->nodes > 0) status += fmt::format(", {} left", time_left_text(*proof));
    const double total = std::min(input_.time_limit, progress.seconds + proof->seconds_left);
    return progress_.show(proof->is_sampled ? progress.seconds / total : -1, status);
  }
  if (progress.gap_percent) status += fmt::format(", gap {:.3f}%", *progress.gap_percent);
  if (options_.runs > 1) status += fmt::format(", run {} of {}", progress.run + 1, options_.runs);
  const double done = static_cast<double>(progress.run) + progress.seconds / input_.time_limit;
  progress_.show(
      options_.runs == 1 && job_.time_limit == 0 ? -1 : done / static_cast<double>(options_.runs),
      status);
}

void SolveReport::add(const qap::Result& result, std::span<const RunRecord> records) {
  if (log_ && !records.empty()) writes_.attempt([&] { log_->append(records); });
  const bool last = ++ended_runs_ == options_.runs || result.stopped;
  if (last) subject_.write(call_, result.assignment, writes_);
}

std::string SolveReport::text(const qap::Result& result) const {
  std::string text = subject_.headline(result) + (result.proven_optimal ? " (optimal)\n" : "\n");
  if (result.best_known) {
    text +=
        fmt::format("best known: {}{}\n", *result.best_known,
                    result.gap_percent ? fmt::format(", gap {:.3f}%", *result.gap_percent) : "");
  }
  if (result.bound) {
    text +=
        fmt::format("{} bound: {}\n", job_.maximize ? "upper" : "lower", to_string(*result.bound));
  }
  if (result.proof) text += proof_line(result, *result.proof);
  if (subject_.dense || !options_.output) text += subject_.lines(result.assignment);
  std::vector<std::string> members;
  for (const qap::MemberRecord& member : result.members) {
    if (member.cost) members.push_back(fmt::format("{} {}", member.name, to_string(*member.cost)));
  }
  if (!members.empty()) text += fmt::format("best of each member: {}\n", fmt::join(members, ", "));
  const std::vector<RunRecord>& runs = result.runs;
  const auto evaluations = static_cast<double>(result.evaluations);
  if (runs.size() == 1) {
    return text + fmt::format("stopped by: {}, after {:.3g} s and {:.3g} evaluations\n",
                              result.stop_reason, result.seconds, evaluations);
  }
  double sum = 0;
  for (const RunRecord& run : runs) sum += run.seconds;
  return text + fmt::format(
                    "{} of {} runs reached the target; {:.3g} s a run, {:.3g} evaluations in all\n",
                    std::ranges::count_if(runs, &RunRecord::reached_target), runs.size(),
                    sum / static_cast<double>(runs.size()), evaluations);
}

Json SolveReport::json(const qap::Result& result) const {
  Json json{{"instance", job_.instance}};
  subject_.add_to(json, result.assignment);
  json["reached_target"] = result.reached_target;
  json["target"] = number_or_null(result.target);
  json["best_known"] = number_or_null(result.best_known);
  json["gap_percent"] = number_or_null(result.gap_percent);
  json[job_.maximize ? "upper_bound" : "lower_bound"] = number_or_null(result.bound);
  json["proven_optimal"] = result.proven_optimal;
  add_proof(json, result);
  json["algorithm"] = job_.algorithm;
  json["parameters"] = job_.parameters;
  json["seed"] = job_.seed;
  json["searches"] = job_.searches;
  json["bytes_per_search"] = result.bytes_per_search;
  json["evaluations"] = result.evaluations;
  json["vote_seconds"] = result.vote_seconds;
  for (const auto& [name, trials, seconds, cost] : result.members) {
    json["members"].push_back(
        {{"name", name}, {"trials", trials}, {"seconds", seconds}, {"cost", number_or_null(cost)}});
  }
  json["devices"] = to_json(job_.hardware);
  for (std::size_t i = 0; i < result.runs.size(); ++i) {
    const RunRecord& run = result.runs[i];
    json["runs"].push_back({{"seed", run.seed},
                            {"cost", to_json(run.cost)},
                            {"seconds", run.seconds},
                            {"iterations", run.iterations},
                            {"reached_target", run.reached_target},
                            {"evaluations", run.evaluations},
                            {"restarts", run.restarts},
                            {"stop_reason", run.stop_reason},
                            {"rank", run.rank},
                            {"search", run.search},
                            {"stop_latency", result.stop_latencies[i]}});
  }
  return json;
}

Exit SolveReport::finish(const qap::Result& result) {
  progress_.clear();
  if (const auto known = subject_.best_known()) {
    const qap::Formulation& formulation = subject_.dense->formulation;
    const qap::Cost cost = qap::cost(formulation.problem(), formulation.encode(result.assignment));
    if (cost < known->cost) {
      const std::string path = fmt::format("{}-{}.sln", known->name, cost);
      writes_.attempt([&] { subject_.write_solution(path, result.assignment); });
      call_.warn(
          fmt::format("this beats the best-known cost of {}; the permutation, checked on the "
                      "host, is kept in {}",
                      known->name, path));
    }
  }
  const bool as_json = call_.flag("json");
  call_.print_result(as_json && !call_.prints_file ? "" : text(result),
                     as_json ? json(result) : Json(), result.seconds);
  if (log_) writes_.attempt([&] { log_->close(); });
  if (subject_.dense && subject_.dense->is_default) {
    call_.note("That was a built-in example. qapx --help shows how to solve your own.");
  }
  writes_.confirm();
  if (result.stopped) return Exit::signalled;
  const bool missed = (options_.has_explicit_target() || insists()) && !result.reached_target;
  return missed ? Exit::target_missed : Exit::done;
}

}  // namespace qapx::app::detail
