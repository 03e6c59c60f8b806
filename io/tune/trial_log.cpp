#include "qapx/io/tune/trial_log.hpp"

#include <algorithm>
#include <set>
#include <sstream>
#include <stdexcept>

#include "qapx/core/error.hpp"
#include "qapx/io/text/detail/unit.hpp"

namespace qapx::io {
namespace {

using Texts = std::vector<std::string>;
using Reals = std::vector<double>;

constexpr std::string_view kLayout = "1";
constexpr std::array kResultColumns{"machine", "setting",       "cost",         "low",
                                    "high",    "confirmations", "default_cost", "stop_reason"};

std::string join_names(const std::vector<tune::Parameter>& columns) {
  std::string lines;
  for (const tune::Parameter& column : columns) lines += column.name + '\n';
  return lines;
}

/// Columns without values yet.
std::vector<tune::Parameter> split_names(const std::string& lines) {
  std::vector<tune::Parameter> columns;
  std::istringstream stream(lines);
  for (std::string name; std::getline(stream, name);) columns.push_back({name});
  return columns;
}

template <class Enum, std::size_t N>
Enum from_name(const std::array<std::string_view, N>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw std::out_of_range("unknown name");
  return static_cast<Enum>(found - names.begin());
}

/// A run that leaves a table out may read back with it, empty.
std::size_t rows_in(const RunRecord& run, const std::string& name) {
  const auto table = run.tables.find(name);
  return table == run.tables.end() ? 0 : std::get<Texts>(table->second.at("machine")).size();
}

void add_trial(LoggedSearch& search, const RunRecord& run) {
  tune::Setting setting;
  for (auto* columns : {&search.space.parameters, &search.space.features}) {
    for (tune::Parameter& column : *columns) {
      const Column& cell = run.tables.at("setting").at(column.name);
      const auto* const word = std::get_if<Texts>(&cell);
      setting.push_back(word != nullptr ? tune::word_code(word->at(0))
                                        : std::get<Reals>(cell).at(0));
      if (word != nullptr) column.words.push_back(word->at(0));
      column.values.push_back(setting.back());
    }
  }
  const Columns& trial = run.tables.at("trial");
  const auto text = [&](const char* name) { return std::get<Texts>(trial.at(name)).at(0); };
  // A search whose space file names no unit learns it from a trial. Older logs lack the column.
  const std::string unit = trial.contains("unit") ? text("unit") : "";
  if (search.unit.empty() && detail::unit_named(unit).known) search.unit = unit;
  search.trials[text("machine")].push_back(
      {setting,
       from_name<tune::Phase>(tune::kPhaseNames, text("phase")),
       {from_name<tune::Status>(tune::kStatusNames, run.stop_reason), to_double(run.cost),
        run.seconds, std::get<Reals>(trial.at("setup_seconds")).at(0), text("message"), unit},
       run.rank});
}

void add_job(LoggedSearch& search, const LoggedJob& logged) {
  const auto& parameters = logged.job.parameters;
  if (parameters.at("layout") != kLayout) throw std::out_of_range("another layout");
  if (search.trials.empty()) {
    search.unit = parameters.at("unit");
    search.space.parameters = split_names(parameters.at("parameters"));
    search.space.features = split_names(parameters.at("features"));
  }
  search.job = logged.job;
  search.maximized = parameters.contains("goal") && parameters.at("goal") == "maximize";
  search.result = {"Result", {kResultColumns.begin(), kResultColumns.end()}, {}};
  for (const RunRecord& run : logged.runs) {
    if (rows_in(run, "trial") > 0) add_trial(search, run);
    for (std::size_t row = 0; row < rows_in(run, "result"); ++row) {
      std::vector<Cell>& cells = search.result.rows.emplace_back();
      for (const char* name : kResultColumns) {
        std::visit([&](const auto& values) { cells.emplace_back(values.at(row)); },
                   run.tables.at("result").at(name));
      }
    }
  }
}

void gather_values(std::vector<tune::Parameter>& columns) {
  for (tune::Parameter& column : columns) {
    if (column.values.empty()) continue;
    const std::set<std::string> words(column.words.begin(), column.words.end());
    column = words.empty() ? tune::Parameter::of_numbers(column.name, column.values)
                           : tune::Parameter::of_words(column.name, {words.begin(), words.end()});
  }
}

}  // namespace

void describe_search(JobRecord& job, const std::string& search, const tune::Space& space,
                     const std::string& unit) {
  job.workload = kTuneWorkload;
  job.parameters.insert({{"layout", std::string(kLayout)},
                         {"search", search},
                         {"unit", unit},
                         {"parameters", join_names(space.parameters)},
                         {"features", join_names(space.features)}});
}

void describe_maximizing(JobRecord& job) { job.parameters["goal"] = "maximize"; }

RunRecord trial_record(const tune::Space& space, const std::string& machine,
                       const tune::Trial& trial) {
  const tune::Measurement& result = trial.result;
  RunRecord run;
  run.seconds = result.seconds;
  run.evaluations = 1;
  run.cost = result.failed() ? std::numeric_limits<double>::quiet_NaN() : result.cost;
  run.stop_reason = tune::kStatusNames.at(static_cast<int>(result.status));
  run.rank = trial.rank;
  for (std::size_t k = 0; k < space.width(); ++k) {
    const tune::Parameter& column = space.column(k);
    run.tables["setting"][column.name] = column.kind == tune::Parameter::Kind::categorical
                                             ? Column(Texts{column.text(trial.setting[k])})
                                             : Column(Reals{trial.setting[k]});
  }
  run.tables["trial"] = {
      {"machine", Texts{machine}},
      {"phase", Texts{std::string(tune::kPhaseNames.at(static_cast<int>(trial.phase)))}},
      {"setup_seconds", Reals{result.setup}},
      {"message", Texts{result.message}},
      {"unit", Texts{result.unit}}};
  return run;
}

RunRecord result_record(const tune::Space& space,
                        const std::map<std::string, tune::Verdict>& verdicts) {
  RunRecord run;
  run.cost = std::numeric_limits<double>::quiet_NaN();
  run.stop_reason = "result";
  const auto add = [&]<class T>(const char* name, const T& value) {
    Column& column = run.tables["result"].try_emplace(name, std::vector<T>()).first->second;
    std::get<std::vector<T>>(column).push_back(value);
  };
  for (const auto& [machine, verdict] : verdicts) {
    for (const tune::Choice& choice : verdict.choices) {
      add("machine", machine);
      add("setting", space.describe(choice.setting));
      add("cost", choice.cost.value);
      add("low", choice.cost.low);
      add("high", choice.cost.high);
      add("confirmations", choice.confirmations);
      add("default_cost", choice.default_cost.value);
      add("stop_reason", verdict.reason);
    }
  }
  return run;
}

std::vector<LoggedSearch> logged_searches(std::span<const LoggedJob> jobs) {
  std::vector<LoggedSearch> searches;
  for (const LoggedJob& logged : jobs) {
    if (logged.job.workload != kTuneWorkload) continue;
    try {
      const std::string& name = logged.job.parameters.at("search");
      const auto earlier = std::ranges::find(searches, name, &LoggedSearch::name);
      if (earlier == searches.end()) {
        searches.emplace_back().name = name;
      } else {
        std::rotate(earlier, earlier + 1, searches.end());
      }
      add_job(searches.back(), logged);
    } catch (const std::exception&) {
      throw InputError("the log's tuning job of {} is damaged, or from a newer release",
                       logged.job.started);
    }
  }
  for (LoggedSearch& search : searches) {
    gather_values(search.space.parameters);
    gather_values(search.space.features);
  }
  return searches;
}

}  // namespace qapx::io
