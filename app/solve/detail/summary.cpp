#include "qapx/app/solve/detail/summary.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/devices.hpp"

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

std::pair<double, Number> mean_and_worst(const Solved& solved) {
  const std::vector<RunRecord>& runs = solved.result.runs;
  const double best = to_double(solved.result.cost);
  const auto excess = [&](const RunRecord& run) { return to_double(run.cost) - best; };
  double sum = 0;
  for (const RunRecord& run : runs) sum += excess(run);
  const auto worst = std::ranges::max_element(
      runs, {}, [&](const RunRecord& run) { return std::abs(excess(run)); });
  return {best + sum / static_cast<double>(runs.size()), worst->cost};
}

std::string finding_line(const qap::Result& result) {
  if (result.searches == 0) return "";
  return fmt::format("best found after {:.3g} s; {} of {} search{} reached it\n",
                     result.found_seconds, result.searches_at_best, result.searches,
                     result.searches == 1 ? "" : "es");
}

std::string alternative_lines(const Subject& subject, const qap::Result& result) {
  std::string lines;
  for (std::size_t k = 1; k < result.alternatives.size(); ++k) {
    const auto& [cost, assignment, proven] = result.alternatives[k];
    lines += fmt::format("alternative {}: cost {}{}, with {}\n", k + 1, to_string(cost),
                         proven ? " (proved)" : "", subject.changes(result.assignment, assignment));
  }
  return lines;
}

}  // namespace

std::string summary_text(const Solved& solved, bool with_assignment) {
  const auto& [subject, job, result, start] = solved;
  std::string text = subject.headline(result) + (result.proven_optimal ? " (optimal)\n" : "\n");
  if (result.best_known) {
    text +=
        fmt::format("best known: {}{}\n", *result.best_known,
                    result.gap_percent ? fmt::format(", gap {:.3f}%", *result.gap_percent) : "");
  }
  if (result.bound) {
    text +=
        fmt::format("{} bound: {}\n", job.maximize ? "upper" : "lower", to_string(*result.bound));
  }
  if (result.proof) text += proof_line(result, *result.proof);
  if (with_assignment) text += subject.lines(result.assignment);
  if (!start.empty()) {
    text += subject.moves_line(start, result.assignment);
    const std::string moves = subject.changes(start, result.assignment);
    if (with_assignment && !moves.empty()) text += fmt::format("moves: {}\n", moves);
  }
  text += alternative_lines(subject, result);
  std::vector<std::string> members;
  for (const qap::MemberRecord& member : result.members) {
    if (member.cost) members.push_back(fmt::format("{} {}", member.name, to_string(*member.cost)));
  }
  if (!members.empty()) text += fmt::format("best of each member: {}\n", fmt::join(members, ", "));
  const std::vector<RunRecord>& runs = result.runs;
  const auto evaluations = static_cast<double>(result.evaluations);
  text += finding_line(result);
  if (runs.size() == 1) {
    return text + fmt::format("stopped by: {}, after {:.3g} s and {:.3g} evaluations\n",
                              result.stop_reason, result.seconds, evaluations);
  }
  const auto [mean, worst] = mean_and_worst(solved);
  text += fmt::format("cost over the runs: best {}, mean {:.10g}, worst {}\n",
                      to_string(result.cost), mean, to_string(worst));
  double sum = 0;
  for (const RunRecord& run : runs) sum += run.seconds;
  return text + fmt::format(
                    "{} of {} runs reached the target; {:.3g} s a run, {:.3g} evaluations in all\n",
                    std::ranges::count_if(runs, &RunRecord::reached_target), runs.size(),
                    sum / static_cast<double>(runs.size()), evaluations);
}

Json summary_json(const Solved& solved) {
  const auto& [subject, job, result, start] = solved;
  Json json{{"instance", job.instance}};
  subject.add_to(json, result.assignment);
  json["reached_target"] = result.reached_target;
  json["target"] = number_or_null(result.target);
  json["best_known"] = number_or_null(result.best_known);
  json["gap_percent"] = number_or_null(result.gap_percent);
  json[job.maximize ? "upper_bound" : "lower_bound"] = number_or_null(result.bound);
  json["proven_optimal"] = result.proven_optimal;
  add_proof(json, result);
  const auto [mean, worst] = mean_and_worst(solved);
  json["mean_cost"] = mean;
  json["worst_cost"] = to_json(worst);
  json["found_seconds"] = result.found_seconds;
  json["searches_at_best"] = result.searches_at_best;
  if (!start.empty()) subject.add_moves(json, start, result.assignment);
  for (const qap::Alternative& alternative : result.alternatives) {
    Json& one = json["alternatives"].emplace_back();
    subject.add_to(one, alternative.assignment);
    one["proven"] = alternative.proven;
  }
  json["algorithm"] = job.algorithm;
  json["parameters"] = job.parameters;
  json["seed"] = job.seed;
  json["searches"] = job.searches;
  json["bytes_per_search"] = result.bytes_per_search;
  json["evaluations"] = result.evaluations;
  json["vote_seconds"] = result.vote_seconds;
  for (const auto& [name, trials, seconds, cost] : result.members) {
    json["members"].push_back(
        {{"name", name}, {"trials", trials}, {"seconds", seconds}, {"cost", number_or_null(cost)}});
  }
  json["devices"] = to_json(job.hardware);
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

std::string proof_status(const Number& cost, const qap::ProofProgress& proof) {
  return fmt::format(", bound {}{}, {} nodes{}", to_string(proof.bound),
                     gap_text(cost, proof.bound), proof.nodes,
                     proof.nodes > 0 ? fmt::format(", {} left", time_left_text(proof)) : "");
}

}  // namespace qapx::app::detail
