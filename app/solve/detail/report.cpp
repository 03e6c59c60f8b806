#include "qapx/app/solve/detail/report.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/devices.hpp"
#include "qapx/app/solve/detail/summary.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/qap/checkpoint.hpp"

namespace qapx::app::detail {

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
  if (options_.label) job_.parameters["label"] = *options_.label;
  if (options_.log) {
    job_.fingerprint = fmt::format("{:016x}", subject_.fingerprint());
    log_.emplace(*options_.log, job_);
  }
  std::string line = fmt::format("{}: {} with {} search{} of {:.3g} MB, seed {}", job_.instance,
                                 job_.algorithm, job_.searches, job_.searches == 1 ? "" : "es",
                                 static_cast<double>(plan.bytes_per_search) / 1e6, job_.seed);
  if (plan.target) line += fmt::format(", target {}", to_string(*plan.target));
  if (options_.default_time_limit && job_.time_limit > 0)
    line += fmt::format(", at most {:g} s (--time-limit)", job_.time_limit);
  if (options_.default_time_limit && job_.sampled)
    line += fmt::format(", or {:g} s if a twentieth have hit by then", kLongestSample);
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
    status += proof_status(progress.cost, *proof);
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
  if (!last) return;
  Layouts layouts{result.assignment, input_.warm_start};
  for (std::size_t k = 1; k < result.alternatives.size(); ++k)
    layouts.others.push_back(result.alternatives[k].assignment);
  subject_.write(call_, layouts, writes_);
}

void SolveReport::warn_of_thin_sample(const qap::Result& result) const {
  const auto hits = std::ranges::count_if(result.runs, &RunRecord::reached_target);
  if (!job_.sampled || result.stopped || 2 * hits >= job_.searches * options_.runs) return;
  call_.warn(
      fmt::format("only {} of {} searches reached the target, so their mean time is an "
                  "extrapolation; raise {} or lower --searches",
                  hits, job_.searches * options_.runs,
                  job_.iteration_limit > 0 ? "--iterations" : "--time-limit"));
}

Exit SolveReport::finish(const qap::Result& result) {
  progress_.clear();
  keep_if_record(call_, subject_, result.assignment, writes_);
  warn_of_thin_sample(result);
  const Solved solved{subject_, job_, result, input_.warm_start};
  const bool as_json = call_.flag("json");
  const std::optional<std::string> json_file = json_output(call_);
  const Json json = as_json || json_file ? summary_json(solved) : Json();
  if (json_file)
    writes_.attempt(
        [&] { io::write_file(*json_file, json_text(call_.completed(json, result.seconds), 2)); });
  const bool with_assignment = subject_.dense || subject_.constrained || !options_.output;
  const std::string text =
      as_json && !call_.prints_file ? "" : summary_text(solved, with_assignment);
  // The answer comes first, since other jobs may keep the log busy.
  writes_.attempt([&] { call_.print_result(text, json, result.seconds); });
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
