#include "qapx/io/qap/edge_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "qapx/core/qap/problem.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/qap/values.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/column_uses.hpp"
#include "qapx/io/text/detail/look_alikes.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

const ColumnNames kFrom{"from", "source", "src", "origin"};
const ColumnNames kTo{"to", "target", "dst", "dest", "destination"};
const ColumnNames kFlow{"flow", "weight", "value", "bytes"};
const ColumnNames kLength{"distance", "length"};

struct EdgeColumns {
  std::size_t first_row = 0;
  int width = 0;
  int from = 0;
  int to = 1;
  std::optional<int> flow = 2;
};

bool is_all_words(const Table& table, const Row& row) {
  return std::ranges::none_of(row.cells, [&](const auto& cell) { return table.is_number(cell); });
}

/// The column of amounts, other than the `ends`: the one with a fitting name, or else the one that
/// holds numbers. Throws if several qualify, unless the first is called just "flow" (for lengths,
/// "distance").
std::optional<int> find_amounts(const Table& table, const Row& header, std::array<int, 2> ends,
                                const detail::Amounts& amounts) {
  const Row first = table.row(std::min(header.index + 1, table.size() - 1));
  const auto columns_that = [&](const auto& test) {
    std::vector<int> columns;
    for (int k = 0; k < header.width(); ++k) {
      if (std::ranges::count(ends, k) == 0 && test(k)) columns.push_back(k);
    }
    return columns;
  };
  const auto called = [&](ColumnNames names) {
    return columns_that([&](int k) { return std::ranges::count(names, fold_name(header[k])) > 0; });
  };
  std::vector<int> columns = amounts.are_lengths ? called(kLength) : std::vector<int>();
  if (columns.empty()) columns = called(kFlow);
  if (columns.empty() && header.width() <= 3) return std::nullopt;
  if (columns.empty()) columns = columns_that([&](int k) { return table.is_number(first[k]); });
  const std::string_view name = amounts.are_lengths ? "distance" : "flow";
  if (columns.size() == 1 || (!columns.empty() && fold_name(header[columns.front()]) == name))
    return columns.front();
  if (columns.empty()) throw table.error(header, "no column beside the ends holds numbers");
  throw table.error(header,
                    fmt::format("the columns {} might hold the amounts; choose one with {}",
                                detail::ColumnUses(header.cells).list(columns), amounts.flag));
}

/// Unless every column is used under a known name, says which serves as what.
void tell_of_columns(const Table& table, const Row& header, const EdgeColumns& columns,
                     const Warn& warn, const Warn& note) {
  detail::ColumnUses uses(header.cells);
  uses.take("source", columns.from);
  uses.take("target", columns.to);
  uses.take("amount", columns.flow);
  const bool is_known =
      header.column(kFrom) == columns.from && header.column(kTo) == columns.to &&
      (header.column(kFlow) == columns.flow || header.column(kLength) == columns.flow);
  const std::string message = fmt::format("{}: {}", table.name(), uses.describe());
  if (!uses.left_out().empty()) return warn(message);
  if (!is_known && note) note(message);
}

EdgeColumns find_edge_columns(const Table& table, const detail::Amounts& amounts,
                              const Warn& warn) {
  const Row top = table.row(table.start());
  EdgeColumns columns{top.index, top.width()};
  const auto from = top.column(kFrom);
  const auto to = top.column(kTo);
  const bool is_header = is_all_words(table, top);
  const bool names_ends = is_header && from && to;
  const auto flow =
      names_ends ? find_amounts(table, top, {*from, *to}, amounts) : top.column(kFlow);
  if (names_ends && (flow || top.width() == 2)) {
    columns = {top.index + 1, top.width(), *from, *to, flow};
  } else if (top.width() == 3 && flow.value_or(2) == 2 && !(is_header && (from == 2 || to == 2))) {
    if (is_header && is_word(table, top[2])) ++columns.first_row;
    if (is_header && from == 1 && to == 0) std::swap(columns.from, columns.to);
  } else if (top.width() == 2 && !is_header) {
    columns.flow.reset();
  } else {
    throw table.error(top, "name the columns of this edge list in a header: from, to and flow");
  }
  if (columns.first_row == table.size()) throw table.error(top, "no edges follow the header");
  if (columns.first_row > top.index) tell_of_columns(table, top, columns, warn, amounts.note);
  return columns;
}

/// Reads the edges, and numbers the facilities in order of appearance.
detail::ListedEdges collect_edges(const Table& table, const EdgeColumns& columns, int most) {
  detail::ListedEdges list;
  list.first_row = columns.first_row;
  list.edges.reserve(table.size() - columns.first_row);
  std::unordered_map<std::string, int> numbers;
  for (std::size_t k = columns.first_row; k < table.size(); ++k) {
    const Row row = table.row(k);
    require_width(table, row, 0, columns.width);
    const auto facility = [&](int column) {
      const std::string_view name = table.label(row, column);
      if (name.empty()) throw table.error(row, column, "a facility is missing");
      const auto [found, is_new] = numbers.try_emplace(std::string(name), list.facilities);
      if (is_new) list.names.emplace_back(name);
      if (is_new && ++list.facilities > most) {
        throw table.error(row, fmt::format("more facilities than the limit of {}", most));
      }
      return found->second;
    };
    list.edges.push_back(
        {facility(columns.from), facility(columns.to),
         columns.flow ? table.number(row, *columns.flow) : Number(std::int64_t{1})});
  }
  return list;
}

