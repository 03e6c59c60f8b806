#include "qapx/app/stats_input.hpp"

#include <iterator>
#include <utility>

#include <boost/program_options/value_semantic.hpp>

#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/sst/trace.hpp"
#include "qapx/io/stats/read_runs.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/tune/trial_log.hpp"

namespace qapx::app {
namespace {

constexpr std::int64_t kMostSearches = 1'000'000'000'000;

/// The option's comma-separated numbers, each from 1 to `most`.
std::vector<std::int64_t> counts_of(const Invocation& call, const char* name, std::int64_t most) {
  const auto text = call.get<std::string>(name);
  std::vector<std::int64_t> counts;
  if (!text) return counts;
  for (const std::string_view word : list_items(*text)) {
    const auto count = whole_number(word, 1, static_cast<double>(most));
    if (!count) {
      throw InputError("--{} {}: {} is not a whole number from 1 to {}", name, *text,
                       io::excerpt(word), most);
    }
    counts.push_back(*count);
  }
  return counts;
}

double strictly_between(const Invocation& call, const char* name, double least, double most) {
  const double value = to_double(number(call, name).value());
  if (value > least && value < most) return value;
  throw InputError("--{} {}: give a number between {} and {}", name, value, least, most);
}

stats::Question question_of(const Invocation& call) {
  return {counts_of(call, "predict", kMostSearches),
          strictly_between(call, "probability", 0, 1),
          strictly_between(call, "worthwhile", 1, 2),
          {strictly_between(call, "confidence", 0, 1), call.seed().value_or(0)}};
}

/// The two groups to compare, numbered from 1: those named, or the only two.
std::vector<std::int64_t> pair_of(const Invocation& call, std::int64_t groups) {
  std::vector<std::int64_t> pair = counts_of(call, "compare", groups);
  if (pair.empty()) return groups == 2 ? std::vector<std::int64_t>{1, 2} : pair;
  if (pair.size() != 2 || pair[0] == pair[1]) {
    throw InputError("--compare {}: give the numbers of two different groups, such as 1,2",
                     call.options["compare"].as<std::string>());
  }
  return pair;
}

}  // namespace

void add_analysis_options(po::options_description& options) {
  const auto real = [](const char* name, double value) {
    return po::value<std::string>()->value_name(name)->default_value(fmt::format("{}", value));
  };
  const stats::Question usual;
  auto add = options.add_options();
  add("predict", po::value<std::string>()->value_name("30,60"),
      "numbers of searches to predict for (default: doublings, and those that were run)");
  add("probability", real("P", usual.probability), "chance of success for a job's length");
  add("confidence", real("P", usual.resampling.confidence), "level of the intervals and the test");
  add("worthwhile", real("GAIN", usual.worthwhile),
      "doubling the searches pays if it gains more than this");
  add("compare", po::value<std::string>()->value_name("1,2"),
      "groups to test against each other (default: the two, if there are two)");
  add("time", po::value<std::string>()->value_name("COLUMN[=UNIT]"),
      "a table's column of run times (default: seconds, or the only one that shows a time)");
  add("success", po::value<std::string>()->value_name("COLUMN[=A,B]"),
      "a table's column that tells which runs succeeded, with the values that mean so; or none");
}

std::vector<stats::Group> read_groups(const Invocation& call, std::vector<LoggedJob>* others) {
  if (call.arguments.empty()) throw InputError("name at least one run log or table of times");
  call.warn_if_given("statistics; name the logs to read as arguments", {"log"});
  call.warn_if_given("statistics", {"devices"});

  const io::RunColumns columns{call.get<std::string>("time"), call.get<std::string>("success"),
                               [&](const std::string& uses) { call.warn(uses); }};
  std::vector<LoggedJob> jobs;
  for (const std::string& path : call.arguments) {
    for (const std::string& damage : io::damaged_journals(path)) call.warn(damage);
    for (LoggedJob& job : io::read_runs(path, columns)) {
      if (job.job.workload != io::kTuneWorkload && job.job.workload != io::kSstWorkload) {
        jobs.push_back(std::move(job));
      } else if (others != nullptr) {
        others->push_back(std::move(job));
      }
    }
  }
  if (jobs.empty() && others != nullptr) return {};
  if (jobs.empty()) {
    throw InputError("these are streams or trials of the tuner; qapx report draws them");
  }
  std::vector<stats::Group> groups = stats::group_jobs(jobs);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::int64_t repeats = groups[i].has_goal() ? groups[i].repeated_seeds() : 0;
    if (repeats == 0) continue;
    call.warn(fmt::format(
        "{} of the {} runs of group #{} repeat a seed, so its intervals are too narrow; give each "
        "job its own --seed",
        repeats, groups[i].runs.size(), i + 1));
  }
  return groups;
}

stats::Analysis analyse(const Invocation& call, std::vector<stats::Group> groups) {
  const stats::Question question = question_of(call);
  const std::vector<std::int64_t> pair = pair_of(call, std::ssize(groups));
  stats::Analysis analysis = stats::analyse(std::move(groups), question);
  if (!pair.empty()) analysis.contrast = stats::contrast(analysis, pair[0] - 1, pair[1] - 1);
  if (!question.searches.empty() && analysis.outlooks.empty()) {
    call.warn("nothing can be predicted, because no run reached a target");
  }
  return analysis;
}

FileRoles log_roles(const Invocation& call) {
  FileRoles files(call);
  for (const std::string& path : call.arguments) files.input("an input", path);
  return files;
}

}  // namespace qapx::app
