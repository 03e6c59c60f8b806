#include "qapx/app/tune/session.hpp"

#include <random>

#include "qapx/app/tune/summary.hpp"
#include "qapx/core/detail/text_hash.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/tune/space_file.hpp"
#include "qapx/io/tune/views.hpp"

namespace qapx::app {
namespace {

constexpr int kMostFailuresShown = 5;

std::string fingerprint(const TuneSubject& subject) {
  const std::uint64_t start = subject.task.adaptation == tune::Adaptation::c0p2 ? 1 : 0;
  return fmt::format("{:016x}", qapx::detail::hash_text(start, subject.identity));
}

std::string describe_failure(const tune::Space& space, const tune::Trial& trial) {
  return io::printable(fmt::format("{}: {}: {}", space.describe(trial.setting),
                                   tune::kStatusNames.at(static_cast<int>(trial.result.status)),
                                   trial.result.message));
}

std::vector<tune::Situation> wanted_situations(const TuneOptions& options,
                                               const tune::Space& space) {
  std::vector<tune::Situation> situations;
  for (const std::string& text : options.situations) {
    try {
      situations.push_back(io::parse_situation(text, space));
    } catch (const InputError& error) {
      throw InputError("--at {}: {}", io::excerpt(text), error.what());
    }
  }
  const bool several = tune::combinations(space.features) > 1;
  if (several && options.goal.target) throw InputError("--target needs one value of each feature");
  if (several && options.goal.online > 0 && situations.empty()) {
    throw InputError("--online needs --at, with the features of the real run");
  }
  return situations;
}

}  // namespace

TuneSession::TuneSession(const Invocation& call, const TuneOptions& options,
                         const TuneSubject& subject, const parallel::DeviceSet& devices,
                         std::vector<std::string> machines)
    : call_(call),
      options_(options),
      subject_(subject),
      machines_(std::move(machines)),
      goal_(options.goal),
      progress_(call),
      writes_(call, progress_) {
  goal_.maximize = goal_.maximize || subject.maximize;
  FileRoles files(call);
  for (const char* name : {"space", "replay"}) files.input_option(name);
  files.store("--log", options.log);
  files.output("-o", options.output);

  std::random_device entropy;
  JobRecord job = start_job(call, devices);
  job.instance = subject.name;
  job.fingerprint = fingerprint(subject);
  job.algorithm = options.rule;
  job.seed = options.seed.value_or(entropy());
  std::string search = fmt::format("{:08x}{:08x}", entropy(), entropy());
  std::string unit = unit_of(subject);
  if (options.resume || goal_.online > 0) take_up_log(job, search);
  if (unit.empty() && !jobs_.empty()) unit = io::logged_searches(jobs_).back().unit;
  settle_target(unit);
  if (goal_.target) job.target = *goal_.target;
  io::describe_search(job, search, subject.task.searched(), costs_.unit());
  if (goal_.maximize) io::describe_maximizing(job);

  goal_.seed = job.seed;
  goal_.seconds_per_cost = subject.seconds_per_cost;
  if (!subject.abortable) goal_.abort = 0;
  call.note(
      io::printable(fmt::format("{}: {}{} rule, seed {}", subject.name,
                                goal_.maximize ? "maximising, " : "", options.rule, job.seed)));
  start_searches();
  if (options.log) log_.emplace(*options.log, job);
  jobs_.push_back({std::move(job), {}});
}

/// Keeps the jobs of the last search of this space, and takes its name and seed.
void TuneSession::take_up_log(JobRecord& job, std::string& search) {
  const std::string path = options_.log.value_or("");
  if (!options_.resume && !io::is_log(path)) return;
  jobs_ = io::read_log(path);
  bool found = false;
  bool maximized = false;
  for (const io::LoggedSearch& logged : io::logged_searches(jobs_)) {
    if (logged.job.fingerprint != job.fingerprint) continue;
    if (options_.seed.value_or(logged.job.seed) != logged.job.seed && goal_.online == 0) continue;
    found = true;
    maximized = logged.maximized;
    search = logged.name;
    job.seed = options_.seed.value_or(logged.job.seed);
  }
  if (!found && !jobs_.empty() && options_.resume) {
    throw InputError("{} holds no search of {} as it is now{}; start one with --log", path,
                     subject_.name, options_.seed ? ", with this seed" : "");
  }
  if (found && goal_.maximize && !maximized) {
    throw InputError("{} holds a search for the least cost of {}; to maximise, start another log",
                     path, subject_.name);
  }
  goal_.maximize = goal_.maximize || maximized;
  std::erase_if(jobs_, [&](const LoggedJob& other) {
    return other.job.workload != io::kTuneWorkload || other.job.parameters.at("search") != search;
  });
}

/// Converts the target to the search's `unit`. If the search has no unit yet, it takes the
/// target's.
void TuneSession::settle_target(const std::string& unit) {
  const std::string& own = options_.target_unit;
  if (!unit.empty() || !own.empty()) costs_.set_unit(unit.empty() ? own : unit);
  if (unit.empty() || own.empty()) return;
  goal_.target = io::detail::convert(goal_.target.value_or(0), io::detail::unit_named(own),
                                     io::detail::unit_named(unit));
  if (!goal_.target) throw InputError("--target is in {}, but the costs are in {}", own, unit);
}

void TuneSession::naming_subject(const std::function<void()>& work) const {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", subject_.name, error.what());
  }
}