/// The values of `names`, if all are numbers.
std::optional<std::vector<double>> as_numbers(const std::vector<std::string>& names) {
  std::vector<double> numbers;
  for (const std::string& name : names) {
    const auto number = parse_number(name);
    if (!number) return std::nullopt;
    numbers.push_back(to_double(*number));
  }
  return numbers;
}

/// Renumbers facilities that are positions.
void number_facilities(const Table& table, detail::ListedEdges& list, int locations,
                       const Warn& warn) {
  if (const auto numbers = as_numbers(list.names)) {
    const int base = std::ranges::count(*numbers, 0.0) > 0 ? 0 : 1;
    const auto outlier = std::ranges::find_if(*numbers, [&](double number) {
      return number < base || number >= base + locations || number != std::floor(number);
    });
    if (outlier == numbers->end()) {
      for (auto& edge : list.edges) {
        for (int* end : {&edge.from, &edge.to}) *end = static_cast<int>((*numbers)[*end]) - base;
      }
      list.facilities = static_cast<int>(std::ranges::max(*numbers)) - base + 1;
      list.base = base;
      list.names = std::vector<std::string>();
      return;
    }
    warn(fmt::format(
        "{}: the facilities' numbers are read as labels, because {} is not from {} to {}",
        table.name(), *outlier, base, locations - 1 + base));
  }
  for (std::string& name : list.names) name = std::string(unguarded(name));
}

/// In an edge list, nothing else shows that a misspelt label has become one more facility.
void warn_of_twins(const Table& table, const std::vector<std::string>& labels, const Warn& warn) {
  if (const auto doubt = detail::look_alike_warning(labels, table.name(), "facilities"))
    warn(*doubt);
  std::unordered_map<std::string, std::string_view> spellings;
  for (const std::string& label : labels) {
    const auto [first, is_new] = spellings.try_emplace(fold_name(label), label);
    if (is_new) continue;
    warn(fmt::format("{}: {} and {} are read as two facilities", table.name(),
                     excerpt(first->second), excerpt(label)));
    return;
  }
}

/// Nothing if the sum of two integers overflows.
std::optional<Number> add(const Number& a, const Number& b) {
  const auto* whole_a = std::get_if<std::int64_t>(&a);
  const auto* whole_b = std::get_if<std::int64_t>(&b);
  if (whole_a == nullptr || whole_b == nullptr) return to_double(a) + to_double(b);
  std::int64_t sum = 0;
  if (__builtin_add_overflow(*whole_a, *whole_b, &sum)) return std::nullopt;
  return sum;
}

}  // namespace

bool is_marked_as_edges(const Table& table) {
  const Row top = table.row(table.start());
  const bool is_header = is_all_words(table, top);
  if (is_header && top.column(kFrom) && top.column(kTo)) return true;
  if (is_header && top.width() == 3 && top.column(kFlow) == 2) return true;
  const std::size_t body = top.index + (is_header ? 1 : 0);
  return top.width() <= 3 && is_word_column(table, body, 1) && !top[0].empty();
}

std::vector<std::string> detail::ListedEdges::labels() const {
  std::vector<std::string> labels = names;
  labels.reserve(base == 0 ? facilities : 0);
  for (int i = 0; base == 0 && i < facilities; ++i) labels.push_back(std::to_string(i));
  return labels;
}

qap::SparseMatrix detail::ListedEdges::matrix() const {
  qap::SparseMatrix flows{facilities, facilities};
  flows.entries.reserve(edges.size());
  for (const auto& [from, to, flow] : edges) flows.entries.push_back({from, to, to_double(flow)});
  return flows;
}

detail::ListedEdges detail::list_edges(const Table& table, int locations, int most,
                                       const Warn& warn, const Amounts& amounts) {
  ListedEdges list = collect_edges(table, find_edge_columns(table, amounts, warn), most);
  number_facilities(table, list, locations, warn);
  warn_of_twins(table, list.names, warn);
  return list;
}

bool detail::is_edge_list(const Table& table, std::string_view hint, const Warn& warn) {
  constexpr std::size_t kTooLongForMatrix = 5;  // Three columns, even with a stray row.
  const MatrixLayout layout = matrix_layout(table);
  if (!is_labelled_matrix(table, layout) && is_marked_as_edges(table)) return true;
  const bool narrow = layout.columns == 3 || (layout.columns == 2 && !layout.header);
  if (!narrow || layout.has_row_labels || layout.rows < kTooLongForMatrix) return false;
  warn(
      fmt::format("{} is not square, and is read as edges; to confirm it, {}", table.name(), hint));
  return true;
}

SquareMatrix read_edges(const Table& table, int locations, const Warn& warn, const Warn& note) {
  const detail::ListedEdges list =
      detail::list_edges(table, locations, qap::kMaxSize, warn, {.note = note});
  SquareMatrix flows{zeros(list.facilities, list.facilities), list.labels()};
  bool repeats = false;
  for (std::size_t k = 0; k < list.edges.size(); ++k) {
    const auto& [from, to, flow] = list.edges[k];
    const auto error = [&](const char* message) {
      return table.error(table.row(list.first_row + k), message);
    };
    const Number earlier = entry(flows.values, from, to);
    if (to_double(earlier) != 0 && !std::exchange(repeats, true)) {
      warn(error("this pair came before; repeated pairs add up").what());
    }
    const auto sum = add(earlier, flow);
    if (!sum) throw error("the flows of this pair overflow a 64-bit integer in sum");
    set_entry(flows.values, from, to, *sum);
  }
  return flows;
}

}  // namespace qapx::io
