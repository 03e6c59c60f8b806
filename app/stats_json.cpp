#include "qapx/app/stats_json.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace qapx::app {
namespace {

using stats::Analysis;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// Sets `key`, `key`_low and `key`_high.
void put(Json& object, const std::string& key, const stats::Estimate& estimate) {
  object[key] = estimate.value;
  object[key + "_low"] = estimate.low;
  object[key + "_high"] = estimate.high;
}

Json configuration_json(const stats::Group& group) {
  const JobRecord& job = group.job;
  Json json;
  json["workload"] = job.workload;
  json["instance"] = job.instance;
  json["algorithm"] = job.algorithm;
  json["parameters"] = job.parameters;
  json["target"] = job.target ? to_json(*job.target) : Json();
  json["p"] = group.racers();
  json["searches"] = job.searches;
  json["sampled"] = job.sampled;
  json["time_limit"] = job.time_limit;
  json["iteration_limit"] = job.iteration_limit;
  json["ranks"] = job.ranks;
  json["gpus"] = group.devices;
  json["threads"] = group.threads;
  json["backend"] = job.backend;
  json["processor"] = stats::processor_models(job);
  json["version"] = job.version;
  return json;
}

Json summary_json(const stats::Summary& summary) {
  Json json;
  json["count"] = summary.count;
  json["censored"] = summary.count - summary.finished;
  put(json, "success_rate", summary.success_rate);
  put(json, "mean", summary.mean);
  put(json, "sd", summary.sd);
  json["mean_extrapolated"] = summary.extrapolated;
  json["restricted_mean"] = summary.restricted_mean;
  put(json, "median", summary.median());
  for (std::size_t i = 0; i < summary.quantiles.size(); ++i) {
    Json& quantile = json["quantiles"].emplace_back();
    quantile["level"] = stats::kQuantileLevels.at(i);
    put(quantile, "seconds", summary.quantiles.at(i));
  }
  json["finished_mean"] = summary.finished_mean;
  json["finished_min"] = summary.finished_min;
  json["finished_max"] = summary.finished_max;
  return json;
}

Json fits_json(const std::vector<stats::Fit>& fits) {
  Json list = Json::array();
  for (const stats::Fit& fit : fits) {
    Json& json = list.emplace_back();
    json["law"] = fit.name;
    json["method"] = fit.method == stats::Method::least_squares ? "least_squares" : "likelihood";
    json["shift"] = fit.law.shift;
    json["scale"] = fit.law.scale;
    json["shape"] = fit.law.has_shape() ? Json(fit.law.shape) : Json();
    json["log_likelihood"] = fit.log_likelihood;
    json["aic"] = fit.aic;
    json["ks"] = fit.ks;
    json["rejected"] = fit.rejected;
    json["best"] = &fit == &stats::best_fit(fits);
  }
  return list;
}

Json prediction_json(const Analysis& analysis, const stats::Outlook& outlook,
                     const stats::Prediction& prediction) {
  const stats::Check check = stats::check(analysis, outlook, prediction);
  Json json;
  json["p"] = prediction.p;
  json["mean"] = prediction.mean.value;
  json["low"] = prediction.mean.low;
  json["high"] = prediction.mean.high;
  json["extrapolated"] = prediction.extrapolated;
  put(json, "gain", prediction.gain);
  json["iterations"] = or_null(prediction.iterations);
  json["job_seconds"] = prediction.job_seconds;
  json["gamma_mean"] = or_null(check.gamma_mean);
  Json& measured = json["measured"];
  if (check.group) {
    measured["group"] = *check.group + 1;
    put(measured, "mean", check.mean);
    measured["gain"] = check.gain;
    measured["delta"] = check.delta;
    measured["gamma_delta"] =
        check.gamma_mean ? Json(check.mean.value - *check.gamma_mean) : Json();
  }
  return json;
}

Json spread_json(const stats::Spread& spread) {
  return {{"mean", spread.mean}, {"best", spread.best}, {"worst", spread.worst}, {"sd", spread.sd}};
}

void put_costs(Json& json, const std::optional<stats::CostSummary>& costs) {
  json["cost"] = costs ? spread_json(costs->cost) : Json();
  json["gap_percent"] = costs && costs->gap ? spread_json(*costs->gap) : Json();
  json["reference"] = costs ? or_null(costs->reference) : Json();
  json["reference_is_best_known"] = costs && costs->is_best_known;
}

Json findings_json(const Analysis& analysis, std::size_t group) {
  const stats::Findings& findings = analysis.findings[group];
  Json json = summary_json(findings.summary);
  json["group"] = group + 1;
  json["configuration"] = configuration_json(analysis.groups[group]);
  put_costs(json, analysis.costs[group]);
  json["mean_iterations"] = or_null(findings.mean_iterations);
  json["fixed_seconds"] = findings.pace ? Json(findings.pace->fixed) : Json();
  json["seconds_per_iteration"] = findings.pace ? Json(findings.pace->per_iteration) : Json();
  json["fits"] = fits_json(findings.fits);
  json["predictions"] = Json::array();
  json["doubling"] = nullptr;

  const auto outlook = std::ranges::find(analysis.outlooks, group, &stats::Outlook::base);
  if (outlook == analysis.outlooks.end()) return json;
  for (const stats::Prediction& prediction : outlook->forecast.asked) {
    json["predictions"].push_back(prediction_json(analysis, *outlook, prediction));
  }
  json["doubling"]["stops_paying_at"] = or_null(outlook->forecast.knee);
  json["doubling"]["extrapolated"] = outlook->forecast.knee_extrapolated;
  return json;
}

Json scaling_json(const Analysis& analysis, const stats::Scaling& series) {
  Json json;
  json["kind"] = series.strong ? "strong" : "weak";
  for (const stats::ScalingPoint& point : series.points) {
    Json& row = json["points"].emplace_back();
    row["group"] = point.group + 1;
    row["ranks"] = point.ranks;
    row["searches"] = analysis.groups[point.group].job.searches;
    row["seconds"] = point.seconds;
    row["rate"] = point.rate;
    row["speedup"] = point.speedup;
    row["efficiency"] = point.efficiency;
  }
  return json;
}

Json contrast_json(const Analysis& analysis, const stats::Contrast& contrast) {
  Json json;
  json["first"] = contrast.first + 1;
  json["second"] = contrast.second + 1;
  const auto verdict = [&](double p_value, bool first_leads) {
    return !(p_value < 1 - analysis.question.resampling.confidence) ? "cannot tell"
           : first_leads                                            ? "first"
                                                                    : "second";
  };
  const Json times{{"test", "log-rank"},
                   {"p_value", contrast.comparison.p_value},
                   {"better", verdict(contrast.comparison.p_value, contrast.comparison.z > 0)}};
  Json costs;
  if (contrast.costs) {
    const auto& [test, superiority, is_paired] = *contrast.costs;
    costs = {{"test", is_paired ? "wilcoxon" : "mann-whitney"},
             {"p_value", test.p_value},
             {"better", verdict(test.p_value, superiority > 0.5)},
             {"statistic", test.statistic},
             {"superiority", superiority},
             {"means",
              {analysis.costs[contrast.first].value().cost.mean,
               analysis.costs[contrast.second].value().cost.mean}}};
  }
  json["measure"] = contrast.by_cost ? "cost" : "seconds";
  for (const char* key : {"test", "p_value", "better"})
    json[key] = (contrast.by_cost ? costs : times).at(key);
  json["seconds"] = times;
  json["cost"] = costs;
  json["z"] = contrast.comparison.z;
  put(json, "mean_ratio", contrast.comparison.mean_ratio);
  json["extrapolated"] = contrast.comparison.extrapolated;
  return json;
}

}  // namespace

