#include "qapx/io/tune/detail/replay_table.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "qapx/io/text/detail/column_uses.hpp"
#include "qapx/io/text/detail/measure_column.hpp"
#include "qapx/io/text/detail/named_column.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/tune/space_file.hpp"

namespace qapx::io::detail {
namespace {

/// The parameter that a column holds: numbers if all its cells are, else words.
tune::Parameter read_column(const Table& table, const Row& header, const std::vector<Row>& rows,
                            int column, std::vector<tune::Setting>& settings) {
  constexpr std::size_t kMostWords = 1000;
  const bool numeric =
      std::ranges::all_of(rows, [&](const Row& row) { return table.is_number(row[column]); });
  std::vector<double> numbers;
  std::set<std::string> words;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string_view cell = rows[i][column];
    if (cell.empty()) throw table.error(rows[i], column, "the parameter has no value");
    numbers.push_back(numeric ? to_double(table.number(rows[i], column)) : tune::word_code(cell));
    settings[i].push_back(numbers.back());
    if (!numeric) words.emplace(cell);
    if (words.size() > kMostWords) throw table.error(rows[i], column, "over 1,000 different words");
  }
  const std::string name(header[column]);
  return numeric ? tune::Parameter::of_numbers(name, std::move(numbers))
                 : tune::Parameter::of_words(name, {words.begin(), words.end()});
}

bool lacks_value(std::string_view cell) {
  static const std::set<std::string> missing{"", "na", "n/a", "#n/a", "nan", "null"};
  return missing.contains(fold_name(cell));
}

/// Whether a column's name is that of a result, such as "GFLOP/s" or "compile_time".
bool names_result(std::string_view name) {
  const std::string folded = fold_name(name);
  for (const char* part : {"flop", "throughput", "bandwidth", "energy", "speedup", "score", "/s"}) {
    if (folded.find(part) != folded.npos) return true;
  }
  return folded.ends_with("time") || folded.find("time_") != folded.npos || folded == "seconds";
}

class ReplayReader {
 public:
  ReplayReader(const Table& table, const ReplayColumns& wanted)
      : table_(table), header_(find_header(wanted)), uses_(header_.cells) {
    const std::optional<int> usual = header_.column({"time_ms"});
    metric_ =
        wanted.metric ? named_column(table, header_, "metric", *wanted.metric) : usual.value_or(0);
    uses_.take("cost", metric_);
    if (metric_ == usual) deviation_ = uses_.take("deviation", header_.column({"sd_ms"}));
    if (metric_ != usual && !time_unit_in(header_[metric_])) time_ = uses_.take("time", usual);
    table.for_each_record(header_, [&](const Row& row) { rows_.push_back(row); });
    if (rows_.empty()) throw table.error(header_, "no row follows the header");
    settings_.resize(rows_.size());
    for (const std::string& name : wanted.parameters) {
      add_parameter(named_column(table, header_, "parameters", name));
    }
    if (wanted.parameters.empty()) add_other_columns();
    if (result_.measured.space.parameters.empty())
      throw table.error(header_, "no column holds a parameter");
  }

  ReplayTable read() && {
    std::map<tune::Setting, const Row*> sorted;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const auto [first, is_new] = sorted.try_emplace(std::move(settings_[i]), &rows_[i]);
      if (is_new) continue;
      throw table_.error(rows_[i], fmt::format("the setting repeats line {}", first->second->line));
    }
    const MeasureColumn costs(table_, header_, metric_, time_unit_in(header_[metric_]));
    const std::optional<MeasureColumn> deviations = milliseconds(deviation_);
    const std::optional<MeasureColumn> times = milliseconds(time_);
    result_.unit = costs.unit().name;
    result_.seconds_per_cost = convert(1, costs.unit(), unit_named("s")).value_or(0);
    const double least = costs.unit().is_time() ? 1e-12 : -1e18;
    for (const auto& [setting, row] : sorted) {
      result_.measured.space.rows.push_back(setting);
      tune::MeasuredSpace::Timing& timing = result_.measured.timings.emplace_back();
      timing.mean = amount(*row, costs, metric_, least).value_or(timing.mean);
      if (deviations && deviation_ && timing.mean != tune::kUnlimited)
        timing.deviation = amount(*row, *deviations, *deviation_, 0).value_or(0);
      if (costs.unit().is_time()) continue;
      result_.seconds.push_back(times && time_ ? amount(*row, *times, *time_, 0).value_or(0) / 1e3
                                               : 1);
    }
    if (result_.measured.optimum() == tune::kUnlimited)
      throw InputError("{}: no row has a {}", table_.name(),
                       costs.unit().is_time() ? "time" : "value");
    result_.uses = fmt::format("{}: {}", table_.name(), uses_.describe());
    if (!uses_.left_out().empty() || !doubtful_.empty())
      result_.warnings.push_back(std::exchange(result_.uses, {}));
    if (!doubtful_.empty()) {
      result_.warnings.push_back(fmt::format(
          "{}: {} may be results, not parameters; name the parameters with --parameters",
          table_.name(), uses_.list(doubtful_)));
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] Row find_header(const ReplayColumns& wanted) const {
    if (wanted.metric) return header_with(table_, "metric", *wanted.metric);
    if (std::optional<Row> header = table_.find_header({"time_ms"})) return std::move(*header);
    throw InputError("{}: no column is named 'time_ms'; name the cost with --metric COLUMN",
                     table_.name());
  }

