#include "qapx/io/stats/detail/run_columns.hpp"

#include <algorithm>
#include <set>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/cell_kind.hpp"
#include "qapx/io/text/detail/column_uses.hpp"
#include "qapx/io/text/detail/named_column.hpp"
#include "qapx/io/text/detail/quantity.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

// Each word stands between spaces. The first two lists serve as names of columns and as cells.
constexpr std::string_view kSuccessWords =
    " success successful succeeded solved found reached reached_target target_reached hit "
    "hit_target target_hit found_target target_found finished complete completed converged done "
    "ok pass passed event observed uncensored ";
constexpr std::string_view kFailureWords =
    " timeout timeouts time_out timed_out timedout censored fail failed failure unsolved aborted "
    "killed crash crashed not_found not_solved unfinished dnf ";
constexpr std::string_view kSuccessStates =
    " target optimal optimum opt sat unsat satisfiable unsatisfiable ";
constexpr std::string_view kFailureStates =
    " time_limit timelimit limit iteration_limit cutoff tle to memout oom out_of_memory error "
    "abort cancelled canceled interrupted signal unknown ";
constexpr std::string_view kStatusNames =
    " status run_status runstatus state result outcome stop_reason termination ";
constexpr std::string_view kRunTimeNames =
    " time runtime run_time wall walltime wall_time wall_clock wallclock elapsed elapsed_time "
    "duration real cpu cputime cpu_time solve_time total_time execution_time exec_time t ";

/// The part of an option's value before "=", and that after it.
std::pair<std::string, std::optional<std::string>> split_at_equals(const std::string& text) {
  const std::size_t at = text.find('=');
  if (at == text.npos) return {text, std::nullopt};
  return {text.substr(0, at), text.substr(at + 1)};
}

/// Such as "Wall time (s)", "runtime_ms" or "secs".
bool names_run_time(std::string_view name) {
  const std::optional<Unit> unit = time_unit_in(name);
  if (unit) name = name.substr(0, name.rfind(unit->name));
  name = name.substr(0, name.find_last_not_of("_ -([/.") + 1);
  return name.empty() ? unit && unit->name.size() > 1 : is_in_list(kRunTimeNames, name);
}

/// The unit of time in the column's name or, if all its cells carry their own unit, seconds.
std::optional<Unit> shown_time_unit(const Table& table, const Row& header, int column) {
  if (auto unit = time_unit_in(header[column])) return unit;
  for (std::size_t k = header.index + 1; k < table.size(); ++k) {
    const std::optional<Quantity> cell = parse_quantity(table.row(k)[column]);
    if (cell && cell->unit.name.empty() && cell->value({}) != 0.0) return std::nullopt;
  }
  return unit_named("s");
}

TimeColumn timed_by(const Table& table, const Row& header, int column) {
  if (const auto unit = shown_time_unit(table, header, column)) return {header, column, *unit};
  throw table.error(header, fmt::format("no column is named 'seconds', and {0} shows no unit; give "
                                        "--time {0}=s, or =ms or another unit",
                                        excerpt(header[column])));
}

enum class Telling { nothing, success, failure, status };

Telling telling_of(std::string_view name) {
  std::string folded = fold_name(name);
  if (folded.ends_with('?')) folded.pop_back();
  for (const std::string_view prefix : {"is_", "was_", "has_"}) {
    if (folded.starts_with(prefix)) folded.erase(0, prefix.size());
  }
  if (is_in_list(kSuccessWords, folded) || folded == "optimal") return Telling::success;
  if (is_in_list(kFailureWords, folded)) return Telling::failure;
  return is_in_list(kStatusNames, folded) ? Telling::status : Telling::nothing;
}

/// Whether a cell says that its run succeeded, if that can be told.
std::optional<bool> success_in(const Table& table, std::string_view cell, Telling telling) {
  if (const std::optional<Number> number = table.value(cell)) {
    const double value = to_double(*number);
    // A status of 0 is a success as an exit code, and a failure in survival analysis.
    if (telling == Telling::status || (value != 0 && value != 1)) return std::nullopt;
    return (value == 1) != (telling == Telling::failure);
  }
  if (is_in_list(" true t yes y wahr vrai ", cell)) return telling != Telling::failure;
  if (is_in_list(" false f no n falsch faux ", cell)) return telling == Telling::failure;
  if (is_in_list(kSuccessWords, cell) || is_in_list(kSuccessStates, cell)) return true;
  if (is_in_list(kFailureWords, cell) || is_in_list(kFailureStates, cell)) return false;
  return std::nullopt;
}

