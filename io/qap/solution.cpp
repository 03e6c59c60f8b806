#include "qapx/io/qap/solution.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/qap/model/detail/inverse.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/qap/detail/json_solution.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/qap/words.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/table.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

constexpr int kUnplaced = -1;

std::optional<char> table_separator(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".csv") return ',';
  if (extension == ".tsv") return '\t';
  return std::nullopt;
}

/// Takes what precedes the locations: "n cost", either one alone, or nothing.
std::optional<Number> take_sln_header(Words& words, int facilities) {
  const auto count = static_cast<std::int64_t>(words.remaining());
  const std::size_t on_line = words.remaining_on_line();
  const Number first = words.number();
  const bool starts_with_size = first == Number(std::int64_t{facilities});
  const bool has_both = (on_line == 2 && count > 2) || (starts_with_size && count > facilities + 1);
  if (has_both && !starts_with_size) {
    throw words.error(fmt::format("the solution has size {}, but the instance has {} facilities",
                                  words.word(), facilities));
  }
  if (has_both) {
    words.advance();
  } else if (count != facilities + 1 || (on_line != 1 && !starts_with_size)) {
    return std::nullopt;
  }
  const Number last = words.number();
  words.advance();
  if (!has_both && starts_with_size) return std::nullopt;
  return last;
}

Solution parse_sln(std::string_view text, const std::string& name, const auto& instance,
                   bool sharing) {
  Words words(text, name, ",;[]");
  Solution solution;
  solution.stated = take_sln_header(words, instance.facilities());
  if (const std::size_t count = words.remaining(); count != std::size_t(instance.facilities())) {
    throw words.error(fmt::format("{} locations are listed, but the instance has {} facilities",
                                  count, instance.facilities()));
  }
  for (Words rest = words; !rest.word().empty(); rest.advance()) {
    if (to_double(rest.number()) == 0) solution.zero_based = true;
  }
  std::vector<bool> taken(instance.locations());
  const int base = solution.zero_based ? 0 : 1;
  for (; !words.word().empty(); words.advance()) {
    const double location = to_double(words.number()) - base;
    if (location < 0 || location >= instance.locations() || location != std::floor(location)) {
      throw words.error(fmt::format("{} is not a location from {} to {}", excerpt(words.word()),
                                    base, instance.locations() - 1 + base));
    }
    if (taken[static_cast<int>(location)] && !sharing) {
      throw words.error(fmt::format("not a permutation: {} is listed twice", words.word()));
    }
    taken[solution.assignment.emplace_back(static_cast<int>(location))] = true;
  }
  return solution;
}

/// The rows from `first` on pair the facility in one column with the location in another.
qap::Assignment parse_pairs(const Table& table, std::size_t first, int facility_column,
                            int location_column, const auto& instance) {
  const Names facilities("facility", instance.facility_labels, instance.facilities());
  const Names locations("location", instance.location_labels, instance.locations());
  qap::Assignment assignment(instance.facilities(), kUnplaced);
  for (std::size_t k = first; k < table.size(); ++k) {
    const Row row = table.row(k);
    const int facility = detail::find_name(table, row, facility_column, facilities);
    if (assignment[facility] != kUnplaced) {
      throw table.error(row,
                        fmt::format("facility {} is listed twice", excerpt(row[facility_column])));
    }
    assignment[facility] = detail::find_name(table, row, location_column, locations);
  }
  for (int facility = 0; facility < instance.facilities(); ++facility) {
    if (assignment[facility] == kUnplaced) {
      throw InputError("{}: facility {} has no row", table.name(),
                       excerpt(instance.facility_name(facility)));
    }
  }
  return assignment;
}

/// Nothing if the file is no table of pairs.
std::optional<qap::Assignment> parse_table(const Table& table, bool named_as_table,
                                           const auto& instance) {
  // The first such row is the header, for a facility may well be called "facility".
  for (std::size_t k = 0; k < table.size(); ++k) {
    const Row row = table.row(k);
    const auto facility = row.column({"facility"});
    const auto location = row.column({"location"});
    if (facility && location) return parse_pairs(table, k + 1, *facility, *location, instance);
  }
  const Row last = table.row(table.size() - 1);
  const bool has_labels = !table.is_number(last[0]) || !table.is_number(last[1]);
  const bool row_for_each = table.size() - table.start() == std::size_t(instance.facilities());
  if (last.width() != 2 || !row_for_each || !(named_as_table || has_labels)) return std::nullopt;
  return parse_pairs(table, table.start(), 0, 1, instance);
}

