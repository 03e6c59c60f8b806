#include "qapx/io/stats/read_runs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/text/table.hpp"

namespace qapx::io {
namespace {

/// Beyond this, sums of squares would overflow and counts would lose their last digit.
constexpr double kLargest = 1e15;

bool is_length(double value) { return value >= 0 && value <= kLargest; }

std::int64_t read_count(const Table& table, const Row& row, int column, int least) {
  const double value = to_double(table.number(row, column));
  if (value < least || value > kLargest || value != std::floor(value)) {
    throw table.error(row, column,
                      fmt::format("{} is not a whole number from {} to 1e15", value, least));
  }
  return static_cast<std::int64_t>(value);
}

std::vector<LoggedJob> read_times(const std::filesystem::path& path) {
  const Table table = Table::read(path);
  const std::optional<Row> header = table.find_header({"seconds"});
  if (!header) {
    throw InputError(
        "{}: no column is named 'seconds'; give a run log, or a table with that header",
        table.name());
  }
  const int seconds = header->column({"seconds"}).value_or(0);
  const auto reached = header->column({"reached_target"});
  const auto iterations = header->column({"iterations"});
  const auto instance = header->column({"instance"});
  const auto algorithm = header->column({"algorithm"});
  const auto cost = header->column({"cost"});
  const auto searches = header->column({"searches"});

  std::vector<LoggedJob> jobs;
  std::map<std::tuple<std::string, std::string, std::int64_t>, std::size_t> job_index;
  table.for_each_record(*header, [&](const Row& row) {
    RunRecord run;
    run.seed = row.line;  // Rows are taken to be independent.
    run.seconds = to_double(table.number(row, seconds));
    if (!is_length(run.seconds)) {
      throw table.error(row, seconds, fmt::format("{} is not a time from 0 to 1e15", run.seconds));
    }
    run.reached_target = !reached || table.boolean(row, *reached);
    run.stop_reason = run.reached_target ? "target" : "time_limit";
    run.cost = cost ? table.value(row[*cost]).value_or(Number(HUGE_VAL)) : Number(HUGE_VAL);
    if (iterations) run.iterations = read_count(table, row, *iterations, 0);

    JobRecord job;
    job.instance = instance ? row[*instance] : path.filename().string();
    if (algorithm) job.algorithm = row[*algorithm];
    if (searches) job.searches = read_count(table, row, *searches, 1);
    const auto [place, is_new] =
        job_index.try_emplace({job.instance, job.algorithm, job.searches}, jobs.size());
    if (is_new) {
      job.workload = "table";
      if (!instance)
        job.fingerprint = "unnamed";  // All such tables are taken to be of one instance.
      job.parameters["file"] = path.lexically_normal().string();
      jobs.push_back({std::move(job), {}});
    }
    jobs[place->second].runs.push_back(std::move(run));
  });
  return jobs;
}

void check_log(const std::vector<LoggedJob>& jobs, const std::filesystem::path& path) {
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const auto& [job, runs] = jobs[i];
    if (job.searches < 1 || job.ranks < 1 || !is_length(static_cast<double>(job.searches))) {
      throw InputError("{}: job {} has {} searches on {} ranks; the log is damaged", path.string(),
                       i + 1, job.searches, job.ranks);
    }
    const auto bad = std::ranges::find_if(
        runs, [](const RunRecord& run) { return !is_length(run.seconds) || run.iterations < 0; });
    if (bad != runs.end()) {
      throw InputError("{}: run {} of job {} took {} s and {} iterations; the log is damaged",
                       path.string(), bad - runs.begin() + 1, i + 1, bad->seconds, bad->iterations);
    }
  }
}

}  // namespace

std::vector<LoggedJob> read_runs(const std::filesystem::path& path) {
  std::vector<LoggedJob> jobs;
  if (is_log(path)) {
    jobs = read_log(path);
    check_log(jobs, path);
  } else {
    jobs = read_times(path);
  }
  if (std::ranges::all_of(jobs, [](const LoggedJob& job) { return job.runs.empty(); })) {
    throw InputError("{}: it holds no runs", path.string());
  }
  return jobs;
}

}  // namespace qapx::io
