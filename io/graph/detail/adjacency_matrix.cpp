// Square tables whose entry in row i and column j is the edge from i to j.
#include <algorithm>
#include <cmath>
#include <set>

#include "qapx/io/graph/detail/columns.hpp"
#include "qapx/io/graph/detail/sample.hpp"
#include "qapx/io/graph/detail/statement.hpp"
#include "qapx/io/qap/detail/chart.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/qap/values.hpp"
#include "qapx/io/text/detail/cell_kind.hpp"

namespace qapx::io::detail {
namespace {

constexpr int kWidestBareList = 3;   // Source, target and weight.
constexpr int kWidestSmallList = 8;  // A wider square is hardly a list by chance.
constexpr int kTooWideForHead = 64;  // The head may not hold all rows of such a matrix.

constexpr std::string_view kListHint = "if it lists edges, use --format snap, or csv with a header";

/// The text as a Table, without carriage returns and '%' comments. Lines keep their numbers.
Table matrix_table(std::string_view text, const GraphSource& source) {
  std::string plain;
  plain.reserve(text.size());
  for (const char* at = text.data(); at < text.data() + text.size(); at = next_line(at)) {
    std::string_view line(at, next_line(at) - 1);
    if (line.ends_with('\r')) line.remove_suffix(1);
    plain.append(line.starts_with('%') ? "" : line) += '\n';
  }
  return {std::move(plain), source.path.string()};
}

double value_or_nan(std::string_view cell) { return to_double(parse_number(cell).value_or(NAN)); }

/// Whether a wide table has only 0 and 1, apart from labels. No edge list looks like that.
bool has_only_bits(SampledRows rows) {
  const auto is_bit = [](std::string_view cell) {
    return value_or_nan(cell) == 0 || value_or_nan(cell) == 1;
  };
  const bool has_corner = rows.front()[0].empty();
  return rows.size() > 2 && std::ranges::all_of(rows.subspan(1), [&](const Row& row) {
           return row.width() > kWidestBareList &&
                  (has_corner || is_bit(row[0]) || !is_numeral(row[0])) &&
                  std::all_of(row.cells.begin() + 1, row.cells.end(), is_bit);
         });
}

/// Whether a wide table has about as many rows as columns, and a diagonal of zeros.
bool has_zero_diagonal(SampledRows rows) {
  const int width = widest(rows);
  if (width <= kWidestBareList || std::abs(width - std::ssize(rows)) > 1) return false;
  for (int k = 0; k < std::min<std::ptrdiff_t>(width, std::ssize(rows)); ++k) {
    if (value_or_nan(rows[k][k]) != 0) return false;
  }
  return true;
}

/// Whether a table that is wider than a weighted list, and about as long, is hardly a list of
/// edges: it is very wide, or some of its first two cells are numbers but no ids.
bool is_nearly_square(SampledRows rows) {
  const int width = widest(rows);
  if (width <= kWidestBareList || std::abs(width - std::ssize(rows)) > 1) return false;
  const auto is_entry = [](const std::string& cell) { return !is_text(cell); };
  const auto has_entries = [&](const Row& row) {
    return row.width() == width && std::all_of(row.cells.begin() + 1, row.cells.end(), is_entry);
  };
  const auto has_no_id = [](const Row& row) {
    const double value = value_or_nan(row[1]);
    return is_missing(row[1]) || value < 0 || value != std::floor(value);
  };
  return std::ranges::all_of(rows.subspan(1), has_entries) &&
         (width > kWidestSmallList || std::ranges::any_of(rows.subspan(1), has_no_id));
}

/// Whether rows of numbers have a label each, below labels and an empty corner, as in a table of
/// people by events.
bool is_cross_table(SampledRows rows) {
  const auto is_labelled = [](const Row& row) {
    return row.width() > kWidestBareList && is_text(row[0]) && !is_stamp(row[0]) &&
           std::none_of(row.cells.begin() + 1, row.cells.end(), is_text);
  };
  return rows.size() > 1 && rows.front()[0].empty() &&
         std::ranges::all_of(rows.subspan(1), is_labelled);
}

/// Whether a table is a matrix, where it has more columns than the sampled head has rows.
bool is_wide_matrix(SampledRows rows) {
  const Row& last = rows.back();
  if (rows.size() == 1) return true;
  const auto is_entry = [](const std::string& cell) { return cell.empty() || is_numeral(cell); };
  if (std::count_if(last.cells.begin() + 1, last.cells.end(), is_entry) + 2 < last.width())
    return false;
  // Edges with many features have two ids before their fractions.
  const auto has_features = [](const Row& row) {
    return is_digits(row[0]) && is_digits(row[1]) && (row[0] != "0" || row[1] != "0") &&
           std::ranges::any_of(row.cells,
                               [](const auto& cell) { return cell.find('.') != cell.npos; });
  };
  return !mostly(rows, has_features);
}

/// Whether the rows have the labels of the columns.
bool repeats_labels(const Table& table, const MatrixLayout& layout) {
  if (!layout.header || layout.rows < 2 || !layout.labels_repeat) return false;
  const std::vector<std::string>& labels = layout.header->cells;
  if (!labels.front().empty() && !is_labelled_matrix(table, layout)) return false;
  // pandas numbers the rows and the columns of a list too.
  if (is_index(std::span(labels).subspan(1)))
    return layout.is_square() && layout.columns > kWidestBareList;
  return std::ranges::count(labels, table.row(layout.first_row + 1)[0]) > 0;
}

/// Whether most rows consist of numbers and one label that the first row has too. A few labels may
/// be misspelt.
bool shares_labels(SampledRows rows) {
  std::set<std::string> labels;
  for (const std::string& cell : rows.front().cells) labels.insert(fold_name(cell));
  return mostly(rows.subspan(1), [&](const Row& row) {
    const auto label = std::ranges::find_if(row.cells, is_text);
    return row.width() > kWidestBareList && std::ranges::count_if(row.cells, is_text) == 1 &&
           labels.contains(fold_name(*label));
  });
}

struct MatrixSigns {
  explicit MatrixSigns(const qap::Values& values) {
    for (int i = 0; i < qap::rows(values); ++i) {
      for (int j = 0; j < qap::rows(values); ++j) {
        const double value = to_double(entry(values, i, j));
        clear_diagonal = clear_diagonal && (i != j || value == 0);
        symmetric = symmetric && value == to_double(entry(values, j, i));
        bits = bits && (value == 0 || value == 1);
        has_ids = has_ids && (j > 1 || (value >= 0 && value == std::floor(value)));
      }
    }
  }