bool agree(const Number& stated, const Number& objective) {
  constexpr double kTolerance = 1e-9;
  if (std::holds_alternative<std::int64_t>(stated) && stated.index() == objective.index()) {
    return stated == objective;
  }
  return std::abs(to_double(stated) - to_double(objective)) <=
         kTolerance * std::abs(to_double(objective));
}

/// Several of QAPLIB's own solutions are inverse, and only their stated cost shows it.
void evaluate(Solution& solution, int n, const auto& objective_of) {
  solution.objective = objective_of(solution.assignment);
  if (!solution.stated || agree(*solution.stated, solution.objective)) return;
  if (std::ssize(solution.assignment) == n && qap::is_permutation(solution.assignment)) {
    qap::Assignment inverse = qap::detail::inverse(solution.assignment);
    if (const Number objective = objective_of(inverse); agree(*solution.stated, objective)) {
      solution.assignment = std::move(inverse);
      solution.objective = objective;
      solution.inverse = true;
    }
  }
  solution.misstated = !solution.inverse;
}

/// Parses a solution in any format. `objective_of` throws if it is not a valid assignment. A broken
/// pin or ban throws too, unless `lenient` is set.
Solution parse_either(const std::string& text, const std::filesystem::path& path,
                      const auto& instance, const auto& objective_of, bool lenient = false) {
  const std::string name = path.string();
  Solution solution;
  if (trim(text).starts_with('{')) {
    solution = detail::parse_json_solution(
        text, name, {"facility", instance.facility_labels, instance.facilities()},
        {"location", instance.location_labels, instance.locations()}, instance.facilities());
  } else if (auto pairs =
                 parse_table(Table(text, name), table_separator(path).has_value(), instance)) {
    solution.assignment = std::move(*pairs);
  } else {
    solution = parse_sln(text, name, instance, lenient);
  }
  try {
    evaluate(solution, instance.locations(), objective_of);
    if (!lenient) qap::require_feasible(instance, solution.assignment);
  } catch (const InputError& error) {
    throw InputError("{}: {}", name, error.what());
  }
  return solution;
}

std::string format_either(const std::filesystem::path& path, const auto& instance,
                          std::span<const int> assignment, const Number& objective,
                          std::span<const qap::Assignment> others = {}) {
  const auto separator = table_separator(path);
  if (!separator) return format_sln(assignment, objective);
  std::string text = fmt::format("facility{}location", *separator);
  for (std::size_t k = 0; k < others.size(); ++k)
    text += fmt::format("{}alternative_{}", *separator, k + 2);
  for (int facility = 0; facility < instance.facilities(); ++facility) {
    text += fmt::format("\n{}{}{}", label_cell(instance.facility_name(facility)), *separator,
                        label_cell(instance.location_name(assignment[facility])));
    for (const qap::Assignment& other : others)
      text += *separator + label_cell(instance.location_name(other[facility]));
  }
  return text + '\n';
}

}  // namespace

Solution parse_solution(const std::string& text, const std::filesystem::path& path,
                        const qap::Formulation& formulation) {
  return parse_either(text, path, formulation.instance(),
                      [&](const qap::Assignment& a) { return formulation.objective(a); });
}

Solution parse_solution(const std::string& text, const std::filesystem::path& path,
                        const qap::SparseInstance& instance) {
  return parse_either(text, path, instance,
                      [&](const qap::Assignment& a) { return qap::objective(instance, a); });
}

Solution parse_solution(const std::string& text, const std::filesystem::path& path,
                        const qap::ConstrainedInstance& instance) {
  return parse_either(
      text, path, instance.base,
      [&](const qap::Assignment& a) { return qap::objective(instance, a); }, true);
}

std::string format_sln(std::span<const int> assignment, const Number& objective) {
  std::string text = fmt::format("{} {}\n", assignment.size(), to_string(objective));
  for (const int location : assignment) text += fmt::format("{} ", location + 1);
  text.back() = '\n';
  return text;
}

std::string format_solution(const std::filesystem::path& path, const qap::Formulation& formulation,
                            std::span<const int> assignment) {
  return format_either(path, formulation.instance(), assignment, formulation.objective(assignment));
}

std::string format_solution(const std::filesystem::path& path, const qap::SparseInstance& instance,
                            std::span<const int> assignment) {
  return format_either(path, instance, assignment, qap::objective(instance, assignment));
}

std::string format_solution(const std::filesystem::path& path,
                            const qap::ConstrainedInstance& instance,
                            std::span<const int> assignment,
                            std::span<const qap::Assignment> others) {
  return format_either(path, instance.base, assignment, qap::objective(instance, assignment),
                       others);
}

}  // namespace qapx::io