void TuneSession::start_searches() {
  const auto situations = wanted_situations(options_, subject_.task.space);
  naming_subject([&] {
    for (const std::string& machine : machines_) {
      searches_.try_emplace(machine, subject_.task, goal_, situations);
    }
  });
  for (const io::LoggedSearch& earlier : io::logged_searches(jobs_)) {
    for (const auto& [machine, trials] : earlier.trials) {
      const auto search = searches_.find(machine);
      const bool present = search != searches_.end();
      call_.note(io::printable(fmt::format("{} earlier runs on {}{}", trials.size(), machine,
                                           present ? "" : ", which is not in this job")));
      if (!present) continue;
      for (const tune::Trial& trial : trials) search->second.record(trial);
    }
  }
}

parallel::TrialCallbacks TuneSession::callbacks() {
  const auto next = [this](int rank) {
    const Stopwatch choice;
    std::optional<tune::Request> request = searches_.at(machines_[rank]).next();
    slowest_choice_ = std::max(slowest_choice_, choice.seconds());
    return request;
  };
  return {next, [this](const tune::Trial& trial) { record(trial); }};
}

void TuneSession::keep(const RunRecord& run) {
  if (log_) writes_.attempt([&] { log_->append({&run, 1}); });
  if (options_.output) jobs_.back().runs.push_back(run);
}

void TuneSession::record(tune::Trial trial) {
  const tune::Space& space = subject_.task.searched();
  const std::string& machine = machines_[trial.rank];
  tune::Search& search = searches_.at(machine);
  if (trial.result.unit.empty()) trial.result.unit = unit_of(subject_);
  naming_subject([&] { costs_.admit(trial.result); });
  if (goal_.target && options_.target_unit.empty() && costs_.has_converted()) {
    throw InputError("{}: the costs come in several units; give --target one, as in --target {}{}",
                     subject_.name, *goal_.target, costs_.unit());
  }
  search.record(trial);
  if (trial.result.status == tune::Status::interrupted) return;
  keep(io::trial_record(space, machine, trial));

  if (trial.result.failed() && failures_shown_++ < kMostFailuresShown) {
    progress_.clear();
    call_.note(describe_failure(space, trial));
  }
  if (!progress_.due()) return;
  const tune::History& history = search.history();
  double best = tune::kUnlimited;
  for (const auto& [setting, tally] : history.tallies) {
    if (tally.usable()) best = std::min(best, tune::mean_of(tally.costs));
  }
  progress_.show(-1, fmt::format("{} runs, {} {}", history.trials.size(),
                                 goal_.maximize ? "highest value" : "least cost",
                                 io::brief(goal_.maximize ? -best : best)));
}

Exit TuneSession::finish(bool signalled, double seconds) {
  progress_.clear();
  if (!signalled) naming_subject([&] { costs_.confirm(); });
  if (!costs_.doubt().empty()) call_.warn(fmt::format("{}: {}", subject_.name, costs_.doubt()));
  std::map<std::string, tune::Verdict> verdicts;
  Json result;
  Json machines = Json::array();
  std::string text;
  std::string trouble;
  bool reached = true;
  for (const auto& [machine, search] : searches_) {
    tune::Verdict& verdict = verdicts[machine] = search.verdict();
    if (signalled) verdict.reason = "signal";
    const TuneSummary summary(subject_, search.history(), verdict, costs_.unit(), goal_.maximize);
    if (machine == machines_.front()) result = summary.json();
    Json& entry = machines.emplace_back(summary.json());
    entry["machine"] = machine;
    entry["ranks"] = std::ranges::count(machines_, machine);
    text += (searches_.size() > 1 ? "== " + io::printable(machine) + '\n' : "") + summary.text();
    reached = reached && !verdict.choices.empty() &&
              (goal_.maximize ? verdict.choices[0].cost.value >= goal_.target
                              : verdict.choices[0].cost.value <= goal_.target);
    if (signalled || search.is_complete(verdict)) continue;
    const auto& trials = search.history().trials;
    const auto failure =
        std::ranges::find_if(trials, &tune::Measurement::failed, &tune::Trial::result);
    trouble = failure == trials.end()
                  ? "the rules or the model give none that is allowed"
                  : "the first failure was " + describe_failure(subject_.task.searched(), *failure);
  }
  result["machines"] = std::move(machines);
  result["seed"] = goal_.seed;
  result["unit"] = costs_.unit();
  result["maximize"] = goal_.maximize;
  result["slowest_choice_seconds"] = slowest_choice_;
  if (goal_.target) result["reached_target"] = reached;

  keep(io::result_record(subject_.task.space, verdicts));
  if (log_) writes_.attempt([&] { log_->close(); });
  if (const auto& path = options_.output) {
    const std::string suffix = io::extension_of(*path);
    const std::string content =
        suffix == ".csv"    ? io::to_csv(io::trial_table(io::logged_searches(jobs_).front()))
        : suffix == ".json" ? json_text(result, 2)
                            : text;
    writes_.attempt([&] { io::write_file(*path, content); });
  }
  // Standard output belongs to the real runs.
  if (goal_.online > 0) call_.note(std::string_view(text).substr(0, text.size() - 1));
  call_.print_result(goal_.online > 0 ? "" : text, std::move(result), seconds);
  writes_.confirm();
  if (!trouble.empty()) throw InputError("{}: no setting works; {}", subject_.name, trouble);
  return signalled ? Exit::signalled : goal_.target && !reached ? Exit::target_missed : Exit::done;
}

}  // namespace qapx::app
