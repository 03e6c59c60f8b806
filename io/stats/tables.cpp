#include "qapx/io/stats/tables.hpp"

#include <limits>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "qapx/io/stats/wording.hpp"

namespace qapx::io {
namespace {

using stats::Analysis;

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

Cell number_of(std::size_t group) { return static_cast<std::int64_t>(group + 1); }

Cell note_if(bool condition, const char* note) { return std::string(condition ? note : ""); }

Cell count_if_any(std::int64_t count) { return count > 0 ? Cell(count) : Cell(kNone); }

std::string confidence(const Analysis& analysis) {
  return percent(analysis.question.resampling.confidence);
}

}  // namespace

DataTable configuration_table(const Analysis& analysis) {
  DataTable table{"Configurations",
                  {"#", "Instance", "Algorithm", "p", "Ranks", "GPUs", "Threads", "Backend",
                   "Processor", "Version", "Settings"},
                  {}};
  for (const stats::Group& group : analysis.groups) {
    const JobRecord& job = group.job;
    table.rows.push_back({number_of(table.rows.size()), job.instance, job.algorithm, group.racers(),
                          count_if_any(job.hardware.empty() ? 0 : job.ranks),
                          count_if_any(group.devices), count_if_any(group.threads), job.backend,
                          stats::processor_models(job), job.version, settings_of(group)});
  }
  return table;
}

DataTable summary_table(const Analysis& analysis) {
  DataTable table{fmt::format("Run time, with the mean's {} interval", confidence(analysis)),
                  {"#", "Name", "p", "Runs", "Finished (%)", "Mean (s)", "Low (s)", "High (s)",
                   "SD (s)", "Median (s)", "Note"},
                  {}};
  for (std::size_t i = 0; i < analysis.groups.size(); ++i) {
    const stats::Summary& summary = analysis.findings[i].summary;
    std::vector<std::string> notes;
    const JobRecord& job = analysis.groups[i].job;
    if (job.sampled) notes.push_back(fmt::format("timed {} at once", job.searches));
    if (summary.extrapolated) {
      notes.push_back(fmt::format("{}, above {} s",
                                  summary.finished > 0 ? "extrapolated" : "all cut off",
                                  brief(summary.restricted_mean)));
    }
    table.rows.push_back({number_of(i), study_name(analysis.groups[i]), analysis.groups[i].racers(),
                          summary.count, 100 * summary.success_rate.value, summary.mean.value,
                          summary.finished > 0 ? summary.mean.low : kNone, summary.mean.high,
                          summary.sd.value, summary.median().value,
                          fmt::format("{}", fmt::join(notes, "; "))});
  }
  return table;
}

DataTable quantile_table(const Analysis& analysis) {
  DataTable table{
      fmt::format("Quantiles, with the median's {} interval", confidence(analysis)), {"#"}, {}};
  for (const double level : stats::kQuantileLevels) {
    table.columns.push_back(percent(level) + " (s)");
  }
  table.columns.insert(table.columns.end(), {"Median low (s)", "Median high (s)"});
  for (std::size_t i = 0; i < analysis.groups.size(); ++i) {
    const stats::Summary& summary = analysis.findings[i].summary;
    if (summary.finished == 0 || summary.count == 1) continue;
    std::vector<Cell>& row = table.rows.emplace_back(1, number_of(i));
    for (const stats::Estimate& quantile : summary.quantiles) row.emplace_back(quantile.value);
    row.insert(row.end(), {summary.median().low, summary.median().high});
  }
  return table;
}

DataTable hardware_table(const Analysis& analysis) {
  using Place = std::tuple<std::string, int, std::string, int, int>;
  std::map<Place, std::set<std::size_t>> users;
  for (std::size_t i = 0; i < analysis.groups.size(); ++i) {
    for (const Placement& place : analysis.groups[i].job.hardware) {
      users[{place.host, place.device, place.name, place.threads, place.cores}].insert(i + 1);
    }
  }
  DataTable table{
      "Hardware", {"Host", "Device", "Model", "Threads a rank", "Cores a rank", "Used by"}, {}};
  for (const auto& [place, groups] : users) {
    const auto& [host, device, model, threads, cores] = place;
    table.rows.push_back({host, device < 0 ? std::string("CPU") : fmt::format("GPU {}", device),
                          model, std::int64_t{threads}, std::int64_t{cores},
                          fmt::format("#{}", fmt::join(groups, " #"))});
  }
  return table;
}

DataTable fit_table(const Analysis& analysis, std::size_t group) {
  DataTable table{"Laws fitted to " + group_name(analysis, group),
                  {"Law", "Method", "Shift (s)", "Scale (s)", "Shape", "KS", "AIC", "Verdict"},
                  {}};
  const std::vector<stats::Fit>& fits = analysis.findings[group].fits;
  for (const stats::Fit& fit : fits) {
    std::vector<std::string_view> verdicts;
    if (&fit == &stats::best_fit(fits)) verdicts.emplace_back("best");
    if (fit.rejected) verdicts.emplace_back("rejected");
    const bool least_squares = fit.method == stats::Method::least_squares;
    table.rows.push_back({std::string(fit.name),
                          std::string(least_squares ? "least squares" : "likelihood"),
                          fit.law.shift, fit.law.scale, fit.law.has_shape() ? fit.law.shape : kNone,
                          fit.ks, fit.aic, fmt::format("{}", fmt::join(verdicts, ", but "))});
  }
  return table;
}

DataTable prediction_table(const Analysis& analysis, const stats::Outlook& outlook) {
  DataTable table{fmt::format("Predicted from {}, with {} intervals",
                              group_name(analysis, outlook.base), confidence(analysis)),
                  {"p", "M(p) (s)", "Low (s)", "High (s)", "Iterations", "Gain",
                   percent(analysis.question.probability) + " done by (s)", "Note"},
                  {}};
  for (const stats::Prediction& prediction : outlook.forecast.asked) {
    table.rows.push_back({prediction.p, prediction.mean.value, prediction.mean.low,
                          prediction.mean.high, prediction.iterations.value_or(kNone),
                          prediction.gain.value, prediction.job_seconds,
                          note_if(prediction.extrapolated, "extrapolated")});
  }
  return table;
}

DataTable check_table(const Analysis& analysis, const stats::Outlook& outlook) {
  DataTable table{"Measured against predicted",
                  {"p", "#", "Measured (s)", "Gain", "M(p) (s)", "Delta (s)", "Error (%)",
                   "Gamma M(p) (s)", "Gamma delta (s)"},
                  {}};
  for (const stats::Prediction& prediction : outlook.forecast.asked) {
    const stats::Check check = stats::check(analysis, outlook, prediction);
    if (!check.group) continue;
    const double gamma = check.gamma_mean.value_or(kNone);
    table.rows.push_back({prediction.p, number_of(*check.group), check.mean.value, check.gain,
                          prediction.mean.value, check.delta, -100 * check.delta / check.mean.value,
                          gamma, check.mean.value - gamma});
  }
  return table;
}

DataTable scaling_table(const Analysis& analysis, const stats::Scaling& scaling) {
  const stats::Group& first = analysis.groups[scaling.points.front().group];
  DataTable table{
      fmt::format("{} scaling of {}", scaling.strong ? "Strong" : "Weak", study_name(first)),
      {"#", "Ranks", "Searches", "Time (s)",
       first.is_proof()                     ? "Proofs/s"
       : first.runs.front().evaluations > 0 ? "Evaluations/s"
                                            : "Searches/s",
       "Speed-up", "Efficiency (%)"},
      {}};
  for (const stats::ScalingPoint& point : scaling.points) {
    table.rows.push_back({number_of(point.group), std::int64_t{point.ranks},
                          analysis.groups[point.group].job.searches, point.seconds, point.rate,
                          point.speedup, 100 * point.efficiency});
  }
  return table;
}

}  // namespace qapx::io
