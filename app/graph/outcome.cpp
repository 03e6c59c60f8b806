#include "qapx/app/graph/outcome.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/detail/overwrite.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/graph/detail/figures.hpp"
#include "qapx/core/detail/text_hash.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/io/report/markup.hpp"

namespace qapx::app {
namespace {

using graph::Ending;
using graph::Iteration;
using Yields = graph::Algorithm::Yields;

const char* name_of(Ending ending) {
  if (ending == Ending::converged) return "converged";
  return ending == Ending::iterations ? "iterations" : "signal";
}

double seconds_of(const Iteration& total) {
  return total.compute_seconds + total.communication_seconds;
}

Columns iteration_columns(const graph::History& history) {
  const auto column = [&](double Iteration::*member) {
    std::vector<double> values;
    values.reserve(history.iterations.size());
    for (const Iteration& iteration : history.iterations) values.push_back(iteration.*member);
    return values;
  };
  return {{"compute_seconds", column(&Iteration::compute_seconds)},
          {"communication_seconds", column(&Iteration::communication_seconds)},
          {"bytes", column(&Iteration::bytes)},
          {"residual", column(&Iteration::residual)}};
}

Columns traffic_columns(const graph::History& history, int parts_a_rank) {
  std::map<std::pair<int, int>, std::int64_t> between_ranks;
  for (const graph::Flow& flow : history.flows) {
    between_ranks[{flow.from / parts_a_rank, flow.to / parts_a_rank}] += flow.bytes;
  }
  std::vector<std::int64_t> from, to, bytes;
  for (const auto& [ranks, amount] : between_ranks) {
    if (ranks.first == ranks.second) continue;
    from.push_back(ranks.first);
    to.push_back(ranks.second);
    bytes.push_back(amount);
  }
  return {{"from", from}, {"to", to}, {"bytes", bytes}};
}

/// A long list is replaced by its length and a hash.
std::string describe_sources(const std::vector<std::string>& sources) {
  if (sources.size() <= 8) return fmt::format("{}", fmt::join(sources, ","));
  std::uint64_t hash = 0;
  for (const std::string& source : sources) hash = qapx::detail::hash_text(hash, source + ',');
  return fmt::format("{} sources, {:016x}", sources.size(), hash);
}

void describe(JobRecord& job, const GraphOptions& options, const parallel::BuiltGraph& built) {
  const graph::Algorithm& algorithm = *options.job.algorithm;
  const graph::Settings& settings = options.job.settings;
  job.workload = "graph";
  job.instance = options.source.path.filename().string();
  job.fingerprint = fmt::format("{:016x}", built.counts.fingerprint);
  job.algorithm = algorithm.name;
  job.seed = settings.seed;
  job.parameters = {{"vertices", std::to_string(built.counts.vertices)},
                    {"edges", std::to_string(built.counts.edges)}};
  if (!built.sources.empty()) job.parameters["source"] = describe_sources(built.sources);
  if (algorithm.damped) job.parameters["damping"] = to_string(settings.damping);
  if (algorithm.has_resolution) job.parameters["resolution"] = to_string(settings.resolution);
  if (settings.single_precision) job.parameters["precision"] = "single";
  if (settings.sketches > 0) job.parameters["sketches"] = std::to_string(settings.sketches);
  if (algorithm.yields == Yields::radii && settings.wants_values) job.parameters["radii"] = "yes";
  if (options.updates && options.updates->window)
    job.parameters["window"] = to_string(*options.updates->window);
  if (algorithm.settles) return;
  job.iteration_limit = options.job.limits.iterations;
  if (!options.fixed_length())
    job.parameters["tolerance"] = to_string(options.job.limits.tolerance);
}

}  // namespace

GraphOutcome::GraphOutcome(const Invocation& call, const GraphOptions& options,
                           const parallel::DeviceSet& devices, double read_seconds,
                           GraphCheckpoint* checkpoint, GraphStream* stream, int threads)
    : call_(call),
      options_(options),
      algorithm_(*options.job.algorithm),
      checkpoint_(checkpoint),
      stream_(stream),
      threads_(threads),
      job_(start_job(call, devices)),
      read_seconds_(read_seconds),
      progress_(call),
      writes_(call, progress_) {}

parallel::GraphCallbacks GraphOutcome::callbacks() {
  return {
      [this](const parallel::BuiltGraph& built) { return announce(built); },
      [this](std::int64_t iterations, double residual) {
        if (!progress_.due()) return;
        progress_.show(-1, fmt::format("iteration {}, residual {:.3g}", iterations, residual));
      },
      [this](const graph::History& history) { add(history); },
      [this](const parallel::GraphSummary& summary, const graph::Counts& counts,
             std::size_t columns) {
        built_.counts = counts;
        summary_ = summary;
        open_output(columns);
      },
      [this](const parallel::GraphRows& rows) {
        if (output_ && !writes_.attempt([&] { output_->append(rows.vertices, rows.values); })) {
          output_.reset();
        }
      },
      [this] { return stream_->next(); },
      [this](const parallel::BatchReport& report) {
        progress_.clear();
        seconds_ = work_.seconds();
        runs_.back() = {report.history.total(), std::ssize(report.history.iterations),
                        report.history.ending};
        figures_ = report.history.figures;
        record(report.history, &report);
        stream_->report(report, writes_);
      },
      [this] { return checkpoint_->progress(); },
      [this](const parallel::GraphProgress& progress) { checkpoint_->save(progress, writes_); }};
}

parallel::ProgressStore GraphOutcome::checkpoint_store() {
  return checkpoint_ != nullptr ? checkpoint_->store(writes_) : parallel::ProgressStore{};
}

std::string GraphOutcome::announce(const parallel::BuiltGraph& built) {
  built_ = built;
  describe(job_, options_, built);
  const graph::Counts& counts = built.counts;
  call_.note(fmt::format(
      "{}: {} vertices, {} {} {} edges ({} self loops; {} repeats merged), read in {:.3g} s and "
      "built in {:.3g} s",
      job_.instance, counts.vertices, counts.edges, built.undirected ? "undirected" : "directed",
      built.weighted ? "weighted" : "unweighted", counts.loops, counts.entries - counts.edges,
      read_seconds_, built.seconds));
  if (algorithm_.doubles_values(counts, built.undirected))
    call_.warn("every edge has its reverse, which doubles all values; --undirected counts it once");
  std::string refusal = checkpoint_->identify(built, job_);
  if (refusal.empty())
    refusal = detail::checkpoint_conflict(call_, checkpoint_->workload(), counts.fingerprint);
  if (stream_ != nullptr) stream_->begin(built, job_);
  if (options_.log && refusal.empty()) writes_.attempt([&] { log_.emplace(*options_.log, job_); });
  return refusal;
}

void GraphOutcome::add(const graph::History& history) {
  seconds_ = work_.seconds();
  runs_.push_back({history.total(), std::ssize(history.iterations), history.ending});
  figures_ = history.figures;
  if (stream_ == nullptr) record(history, nullptr);
}

void GraphOutcome::record(const graph::History& history, const parallel::BatchReport* batch) {
  if (!log_) return;
  const Run& run = runs_.back();
  RunRecord record;
  record.seed = subkey(job_.seed, batch != nullptr ? stream_->batches() : runs_.size());
  record.seconds = batch != nullptr ? batch->latency : seconds_of(run.total);
  record.iterations = run.iterations;
  record.evaluations =
      built_.counts.arcs * (algorithm_.settles ? history.programs : run.iterations);
  record.cost = history.residual;
  record.reached_target = history.ending == Ending::converged;
  record.stop_reason = name_of(history.ending);
  record.tables["iterations"] = iteration_columns(history);
  record.tables["traffic"] = traffic_columns(history, std::ssize(job_.hardware) / job_.ranks);
  if (!history.figures.empty()) record.tables["figures"] = detail::figure_columns(history.figures);
  if (batch != nullptr) record.tables["batch"] = stream_->columns(*batch);
  writes_.attempt([&] { log_->append({&record, 1}); });
}

void GraphOutcome::open_output(std::size_t columns) {
  if (!options_.output) return;
  std::vector<std::string> names(algorithm_.columns.begin(), algorithm_.columns.end());
  if (built_.sources.size() > 1 && algorithm_.has_column_a_source()) names = built_.sources;
  names.resize(columns);
  const bool as_float =
      algorithm_.yields == Yields::radii ||
      (algorithm_.yields == Yields::scores && options_.job.settings.single_precision);
  writes_.attempt([&] {
    output_.emplace(*options_.output, names, as_float, options_.output_separator, threads_);
  });
}

std::string GraphOutcome::text(const parallel::GraphSummary& summary) const {
  const Run& last = runs_.back();
  std::string text = fmt::format("{}: {} iteration{} in {:.3g} s", algorithm_.name, last.iterations,
                                 last.iterations == 1 ? "" : "s", seconds_of(last.total));
  text += algorithm_.settles ? "\n" : fmt::format(", residual {:.3g}\n", last.total.residual);
  switch (algorithm_.yields) {
    case Yields::scores:
    case Yields::measures:
      for (const auto& [vertex, score] : summary.top) {
        text += fmt::format("  {:<12.{}g}{}\n", score, score == std::floor(score) ? 11 : 6,
                            io::printable(vertex));
      }
      break;
    case Yields::distances:
      text += fmt::format("{} {} reached; greatest distance {}, mean {:.6g}\n", summary.reached,
                          built_.sources.size() > 1 ? "pairs" : "vertices", summary.greatest,
                          summary.sum / static_cast<double>(summary.reached));
      break;
    case Yields::groups:
      text += fmt::format("{} component{}; the largest has {} vertices\n", summary.groups,
                          summary.groups == 1 ? "" : "s", summary.largest_group);
      break;
    case Yields::communities:
      text += fmt::format("{} communit{}; the largest has {} vertices\n", summary.groups,
                          summary.groups == 1 ? "y" : "ies", summary.largest_group);
      break;
    case Yields::radii:
      text += fmt::format("effective diameter {:.4g}; diameter at least {}\n",
                          graph::effective_diameter(summary.neighbourhood),
                          summary.neighbourhood.size() - 1);
      break;
    case Yields::values:
      break;
  }
  for (const auto& [name, value] : detail::figure_texts(figures_))
    text += fmt::format("{}: {}\n", name, value);
  return text;
}

Json GraphOutcome::json(const parallel::GraphSummary& summary) const {
  const graph::Counts& counts = built_.counts;
  const Run& last = runs_.back();
  Json result{{"algorithm", algorithm_.name},
              {"vertices", counts.vertices},
              {"edges", counts.edges},
              {"iterations", last.iterations},
              {"converged", last.ending == Ending::converged},
              {"residual", last.total.residual},
              {"stop_reason", name_of(last.ending)},
              {"directed", !built_.undirected},
              {"weighted", built_.weighted},
              {"self_loops", counts.loops},
              {"repeated_edges", counts.entries - counts.edges},
              {"arcs", counts.arcs},
              {"ghosts", counts.ghosts},
              {"graph_bytes", counts.bytes},
              {"sources", built_.sources}};
  add_summary(result, algorithm_.yields, summary);
  detail::add_figures(result, figures_);
  if (stream_ != nullptr) stream_->add_totals(result);
  result["read_seconds"] = read_seconds_;
  result["build_seconds"] = built_.seconds;
  result["ordering_seconds"] = built_.ordering_seconds;
  for (const Run& run : runs_) {
    result["runs"].push_back({{"seconds", seconds_of(run.total)},
                              {"iterations", run.iterations},
                              {"communication_seconds", run.total.communication_seconds},
                              {"bytes", std::llround(run.total.bytes)}});
  }
  result["devices"] = to_json(job_.hardware);
  return result;
}

Exit GraphOutcome::finish(bool signalled, std::int64_t peak_host_bytes) {
  progress_.clear();
  if (output_) writes_.attempt([&] { output_->close(); });
  if (log_) writes_.attempt([&] { log_->close(); });
  if (stream_ != nullptr) stream_->finish(summary_.has_value(), writes_);
  const parallel::GraphSummary& summary = summary_.value();
  const Run& last = runs_.back();
  const bool missed = last.ending == Ending::iterations && !options_.fixed_length();
  if (missed) {
    call_.warn(
        fmt::format("not converged after {} iterations: the residual is {:.3g}, and the "
                    "tolerance {:g}",
                    last.iterations, last.total.residual, options_.job.limits.tolerance));
  }
  if (last.ending == Ending::signal) call_.warn("stopped by a signal; the values are not final");
  Json result = json(summary);
  result["peak_host_bytes"] = peak_host_bytes;
  if (signalled) result["stop_reason"] = name_of(Ending::signal);
  call_.print_result(text(summary), std::move(result), seconds_);
  if (stream_ != nullptr) stream_->confirm();
  writes_.confirm();
  if (signalled) return Exit::signalled;
  return missed && options_.explicit_tolerance ? Exit::target_missed : Exit::done;
}

}  // namespace qapx::app
