#include "qapx/app/solve/detail/scoreboard.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <random>

#include <nlohmann/json.hpp>

#include "qapx/app/options.hpp"
#include "qapx/app/solve/detail/summary.hpp"
#include "qapx/app/stats_json.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/stats/detail/comparison.hpp"
#include "qapx/io/stats/views.hpp"
#include "qapx/io/stats/wording.hpp"

namespace qapx::app::detail {
namespace {

namespace fs = std::filesystem;

/// The arguments, with each folder's instances in its place: tai9a comes before tai10a.
std::vector<std::optional<std::string>> list_sources(const Invocation& call) {
  std::vector<std::optional<std::string>> sources;
  for (const std::string& argument : call.arguments) {
    std::vector<std::string> files;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(argument, error)) {
      const std::string extension = io::extension_of(entry.path());
      const bool is_hidden = entry.path().filename().string().starts_with('.');
      if (!is_hidden && (extension == ".dat" || extension == ".qap"))
        files.push_back(entry.path().string());
    }
    if (!is_folder(argument)) files = {argument};
    if (files.empty())
      throw InputError(
          "{}: {}", argument,
          error ? error.message() : "the folder has no file that ends in .dat or .qap");
    std::ranges::sort(
        files, [](const auto& a, const auto& b) { return ::strverscmp(a.c_str(), b.c_str()) < 0; });
    for (const std::string& file : files) {
      if (std::ranges::count(sources, std::optional(file)) == 0) sources.emplace_back(file);
    }
  }
  if (sources.empty()) sources.emplace_back();
  return sources;
}

std::optional<std::string> label_of(const SolveOptions& options, const std::string& algorithm) {
  if (options.label)
    return options.algorithms.size() == 1 ? *options.label : *options.label + ' ' + algorithm;
  // What `auto` chooses differs from instance to instance, but is one column.
  return algorithm == "auto" ? std::optional(algorithm) : std::nullopt;
}

std::string table_text(const stats::Analysis& analysis) {
  if (analysis.league && !analysis.contrast) return io::detail::league_text(analysis);
  const std::string costs = io::to_text(io::detail::cost_table(analysis));
  return analysis.contrast ? costs + io::verdict(analysis, *analysis.contrast) + '\n' : costs;
}

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code unknown;
  return fs::is_directory(path, unknown);
}

qap::Options options_for(const SolveOptions& options, const std::string& algorithm,
                         std::uint64_t seed) {
  parallel::SolverSetup setup = options.solver;
  setup.algorithm =
      algorithm == "auto" ? std::nullopt : std::optional(qap::parse_algorithm(algorithm));
  if (options.algorithms.size() > 1) {
    const qap::Settings own =
        setup.algorithm ? to_settings(qap::make_params(*setup.algorithm, {}, {})) : qap::Settings();
    std::erase_if(setup.settings,
                  [&](const auto& setting) { return !own.contains(setting.first); });
  }
  qap::Options request = library_options(options, setup, nullptr);
  request.seed = seed;
  return request;
}

Scoreboard::Scoreboard(const Invocation& call, const SolveOptions& options)
    : call_(call),
      options_(options),
      seed_(options.seed.value_or(std::random_device{}())),
      progress_(call),
      writes_(call, progress_) {
  FileRoles files(call);
  const std::vector<std::optional<std::string>> sources = list_sources(call);
  if (sources.size() > 1 && given(call, "target"))
    throw InputError("--target is one instance's cost; for several, give --gap");
  for (const std::optional<std::string>& source : sources) {
    Subject subject = load_subject(call, source, qap::kMaxSize);
    qap::Assignment& start = starts_.emplace_back();
    if (options.start) start = subject.read_start(call, *options.start);
    if (subject.constrained && options.start &&
        !qap::broken_constraints(*subject.constrained, start).empty())
      start.clear();
    subjects_.emplace_back(
        plain_instance(call, std::move(subject), "a job of several instances or algorithms"));
    files.input("an instance", source);
  }
  add_inputs(call, files);
  files.input("--start", options.start);
  files.store("--log", options.log);
  files.output("-o", options.output);
  if (options.output &&
      (io::extension_of(*options.output) == ".sln" || io::extension_of(*options.output) == ".svg"))
    throw InputError("-o {}: several results go to .csv, .tex, .json, .html or a name for text",
                     *options.output);
  if (options.log) io::RunLog(*options.log, {}).close();  // It refuses a foreign file.
  cells_.resize(subjects_.size() * options.algorithms.size());
}

void Scoreboard::begin(const parallel::DeviceSet& devices) {
  job_ = start_job(call_, devices);
  call_.note(fmt::format("{} instance(s) by {} algorithm(s), {} run(s) of each{}, seed {}",
                         subjects_.size(), options_.algorithms.size(), options_.runs,
                         std::isfinite(options_.spec.time_limit)
                             ? fmt::format(" of at most {:g} s", options_.spec.time_limit)
                             : "",
                         seed_));
  work_ = {};
}