Json to_json(const Analysis& analysis) {
  Json groups = Json::array();
  for (std::size_t i = 0; i < analysis.groups.size(); ++i) {
    groups.push_back(findings_json(analysis, i));
  }
  Json json = groups[analysis.outlooks.empty() ? 0 : analysis.outlooks.front().base];
  json["confidence"] = analysis.question.resampling.confidence;
  json["probability"] = analysis.question.probability;
  json["groups"] = std::move(groups);
  json["scaling"] = Json::array();
  for (const stats::Scaling& series : analysis.scaling) {
    json["scaling"].push_back(scaling_json(analysis, series));
  }
  json["comparison"] = analysis.contrast ? contrast_json(analysis, *analysis.contrast) : Json();
  json["league"] = league_json(analysis);
  return json;
}

Json league_json(const Analysis& analysis) {
  if (!analysis.league) return {};
  const stats::League& league = *analysis.league;
  Json json{{"instances", league.instances}, {"algorithms", league.algorithms}};
  for (int i = 0; i < league.groups.rows(); ++i) {
    Json& row = json["cells"].emplace_back();
    for (const int group : league.groups.row(i)) {
      Json& cell = row.emplace_back();
      if (group < 0) continue;
      cell["group"] = group + 1;
      put_costs(cell, analysis.costs[group]);
    }
  }
  json["ranked_instances"] = league.complete.size();
  json["mean_ranks"] = league.mean_ranks;
  const bool tested = league.algorithms.size() > 1 && league.complete.size() > 1;
  json["test"] = !tested ? Json() : Json(league.algorithms.size() == 2 ? "wilcoxon" : "friedman");
  json["statistic"] = tested ? Json(league.test.statistic) : Json();
  json["p_value"] = tested ? Json(league.test.p_value) : Json();
  return json;
}

}  // namespace qapx::app
