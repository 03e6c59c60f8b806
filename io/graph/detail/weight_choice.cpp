#include "qapx/io/graph/detail/weight_choice.hpp"

#include <algorithm>
#include <map>

#include "qapx/io/graph/detail/columns.hpp"
#include "qapx/io/graph/detail/literals.hpp"
#include "qapx/io/text/detail/cell_kind.hpp"
#include "qapx/io/text/detail/column_uses.hpp"

namespace qapx::io::detail {
namespace {

bool is_taken(int column, const Layout& layout) {
  const auto k = static_cast<std::size_t>(column);
  return k == layout.from || k == layout.to || k == layout.direction;
}

/// Whether the column has seconds or milliseconds since 1970, from 1985 to 2039.
bool has_unix_times(SampledRows rows, int column) {
  return std::ranges::all_of(rows, [&](const Row& row) {
    const double value = to_double(parse_number(row[column]).value_or(0.0));
    return (value > 5e8 && value < 2.2e9) || (value > 5e11 && value < 2.2e12);
  });
}

/// The column that the user names.
int chosen_weight(const Sampled& names, int width, const Layout& layout,
                  const GraphSource& source) {
  const std::string& choice = source.weight.value();
  const char* const place = names.width() > 0 ? names.start : layout.body;
  const bool is_only_value =
      !layout.has_header && width == 3 && !is_digits(choice) && !given_column(names, width, choice);
  const int column = is_only_value
                         ? 3 - static_cast<int>(layout.from + layout.to)
                         : require_column(names, width, choice, source.weight_flag, place);
  if (std::cmp_equal(column, layout.from) || std::cmp_equal(column, layout.to)) {
    throw BadLine(place, "column {} holds vertices; name another for {}", column + 1,
                  source.weight_flag);
  }
  return column;
}

/// Warns of a column that the user may have meant as weights: one of numbers, even with units.
void mention_numbers(const Sampled& names, SampledRows rows, const Layout& layout,
                     const Part& part) {
  for (int k = 0; k < names.width(); ++k) {
    if (is_taken(k, layout) || names[k].empty() || is_numeral(names[k])) continue;
    const auto has_amount = [&](const Row& row) {
      return !row[k].empty() && is_digit(row[k].front()) && !is_stamp(row[k]);
    };
    const bool is_plain = has_numbers_in(rows, k);
    if (!is_plain && !mostly(rows, has_amount)) continue;
    return part.warn(fmt::format("{}: every edge weighs 1; to use the column {}, {}add {} {}",
                                 part.source.path.string(), excerpt(names[k]),
                                 is_plain ? "" : "leave only numbers in it and ",
                                 part.source.weight_flag, k + 1));
  }
}

/// The column of weights, if the table has one.
std::optional<int> natural_weight(const Sampled& names, SampledRows rows, int width,
                                  const Layout& layout, const Part& part) {
  std::vector<std::string> others = names.cells;
  std::vector<int> numeric;
  int third = static_cast<int>(std::max(layout.from, layout.to)) + 1;
  while (is_taken(third = names.filled(third), layout)) ++third;
  for (int k = 0; k < width; ++k) {
    if (is_taken(k, layout)) {
      if (k < names.width()) others[k].clear();
    } else if (names[k].empty() && k != third) {  // Row numbers, or times after the weights.
      if (k > third && has_numbers_in(rows, k) && !has_unix_times(rows, k)) numeric.push_back(k);
    } else if (has_numbers_in(rows, k)) {
      numeric.push_back(k);
    }
  }
  const std::optional<int> only = only_weight(others, std::move(numeric), part.source.weight_flag,
                                              names.width() > 0 ? names.start : layout.body);
  if (only && (*only == third || is_weight_name(names[*only]))) return only;
  // Without a header, text in the place of weights is a fault, which the rows will show.
  const bool is_due = !layout.has_header && third < width && !is_bookkeeping(names[third]) &&
                      std::ranges::any_of(rows, [&](const Row& row) { return row[third] != "{}"; });
  return is_due ? std::optional(third) : std::nullopt;
}

}  // namespace

void find_weight_column(const Sampled& names, SampledRows rows, int width, const Statement& said,
                        Layout& layout, Part& part) {
  const GraphSource& source = part.source;
  if (source.weight && width > 2) {
    layout.weight = chosen_weight(names, width, layout, source);
  } else if (source.needs_weights && !said.unweighted && !said.dynamic) {
    if (!said.weight.empty()) layout.weight = names.column({fold_name(said.weight)});
    if (!layout.weight) layout.weight = natural_weight(names, rows, width, layout, part);
    if (!layout.weight) mention_numbers(names, rows, layout, part);
    if (width == 2) layout.max_width = 2;  // A weight further down must not go unnoticed.
  }
  part.offer_weights(layout.weight.has_value());
  if (!layout.weight) return;

  const auto column = static_cast<int>(*layout.weight);
  DecimalMarks marks;
  for (const Row& row : rows) marks.see(row[column]);
  layout.notation = marks.notation(layout.separator);
  if (!source.weight && !is_weight_name(names[column]) && !rows.empty() &&
      has_unix_times(rows, column)) {
    part.warn(fmt::format(
        "{}: column {} looks like Unix times, but is read as weights; {} {} confirms it",
        source.path.string(), column + 1, source.weight_flag, column + 1));
  }
}

void find_weight_key(SampledRows rows, Layout& layout, Part& part) {
  std::map<std::string, bool> has_number;
  Attributes attributes;
  for (const Sampled& row : rows) {
    parse_attributes(row.dictionary, row.start, attributes);
    for (const auto& [key, value] : attributes) has_number[std::string(key)] |= is_numeral(value);
  }
  std::vector<std::string> names;
  std::vector<int> numeric;
  for (const auto& [key, is_numeric] : has_number) {
    if (is_numeric) numeric.push_back(static_cast<int>(names.size()));
    names.push_back(key);
  }
  // The attribute that the user names may be missing from the sampled edges, and appear later.
  const bool may_come =
      part.source.weight && !Row{0, 0, names}.column({fold_name(*part.source.weight)});
  const std::optional<int> chosen =
      may_come ? std::nullopt : choose_attribute(names, numeric, rows.front().start, part);
  part.offer_weights(true);
  if (part.summary.weighted)
    layout.weight_key = chosen ? names[*chosen] : part.source.weight.value_or("weight");
}

std::optional<int> choose_attribute(const std::vector<std::string>& names,
                                    const std::vector<int>& numeric, const char* place,
                                    const Part& part) {
  const GraphSource& source = part.source;
  const Row row{0, 0, names};
  ColumnUses uses(names);
  std::optional<int> chosen;
  if (source.weight && !names.empty()) {
    chosen = row.column({fold_name(*source.weight)});
    if (!chosen) {
      throw BadLine(place, "no edge has the attribute {} for {}; there are {}",
                    excerpt(*source.weight), source.weight_flag, uses.list(uses.left_out()));
    }
  } else if (source.needs_weights) {
    chosen = row.column({"weight"});  // Attributes have no order.
    if (!chosen) chosen = only_weight(names, numeric, source.weight_flag, place);
  }
  uses.take("weight", chosen);
  const std::vector<int> rest = uses.left_out();
  if (chosen && (!rest.empty() || (!source.weight && !is_weight_name(names[*chosen])))) {
    part.note(fmt::format("{}: {}", source.path.string(), uses.describe()));
  } else if (!rest.empty()) {
    part.note(fmt::format("{}: attributes left out: {}", source.path.string(), uses.list(rest)));
  }
  return chosen;
}

}  // namespace qapx::io::detail
