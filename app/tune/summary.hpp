// The result of one machine's search, for scripts and for people.
#pragma once

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "qapx/app/tune/session.hpp"
#include "qapx/io/report/data_table.hpp"
#include "qapx/io/report/markup.hpp"

namespace qapx::app {

inline std::string unit_of(const TuneSubject& subject) {
  if (!subject.unit.empty()) return subject.unit;
  const std::map<double, std::string> names{{1, "s"}, {1e-3, "ms"}, {1e-6, "us"}, {1e-9, "ns"}};
  const auto found = names.find(subject.seconds_per_cost);
  return found == names.end() ? "" : found->second;
}

class TuneSummary {
 public:
  TuneSummary(const TuneSubject& subject, const tune::History& history,
              const tune::Verdict& verdict)
      : TuneSummary(subject, history, verdict, unit_of(subject), subject.maximize) {}
  TuneSummary(const TuneSubject& subject, const tune::History& history,
              const tune::Verdict& verdict, std::string unit, bool maximized)
      : subject_(subject),
        task_(subject.task),
        history_(history),
        verdict_(verdict),
        unit_(std::move(unit)),
        maximized_(maximized) {}

  [[nodiscard]] Json json() const {
    Json choices = Json::array();
    for (const tune::Choice& choice : verdict_.choices) choices.push_back(json_of(choice));
    Json result = choices.empty() ? Json{{"best", nullptr}} : choices.front();
    result["trials"] = history_.count(tune::Phase::search);
    result["stop_reason"] = verdict_.reason;
    result["confirmations"] = history_.count(tune::Phase::confirm);
    result["real_runs"] = history_.count(tune::Phase::use);
    result["aborted"] = aborted();
    result["failed"] = failed();
    result["trial_seconds"] = history_.search_seconds;
    result["choices"] = std::move(choices);
    if (!verdict_.coefficients.empty()) {
      result["coefficients"] =
          values_of(task_.family.coefficients.parameters, verdict_.coefficients);
    }
    if (subject_.truth != nullptr) compare_with(*subject_.truth, result);
    return result;
  }

  [[nodiscard]] std::string text() const {
    std::string lines;
    const auto add = [&](const std::string& line) { lines += io::printable(line) + '\n'; };
    if (!verdict_.coefficients.empty()) {
      add("coefficients: " + task_.family.coefficients.describe(verdict_.coefficients));
    }
    for (const tune::Choice& choice : verdict_.choices) {
      add("best: " + task_.space.describe(choice.setting));
      if (std::isnan(choice.cost.value)) continue;
      add(fmt::format("  {} {}{}", maximized_ ? "maximum" : "cost", text_of(choice.cost),
                      choice.confirmations == 0 ? ", not re-measured" : ""));
      if (!std::isnan(choice.default_cost.value)) add("  default " + text_of(choice.default_cost));
    }
    add(fmt::format("{} trials in {} s, {} aborted, {} failed; stopped: {}",
                    history_.count(tune::Phase::search), io::brief(history_.search_seconds),
                    aborted(), failed(), explanation()));
    return lines;
  }

 private:
  static Json values_of(std::span<const tune::Parameter> columns, std::span<const double> values) {
    using Kind = tune::Parameter::Kind;
    Json object = Json::object();
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const bool whole = columns[k].kind == Kind::integer && values[k] == std::floor(values[k]);
      object[columns[k].name] = columns[k].kind == Kind::categorical
                                    ? Json(columns[k].text(values[k]))
                                : whole ? Json(static_cast<std::int64_t>(values[k]))
                                        : Json(values[k]);
    }
    return object;
  }

  [[nodiscard]] Json json_of(const tune::Choice& choice) const {
    const tune::Space& space = task_.space;
    return {{"best", values_of(space.parameters, choice.setting)},
            {"features", values_of(space.features, space.situation_of(choice.setting))},
            {"cost", choice.cost.value},
            {"cost_low", choice.cost.low},
            {"cost_high", choice.cost.high},
            {"default_cost", choice.default_cost.value}};
  }

  [[nodiscard]] std::string text_of(const stats::Estimate& cost) const {
    std::string value = io::brief(cost.value) + (unit_.empty() ? "" : " " + unit_);
    if (std::isnan(cost.low)) return value;
    return fmt::format("{} (95%: {} to {})", value, io::brief(cost.low), io::brief(cost.high));
  }

  void compare_with(const tune::MeasuredSpace& truth, Json& result) const {
    double optimum = truth.optimum();
    for (const tune::MeasuredSpace::Timing& timing : truth.timings) {
      if (maximized_ && timing.mean != tune::kUnlimited) optimum = std::max(optimum, timing.mean);
    }
    result["optimum"] = optimum;
    if (!verdict_.choices.empty())
      result["true_cost"] = truth.timing(verdict_.choices[0].setting).mean;
    const auto near = std::ranges::find_if(history_.trials, [&](const tune::Trial& trial) {
      return std::abs(truth.timing(trial.setting).mean - optimum) <= 0.05 * std::abs(optimum);
    });
    result["trials_to_5_percent"] =
        near == history_.trials.end() ? Json() : Json(near - history_.trials.begin() + 1);
  }

  [[nodiscard]] std::int64_t aborted() const {
    return std::ranges::count(history_.trials, tune::Status::aborted,
                              [](const tune::Trial& trial) { return trial.result.status; });
  }

  [[nodiscard]] std::int64_t failed() const {
    return std::ranges::count_if(history_.trials, &tune::Measurement::failed, &tune::Trial::result);
  }

  [[nodiscard]] std::string explanation() const {
    const std::map<std::string, std::string> meanings{
        {"converged", "another trial would cost more than it saves"},
        {"exhausted", "nothing is left to learn"},
        {"failures", "too many trials failed"},
        {"given", "the space file's rules or model decide"},
        {"online", "the real runs are done"}};
    const auto found = meanings.find(verdict_.reason);
    return found == meanings.end() ? verdict_.reason : found->first + " (" + found->second + ")";
  }

  const TuneSubject& subject_;
  const tune::Task& task_;
  const tune::History& history_;
  const tune::Verdict& verdict_;
  std::string unit_;
  bool maximized_;
};

}  // namespace qapx::app
