#include "qapx/io/stats/wording.hpp"

#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "qapx/io/report/data_table.hpp"
#include "qapx/io/stats/detail/comparison.hpp"

namespace qapx::io {
namespace {

std::string time_verdict(const stats::Analysis& analysis, const stats::Contrast& contrast) {
  const stats::Comparison& test = contrast.comparison;
  const double confidence = analysis.question.resampling.confidence;
  const std::size_t first = contrast.first + 1;
  const std::size_t second = contrast.second + 1;
  if (std::isnan(test.p_value) &&
      !stats::share_instance(analysis.groups[contrast.first], analysis.groups[contrast.second]))
    return fmt::format(
        "#{} and #{} are runs on different problems that reached no target, so the data cannot "
        "tell which is better.",
        first, second);
  if (std::isnan(test.p_value))
    return fmt::format("No run of #{} or #{} finished, so their times cannot tell them apart.",
                       first, second);
  std::string text =
      test.p_value < 1 - confidence
          ? fmt::format("#{} finishes {} than #{}", first, test.z > 0 ? "sooner" : "later", second)
          : fmt::format("The runs cannot tell whether #{} or #{} finishes sooner", first, second);
  text +=
      fmt::format(" (log-rank test: z = {:.2f}, p-value {}).", test.z, p_value_text(test.p_value));
  if (std::isfinite(test.mean_ratio.value) && std::isnan(test.mean_ratio.low)) {
    text += fmt::format(" The ratio of their times is {}.", brief(test.mean_ratio.value));
  } else if (std::isfinite(test.mean_ratio.value)) {
    text += fmt::format(" The ratio of their means is {} ({} interval {:.4g} to {:.4g}{}).",
                        brief(test.mean_ratio.value), percent(confidence), test.mean_ratio.low,
                        test.mean_ratio.high, test.extrapolated ? "; extrapolated" : "");
  }
  return text;
}

}  // namespace

std::string percent(double share) { return fmt::format("{:g}%", 100 * share); }

std::string study_name(const stats::Group& group) {
  const JobRecord& job = group.job;
  if (const auto label = job.parameters.find("label"); label != job.parameters.end())
    return job.instance + ' ' + label->second;
  if (group.is_proof()) return job.instance + " proof";
  return job.algorithm.empty() ? job.instance : job.instance + ' ' + job.algorithm;
}

std::string group_name(const stats::Analysis& analysis, std::size_t group) {
  const stats::Group& named = analysis.groups[group];
  std::string name = fmt::format("#{}: p = {}", group + 1, named.racers());
  if (named.job.ranks > 1) name += fmt::format(", {} ranks", named.job.ranks);
  return name;
}

std::string settings_of(const stats::Group& group) {
  const JobRecord& job = group.job;
  std::vector<std::string> pairs;
  if (job.target) pairs.push_back("target=" + to_string(*job.target));
  // A bound improves in the opposite direction to its problem's cost.
  if (job.maximize != (job.workload == "bound")) pairs.emplace_back("maximize");
  if (job.time_limit > 0) pairs.push_back(fmt::format("time-limit={:g}", job.time_limit));
  if (job.iteration_limit > 0) pairs.push_back(fmt::format("iterations={}", job.iteration_limit));
  if (job.sampled) pairs.push_back(fmt::format("sampled={}", job.searches));
  for (const auto& [name, value] : job.parameters) {
    pairs.push_back(fmt::format("{}={}", name, value));
  }
  return fmt::format("{}", fmt::join(pairs, " "));
}

std::string doubling_advice(const stats::Analysis& analysis, const stats::Outlook& outlook) {
  const stats::Forecast& forecast = outlook.forecast;
  const double worthwhile = analysis.question.worthwhile;
  if (!forecast.knee) {
    return fmt::format(
        "Each doubling of the searches gains more than {:g}x as far as the runs reach; more runs "
        "would show where that ends.",
        worthwhile);
  }
  return fmt::format(
      "Doubling stops paying at p = {}: twice as many searches gain at most {:g}x.{}",
      *forecast.knee, worthwhile, forecast.knee_extrapolated ? " This is an extrapolation." : "");
}

std::string pace_caveat(const stats::Analysis& analysis, const stats::Outlook& outlook) {
  const stats::Prediction& least = outlook.forecast.curve.front();
  if (const double timed = analysis.findings[outlook.base].summary.mean.value;
      least.p == 1 && least.mean.value < 0.99 * timed) {
    return fmt::format(
        "Seconds follow the pace of the logged runs at each p. The sample's {} searches slowed one "
        "another, so M(1) is "
        "for a search at the pace of the other runs: {:.3g} times as fast as in the sample.",
        analysis.groups[outlook.base].job.searches, timed / least.mean.value);
  }
  if (least.iterations) {
    return "Seconds follow the pace of the logged runs at each p. Below and above those, a search "
           "is taken to keep its speed, as if the hardware changed with p.";
  }
  const JobRecord& job = analysis.groups[outlook.base].job;
  if (!job.sampled) return "Seconds assume that hardware grows with p, so that no search slows.";
  return fmt::format(
      "Seconds are at the pace of {} searches that shared the hardware. For the pace of another p, "
      "log a few runs with that --searches.",
      job.searches);
}

std::string p_value_text(double p_value) {
  return p_value < 1e-15 ? "below 1e-15" : fmt::format("{:.2g}", p_value);
}

std::string verdict(const stats::Analysis& analysis, const stats::Contrast& contrast) {
  if (!contrast.costs) return time_verdict(analysis, contrast);
  const std::string costs = detail::cost_verdict(analysis, contrast);
  if (!contrast.by_cost) return time_verdict(analysis, contrast) + ' ' + costs;
  const bool has_hits =
      analysis.groups[contrast.first].has_goal() && !std::isnan(contrast.comparison.p_value);
  return has_hits ? costs + ' ' + time_verdict(analysis, contrast) : costs;
}

}  // namespace qapx::io