  [[nodiscard]] std::optional<MeasureColumn> milliseconds(std::optional<int> column) const {
    if (!column) return std::nullopt;
    return MeasureColumn(table_, header_, *column, unit_named("ms"));
  }

  [[nodiscard]] std::optional<double> amount(const Row& row, const MeasureColumn& values,
                                             int column, double least) const {
    if (lacks_value(row[column])) return std::nullopt;
    const double value = to_double(values.value(row));
    const double most = least < 0 ? -least : 1e12;
    if (value >= least && value <= most) return value;
    const std::string range = fmt::format("from {:g} to {:g} {}", least, most, values.unit().name);
    throw table_.error(row, column, fmt::format("{} is not {}", value, trim(range)));
  }

  void add_other_columns() {
    for (const int column : uses_.left_out()) {
      // A column without a name is a data frame's index, and is not among these.
      const auto is_empty = [&](const Row& row) { return row[column].empty(); };
      if (column == header_.column({"sd_ms"}) || column == header_.column({"time_ms"}) ||
          std::ranges::all_of(rows_, is_empty)) {
        continue;
      }
      add_parameter(column);
      const tune::Parameter& added = result_.measured.space.parameters.back();
      const bool all_differ =
          added.kind == tune::Parameter::Kind::real && added.size == std::ssize(rows_);
      if (names_result(added.name) || (all_differ && header_.width() > 2 + (deviation_ ? 1 : 0)))
        doubtful_.push_back(column);
    }
  }

  void add_parameter(int column) {
    std::vector<tune::Parameter>& parameters = result_.measured.space.parameters;
    const std::string_view name = header_[column];
    if (std::ranges::count(header_.cells, name) > 1 || name.find('\n') != std::string_view::npos) {
      throw table_.error(header_, column, "the name is repeated or holds a line break; rename it");
    }
    if (column == metric_ || std::ranges::count(parameters, name, &tune::Parameter::name) > 0) {
      throw table_.error(header_, column, fmt::format("--parameters: {} is taken", excerpt(name)));
    }
    if (parameters.size() == kMaxParameters) {
      throw table_.error(header_, fmt::format("more than {} parameters", kMaxParameters));
    }
    try {
      parameters.push_back(read_column(table_, header_, rows_, column, settings_));
    } catch (const InputError& error) {
      throw InputError("{}; if {} is no parameter, name those with --parameters", error.what(),
                       excerpt(name));
    }
    uses_.take("parameter", column);
  }

  const Table& table_;
  Row header_;
  ColumnUses uses_;
  int metric_ = 0;
  std::optional<int> deviation_;
  std::optional<int> time_;  ///< The column of run times, if the metric is not a time.
  std::vector<int> doubtful_;
  std::vector<Row> rows_;
  std::vector<tune::Setting> settings_;
  ReplayTable result_;
};

}  // namespace

tune::Measurement ReplayTable::measure(const tune::Request& request, double setup) const {
  const tune::MeasuredSpace::Timing& timing = measured.timing(request.setting);
  if (seconds.empty() || timing.mean == tune::kUnlimited) {
    tune::Measurement drawn = measured.measure(request, setup);
    drawn.seconds = drawn.cost * seconds_per_cost;
    return drawn;
  }
  return {tune::Status::ok, timing.mean, seconds[&timing - measured.timings.data()], setup};
}

ReplayTable parse_replay_table(std::string text, const std::string& path,
                               const ReplayColumns& columns) {
  const Table table(std::move(text), path);
  return ReplayReader(table, columns).read();
}

}  // namespace qapx::io::detail

namespace qapx::io {

tune::MeasuredSpace parse_measured_space(std::string text, const std::string& path) {
  return detail::parse_replay_table(std::move(text), path, {}).measured;
}

}  // namespace qapx::io