/// Whether the cells bear the name out: `timeout` may hold a limit, and `result` a cost.
bool holds_outcomes(const Table& table, const Row& header, int column, Telling telling) {
  bool told = false;
  std::set<double> numbers;
  for (std::size_t k = header.index + 1; k < table.size() && numbers.size() < 5; ++k) {
    const Row row = table.row(k);
    if (const auto number = table.value(row[column])) numbers.insert(to_double(*number));
    told = told || success_in(table, row[column], telling).has_value();
  }
  const bool binary = std::ranges::all_of(numbers, [](double x) { return x == 0 || x == 1; });
  if (telling != Telling::status) return told && binary;
  // Codes that differ from run to run must not be passed over.
  const bool coded = fold_name(header[column]).ends_with("status") || binary;
  return told || (numbers.size() > 1 && coded);
}

SuccessColumn read_success(const Table& table, const Row& header, int column, Telling telling) {
  SuccessColumn found{column, telling == Telling::failure, {}};
  table.for_each_record(header, [&](const Row& row) {
    const std::optional<bool> success = success_in(table, row[column], telling);
    if (!success) {
      throw table.error(row, column,
                        fmt::format("{} does not tell whether the run succeeded; list the values "
                                    "that mean success with --success {}=VALUE,VALUE, or give "
                                    "--success none",
                                    excerpt(row[column]), excerpt(header[column])));
    }
    found.succeeded.push_back(*success);
  });
  return found;
}

SuccessColumn match_success(const Table& table, const Row& header, int column,
                            std::string_view list) {
  std::vector<std::string> values;
  take_row(list, ',', values);
  SuccessColumn found{column, false, {}};
  table.for_each_record(header, [&](const Row& row) {
    const std::optional<Number> number = table.value(row[column]);
    found.succeeded.push_back(std::ranges::any_of(values, [&](const std::string& value) {
      const std::optional<Number> other = parse_number(value);
      return number && other ? to_double(*number) == to_double(*other)
                             : fold_name(value) == fold_name(row[column]);
    }));
  });
  return found;
}

}  // namespace

TimeColumn find_run_time(const Table& table, const std::optional<std::string>& wanted) {
  if (wanted) {
    const auto [name, unit] = split_at_equals(*wanted);
    const Row header = header_with(table, "time", name);
    const int column = named_column(table, header, "time", name);
    if (!unit) return timed_by(table, header, column);
    if (unit_named(*unit).is_time()) return {header, column, unit_named(*unit)};
    throw InputError("--time {}: give a unit of time, such as s or ms", excerpt(*wanted));
  }
  if (const std::optional<Row> header = table.find_header({"seconds"})) {
    return {*header, header->column({"seconds"}).value_or(0), unit_named("s")};
  }
  for (std::size_t k = 0; k < std::min(table.size(), kMostTitleRows); ++k) {
    const Row header = table.row(k);
    std::vector<int> columns;
    for (int column = 0; column < header.width(); ++column) {
      if (names_run_time(header[column])) columns.push_back(column);
    }
    if (columns.size() == 1) return timed_by(table, header, columns.front());
    if (columns.empty()) continue;
    throw table.error(header, fmt::format("no column is named 'seconds', and any of {} may be the "
                                          "time; choose with --time COLUMN",
                                          ColumnUses(header.cells).list(columns)));
  }
  throw InputError(
      "{}: no column is named 'seconds'; give a run log, or a table with that header, or name the "
      "column with --time COLUMN",
      table.name());
}

std::optional<SuccessColumn> find_success(const Table& table, const Row& header,
                                          const std::optional<std::string>& wanted) {
  if (wanted == "none") return std::nullopt;
  if (wanted) {
    const auto [name, values] = split_at_equals(*wanted);
    const int column = named_column(table, header, "success", name);
    if (values) return match_success(table, header, column, *values);
    return read_success(table, header, column, std::max(telling_of(name), Telling::success));
  }
  const bool has_own = header.column({"reached_target"}).has_value();
  std::optional<SuccessColumn> found;
  for (int column = 0; column < header.width(); ++column) {
    const Telling telling = telling_of(header[column]);
    if (has_own ? fold_name(header[column]) != "reached_target"
                : telling == Telling::nothing || !holds_outcomes(table, header, column, telling)) {
      continue;
    }
    SuccessColumn other = read_success(table, header, column, telling);
    if (!found) {
      found = std::move(other);
    } else if (other.succeeded != found->succeeded) {
      throw table.error(header,
                        fmt::format("{} and {} disagree on which runs succeeded; choose "
                                    "with --success COLUMN",
                                    excerpt(header[found->column]), excerpt(header[column])));
    }
  }
  return found;
}

}  // namespace qapx::io::detail
