#include "qapx/io/stats/read_runs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/stats/detail/run_columns.hpp"
#include "qapx/io/text/detail/column_uses.hpp"
#include "qapx/io/text/detail/measure_column.hpp"
#include "qapx/io/text/text.hpp"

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

/// A cost without a digit, such as "-" or "infeasible", is left out.
bool has_digit(std::string_view cell) { return cell.find_first_of("0123456789") != cell.npos; }

std::vector<LoggedJob> read_times(const std::filesystem::path& path, const RunColumns& wanted) {
  const Table table = Table::read(path);
  const detail::TimeColumn time = detail::find_run_time(table, wanted.time);
  const Row& header = time.header;
  const auto success = detail::find_success(table, header, wanted.success);
  detail::ColumnUses uses(header.cells);
  uses.take("time", time.column);
  if (success) uses.take(success->tells_failure ? "failure" : "success", success->column);
  const auto take = [&](std::string_view name) { return uses.take(name, header.column({name})); };
  const auto instance = take("instance");
  const auto algorithm = take("algorithm");
  const auto searches = take("searches");
  const auto iterations = take("iterations");
  const auto cost = take("cost");
  const detail::Unit second = detail::unit_named("s");
  const detail::MeasureColumn times(table, header, time.column, time.unit);
  std::optional<detail::MeasureColumn> costs;
  if (cost) costs.emplace(table, header, *cost, std::nullopt);

  std::vector<LoggedJob> jobs;
  std::map<std::tuple<std::string, std::string, std::int64_t>, std::size_t> job_index;
  table.for_each_record(header, [&](const Row& row) {
    RunRecord run;
    run.seed = row.line;  // Rows are taken to be independent.
    run.seconds = detail::convert(to_double(times.value(row)), time.unit, second).value_or(0);
    if (!is_length(run.seconds)) {
      throw table.error(row, time.column,
                        fmt::format("{} is not a time from 0 to 1e15", run.seconds));
    }
    run.reached_target = !success || success->succeeded[row.index - header.index - 1];
    run.stop_reason = run.reached_target ? "target" : "time_limit";
    run.cost = costs && has_digit(row[cost.value_or(0)]) ? costs->value(row) : Number(HUGE_VAL);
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
  const bool guessed =
      (!wanted.time && fold_name(header[time.column]) != "seconds") ||
      (!wanted.success && success && fold_name(header[success->column]) != "reached_target");
  if (wanted.warn && (guessed || !uses.left_out().empty())) {
    wanted.warn(fmt::format("{}: {}", table.name(), uses.describe()));
  }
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

std::vector<LoggedJob> read_runs(const std::filesystem::path& path) { return read_runs(path, {}); }

std::vector<LoggedJob> read_runs(const std::filesystem::path& path, const RunColumns& columns) {
  std::vector<LoggedJob> jobs;
  if (is_log(path)) {
    jobs = read_log(path);
    check_log(jobs, path);
  } else {
    jobs = read_times(path, columns);
  }
  if (std::ranges::all_of(jobs, [](const LoggedJob& job) { return job.runs.empty(); })) {
    throw InputError("{}: it holds no runs", path.string());
  }
  return jobs;
}

}  // namespace qapx::io
