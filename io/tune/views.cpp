#include "qapx/io/tune/views.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

namespace qapx::io {
namespace {

using tune::Status;
using tune::Trial;

constexpr std::size_t kMostDots = 1000;
constexpr std::size_t kMostFailures = 100;

std::string status_name(const Trial& trial) {
  return std::string(tune::kStatusNames.at(static_cast<int>(trial.result.status)));
}

/// One machine's costs, made comparable across situations.
class Costs {
 public:
  Costs(const LoggedSearch& search, std::span<const Trial> trials)
      : space_(search.space), maximized_(search.maximized) {
    bool positive = true;
    for (const Trial& trial : trials) {
      if (trial.result.status != Status::ok) continue;
      positive = positive && trial.result.cost > 0;
      double& best =
          best_.try_emplace(space_.situation_of(trial.setting), trial.result.cost).first->second;
      if (beats(trial.result.cost, best)) best = trial.result.cost;
    }
    relative_ = positive && best_.size() > 1;
    const std::string name = maximized_ ? "Metric" : "Cost";
    axis = {relative_             ? name + " over the best with the same features"
            : search.unit.empty() ? name
                                  : fmt::format("{} ({})", name, search.unit),
            positive ? Axis::Kind::log10 : Axis::Kind::linear};
  }

  double operator()(const Trial& trial) const {
    const auto best = best_.find(space_.situation_of(trial.setting));
    return trial.result.cost / (relative_ && best != best_.end() ? best->second : 1);
  }

  [[nodiscard]] bool beats(double cost, double other) const {
    return maximized_ ? cost > other : cost < other;
  }

  Axis axis;

 private:
  const tune::Space& space_;
  bool maximized_;
  std::map<tune::Situation, double> best_;
  bool relative_ = false;
};

/// Keeps at most kMostDots of the points, evenly spaced.
Series thinned(Series series) {
  const std::size_t stride = series.data.size() / kMostDots + 1;
  for (std::size_t i = 0; i * stride < series.data.size(); ++i)
    series.data[i] = series.data[i * stride];
  series.data.resize((series.data.size() + stride - 1) / stride);
  return series;
}

Chart course_chart(std::span<const Trial> trials, const Costs& costs) {
  Series finished{"Finished", Mark::dots, 0};
  Series aborted{"Aborted at", Mark::squares, kGrey};
  Series confirmed{"Re-measured", Mark::squares, 1};
  Series best{"Best so far", Mark::line, kBlack};
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].result.failed()) continue;
    const Datum datum{static_cast<double>(i + 1), costs(trials[i])};
    Series& series = trials[i].result.status == Status::aborted ? aborted
                     : trials[i].phase == tune::Phase::confirm  ? confirmed
                                                                : finished;
    series.data.push_back(datum);
    if (&series == &finished && (best.data.empty() || costs.beats(datum.y, best.data.back().y))) {
      if (!best.data.empty()) best.data.push_back({datum.x, best.data.back().y});
      best.data.push_back(datum);
    }
  }
  if (!best.data.empty())
    best.data.push_back({static_cast<double>(trials.size()), best.data.back().y});
  Chart chart{"Trials", {"Trial", Axis::Kind::from_zero}, costs.axis};
  for (const Series& series : {thinned(finished), thinned(aborted), thinned(confirmed), best}) {
    if (!series.data.empty()) chart.series.push_back(series);
  }
  return chart;
}