std::string Scoreboard::input(std::size_t task) const {
  return pack(subject_of(task).dense.value().formulation.instance(), start_of(task));
}

void Scoreboard::tick() {
  if (progress_.due())
    progress_.show(static_cast<double>(done_) / static_cast<double>(size()),
                   fmt::format("{:.0f} s, {} of {} done", work_.seconds(), done_, size()));
}

void Scoreboard::collect(std::size_t task, const std::string& output,
                         const std::vector<int>& team) {
  Delivery delivery = unpack_delivery(output);
  const Subject& subject = subject_of(task);
  const std::string& algorithm = options_.algorithms[task % options_.algorithms.size()];
  const std::string title = fmt::format("{} by {}", subject.name, algorithm);
  ++done_;
  progress_.clear();
  for (const std::string& warning : delivery.warnings)
    call_.warn(fmt::format("{}: {}", title, warning));
  if (!delivery.error.empty()) {
    failures_.push_back(
        {fmt::format("{}: {}", title, delivery.error), delivery.is_bad_input, {}, {}, {}});
    return;
  }
  Cell& cell =
      cells_[task].emplace(Cell{{job_, std::move(delivery.records)}, std::move(delivery.result)});
  JobRecord& job = cell.logged.job;
  qap::Options request = options_for(options_, algorithm, seed_);
  request.start = start_of(task);
  subject.describe(job, request, cell.result);
  job.fingerprint = fmt::format("{:016x}", subject.fingerprint());
  if (const auto label = label_of(options_, algorithm)) job.parameters["label"] = *label;
  job.ranks = static_cast<int>(team.size());
  std::erase_if(job.hardware,
                [&](const Placement& place) { return std::ranges::count(team, place.rank) == 0; });
  for (Placement& place : job.hardware)
    place.rank = static_cast<int>(std::ranges::find(team, place.rank) - team.begin());
  call_.note(fmt::format("{}: best cost {}, in {:.3g} s", title, to_string(cell.result.cost),
                         cell.result.seconds));
  keep_if_record(call_, subject, cell.result.assignment, writes_);
  if (!options_.log) return;
  writes_.attempt([&] {
    io::RunLog log(*options_.log, job);
    log.append(cell.logged.runs);
    log.close();
  });
}

Exit Scoreboard::finish(bool signalled) {
  progress_.clear();
  const double seconds = work_.seconds();
  std::vector<LoggedJob> jobs;
  Json json{{"results", Json::array()}};
  bool missed = false;
  for (std::size_t task = 0; task < size(); ++task) {
    if (!cells_[task]) continue;
    const auto& [logged, result] = cells_[task].value();
    jobs.push_back(logged);
    Json one = summary_json({subject_of(task), logged.job, result, start_of(task)});
    one = call_.completed(std::move(one), result.seconds);
    one["ranks"] = logged.job.ranks;
    json["results"].push_back(std::move(one));
    missed = missed || !result.reached_target;
  }
  if (!jobs.empty()) print(stats::analyse(stats::group_jobs(jobs), {}), std::move(json), seconds);
  writes_.confirm();
  for (std::size_t k = 1; k < failures_.size(); ++k) call_.warn(failures_[k].error);
  if (!failures_.empty() && failures_[0].is_bad_input) throw InputError("{}", failures_[0].error);
  if (!failures_.empty()) throw std::runtime_error(failures_[0].error);
  if (signalled) return Exit::signalled;
  return missed && (options_.has_explicit_target() || options_.exact) ? Exit::target_missed
                                                                      : Exit::done;
}

void Scoreboard::print(stats::Analysis analysis, Json json, double seconds) {
  if (subjects_.size() == 1 && analysis.groups.size() == 2)
    analysis.contrast = stats::contrast(analysis, 0, 1);
  const std::string text = table_text(analysis);
  json["league"] = league_json(analysis);
  if (const std::optional<std::string>& path = options_.output) {
    const std::string extension = io::extension_of(*path);
    writes_.attempt([&] {
      io::write_file(*path, extension == ".json" ? json_text(call_.completed(json, seconds), 2)
                            : extension == ".html"
                                ? io::analysis_page(analysis, "Comparison").html()
                            : extension == ".tex" ? io::detail::analysis_latex(analysis)
                            : extension == ".csv"
                                ? io::to_csv(analysis.league ? io::detail::league_table(analysis)
                                                             : io::detail::cost_table(analysis))
                                : text);
    });
  }
  call_.print_result(text, std::move(json), seconds);
}

}  // namespace qapx::app::detail