  bool clear_diagonal = true;
  bool symmetric = true;
  bool bits = true;
  bool has_ids = true;  ///< The first two columns could be vertex ids.
};

/// Decides whether a square table of numbers is a matrix or an edge list, and tells the user.
bool is_rather_matrix(const qap::Values& values, const Part& part) {
  const int n = qap::rows(values);
  const MatrixSigns signs(values);
  const bool is_matrix =
      n > kWidestBareList
          ? n > kWidestSmallList || signs.clear_diagonal || signs.symmetric || signs.bits ||
                !signs.has_ids
          : signs.clear_diagonal && (!signs.has_ids || (n > 2 && (signs.symmetric || signs.bits)));
  const std::string message =
      fmt::format("{} is square, and is read as {}", part.source.path.string(),
                  is_matrix ? fmt::format("an adjacency matrix; {}", kListHint)
                            : "edges; if it is an adjacency matrix, use --format matrix");
  const bool is_doubtful = is_matrix ? n <= kWidestSmallList && signs.has_ids
                                     : n > kWidestBareList || signs.clear_diagonal ||
                                           (n > 2 && (signs.symmetric || signs.bits));
  if (is_doubtful) part.warn(message);
  if (!is_doubtful && !is_matrix) part.note(message);
  return is_matrix;
}

}  // namespace

bool is_adjacency_matrix(std::string_view head, const Part& part) {
  Layout layout;
  const Sampled comment = open_table(head, layout);
  const std::vector<Sampled> sample = sample_rows(head, layout);
  const SampledRows rows = sample;
  if (rows.empty() || layout.literals || part.source.ends || names_ends(comment) ||
      statement_of(head, part.source.path).lists_edges())
    return false;
  const auto width = static_cast<std::size_t>(widest(rows));
  const bool has_ends =
      std::ranges::any_of(rows.first(std::min(rows.size(), kMostTitleRows)),
                          [](const Row& row) { return end_columns(row).has_value(); });
  if (rows.size() > width + kMostTitleRows)
    return !has_ends && (has_only_bits(rows) || is_cross_table(rows));
  try {
    const Table table = matrix_table(head, part.source);
    const MatrixLayout shape = matrix_layout(table);
    if (repeats_labels(table, shape)) return true;
    if (has_ends) return false;
    if (shape.header && shares_labels(rows)) return true;
    if (shape.is_square() && shape.columns > 1 && width < kTooWideForHead)
      return is_rather_matrix(read_chart(table, "").values, part);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the chosen reader names the fault.
  }
  return !has_ends &&
         (width >= kTooWideForHead ? is_wide_matrix(rows)
                                   : has_only_bits(rows) || has_zero_diagonal(rows) ||
                                         is_nearly_square(rows) || is_cross_table(rows));
}

void read_adjacency_matrix(std::string_view text, Part& part) {
  const Table table = matrix_table(text, part.source);
  const FromToChart chart = read_chart(table, kListHint);
  const int n = qap::rows(chart.values);
  part.offer_weights(true);
  part.obey(statement_of(text, part.source.path));
  part.note(fmt::format("{}: an adjacency matrix, with edges from its rows to its columns{}",
                        table.name(), chart.labels.empty() ? ", which count from 1" : ""));
  const auto add = [&](Part::Column& column, int k) {
    if (chart.labels.empty()) return part.add(column, static_cast<Id>(k) + 1);
    part.add(column, std::string_view(chart.labels[k]));
  };
  const bool undirected = is_undirected(part.source, part.summary);
  for (int i = 0; i < n; ++i) {
    add(part.edges.vertices, i);
    for (int j = 0; j < n; ++j) {
      const double value = to_double(entry(chart.values, i, j));
      if (value == 0 || (undirected && j < i && value == to_double(entry(chart.values, j, i))))
        continue;
      if (value < 0 && part.summary.weighted) {
        throw InputError("{}:{}: the weight {} is negative; weights must be 0 or more",
                         table.name(), chart.lines[i], value);
      }
      add(part.edges.sources, i);
      add(part.edges.targets, j);
      if (part.summary.weighted) part.edges.weights.push_back(value);
      ++part.summary.entries;
    }
    part.require_room(0);
  }
}

}  // namespace qapx::io::detail