Chart effect_chart(const tune::Parameter& parameter, std::size_t column,
                   std::span<const Trial> trials, const Costs& costs) {
  const bool few = parameter.kind == tune::Parameter::Kind::categorical || parameter.size <= 8;
  const bool wide = parameter.geometric && parameter.high >= 30 * parameter.low;
  Axis x{parameter.name, few    ? Axis::Kind::categories
                         : wide ? Axis::Kind::log10
                                : Axis::Kind::linear};
  for (std::int64_t level = 0; few && level < parameter.size; ++level) {
    const std::string text = parameter.text(parameter.value(level));
    x.categories.push_back(text.empty() ? "(empty)" : text);
  }
  Series dots{"Trials", Mark::dots, kGrey};
  std::map<double, double> leading;
  for (const Trial& trial : trials) {
    if (trial.result.status != Status::ok) continue;
    const double value = trial.setting[column];
    const double place = few ? static_cast<double>(parameter.level(value).value_or(0)) : value;
    dots.data.push_back({place, costs(trial)});
    double& best = leading.try_emplace(place, costs(trial)).first->second;
    if (costs.beats(costs(trial), best)) best = costs(trial);
  }
  Series best{"Best with this value", Mark::squares, 1};
  for (const auto& [place, cost] : leading) best.data.push_back({place, cost});
  return {"Effect of " + parameter.name, x, costs.axis, {thinned(dots), thinned(best)}};
}

DataTable failure_table(const tune::Space& space, std::span<const Trial> trials) {
  DataTable table{"Failures", {"trial", "setting", "status", "message"}, {}};
  for (std::int64_t i = 0; i < std::ssize(trials) && table.rows.size() < kMostFailures; ++i) {
    const Trial& trial = trials[i];
    if (!trial.result.failed()) continue;
    table.rows.push_back(
        {i + 1, space.describe(trial.setting), status_name(trial), trial.result.message});
  }
  if (table.rows.size() == kMostFailures)
    table.title = fmt::format("The first {} failures", kMostFailures);
  return table;
}

}  // namespace

DataTable trial_table(const LoggedSearch& search) {
  const tune::Space& space = search.space;
  DataTable table{"Trials", {"machine", "rank", "trial", "phase"}, {}};
  for (std::size_t k = 0; k < space.width(); ++k) table.columns.push_back(space.column(k).name);
  table.columns.insert(table.columns.end(),
                       {"status", "cost", "seconds", "setup_seconds", "message"});
  for (const auto& [machine, trials] : search.trials) {
    for (std::int64_t number = 0; const Trial& trial : trials) {
      std::vector<Cell> row{machine, std::int64_t{trial.rank}, ++number,
                            std::string(tune::kPhaseNames.at(static_cast<int>(trial.phase)))};
      for (std::size_t k = 0; k < space.width(); ++k) {
        const bool word = space.column(k).kind == tune::Parameter::Kind::categorical;
        row.push_back(word ? Cell(space.column(k).text(trial.setting[k])) : Cell(trial.setting[k]));
      }
      const tune::Measurement& result = trial.result;
      row.insert(row.end(),
                 {status_name(trial), result.cost, result.seconds, result.setup, result.message});
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

void add_search(Page& page, const LoggedSearch& search) {
  const std::string name = std::filesystem::path(search.job.instance).filename();
  page.section(fmt::format("Tuning of {}, seed {}", name, search.job.seed));
  page.paragraph(fmt::format("Last started {} as: {}", search.job.started, search.job.command));
  if (search.maximized)
    page.paragraph("The cost is a metric that was maximised: higher is better.");
  page.add(search.result, name + " result");
  page.paragraph(
      "Low and high bound the 95% interval of the re-measured cost. The search favours good "
      "settings, so a parameter's chart shows what was reached with each value, not its mean.");
  for (const auto& [machine, trials] : search.trials) {
    page.section(fmt::format("{} on {}", name, machine));
    const Costs costs(search, trials);
    page.add(course_chart(trials, costs), name + " trials");
    for (std::size_t k = 0; k < search.space.parameters.size(); ++k) {
      const tune::Parameter& parameter = search.space.parameters[k];
      page.add(effect_chart(parameter, k, trials, costs), name + " effect " + parameter.name);
    }
    page.add(failure_table(search.space, trials), name + " failures");
  }
}

}  // namespace qapx::io
