#include "qapx/io/graph/detail/layout.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include <fmt/ranges.h>

#include "qapx/io/graph/detail/columns.hpp"
#include "qapx/io/log/detail/frames.hpp"
#include "qapx/io/text/detail/separator.hpp"
#include "qapx/io/text/table.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::size_t kSampleRows = 1000;
// Few, since in a graph of words the edge "from to" would pass for a header below titles.
constexpr std::size_t kRowsNearTop = 8;

/// A row near the top of the file.
struct Sampled : Row {
  const char* start = nullptr;
  const char* next = nullptr;

  /// The first column from `column` on that is not empty, or else `column`.
  [[nodiscard]] int filled(int column) const {
    for (int k = column; k < width(); ++k) {
      if (!cells[k].empty()) return k;
    }
    return column;
  }
  [[nodiscard]] int margin() const { return filled(0); }
  [[nodiscard]] bool has_numbered_ends() const {
    return is_digits((*this)[margin()]) && is_digits((*this)[margin() + 1]);
  }
};
using Rows = std::span<const Sampled>;

const char* end_of(std::string_view text) { return text.data() + text.size(); }

/// Whether at least half of `rows` pass `test`.
template <class Test>
bool mostly(Rows rows, const Test& test) {
  return !rows.empty() && 2 * std::ranges::count_if(rows, test) >= std::ssize(rows);
}

bool is_word_over_numbers(const Sampled& top, Rows below, int column) {
  return !top[column].empty() && !is_numeral(top[column]) &&
         mostly(below, [&](const Row& row) { return is_numeral(row[column]); });
}

/// Has no cells if a quote stays open.
Sampled split_row(const char* at, const char* end, char separator) {
  RowSplitter splitter(separator);
  Sampled row{{}, at, split_record(splitter, at, end)};
  if (row.next == nullptr) return row;
  for (const std::string_view cell : splitter.cells()) {
    if (separator == kBlanks && row.width() >= 2 && cell.starts_with('#')) break;
    row.cells.emplace_back(cell);
  }
  return row;
}

std::vector<Sampled> sample_rows(const Layout& layout, const char* end) {
  std::vector<Sampled> rows;
  for (const char* at = layout.body; at != nullptr && at < end && rows.size() < kSampleRows;) {
    if (layout.is_skipped(at)) {
      at = next_line(at);
      continue;
    }
    Sampled row = split_row(at, end, layout.separator);
    at = row.next;
    if (row.width() > 0) rows.push_back(std::move(row));
  }
  return rows;
}

/// Finds the separator and passes the comments at the top. Returns the last of them as a row,
/// since it may name the columns.
Sampled open_table(std::string_view head, Layout& layout) {
  layout.body = head.data();
  if (const auto declared = declared_separator(head.substr(0, head.find_first_of("\r\n")))) {
    layout.separator = *declared;
    layout.body = next_line(layout.body);
  } else {
    layout.separator = edge_list_separator(head);
  }
  Sampled names;
  for (; layout.body < end_of(head) && is_remark(layout.body);
       layout.body = next_line(layout.body)) {
    const std::string_view line = line_at(layout.body);
    if (line.empty()) continue;
    const bool is_row = line.starts_with('#') && line.find(' ') == std::string_view::npos;
    if (is_row && !layout.is_skipped(layout.body)) break;
    names = split_row(skip_spaces(line.data() + 1), end_of(head), layout.separator);
  }
  return names;
}

/// Whether the first of `rows`, whose names are unknown, is a header.
bool is_header(Rows rows, ListKind kind, const TextShare& text, char separator, const Part& part) {
  const Sampled& top = rows.front();
  const Rows below = rows.subspan(1);
  const int from = top.margin();
  if (!below.empty() && from > below.front().margin())
    return true;  // Over a column of row numbers.
  if (is_numeral(top[from]) || is_numeral(top[from + 1])) return false;
  if (kind == ListKind::table) return true;

  std::unordered_map<std::string_view, int> uses;
  for (const Row& row : rows) ++uses[row[from]], ++uses[row[from + 1]];
  const auto recurs = [&](const Row& row) {
    return uses[row[from]] > 1 || uses[row[from + 1]] > 1;
  };
  if (recurs(top) || below.empty()) return false;
  if (named_column(top, kWeight) || (named_column(top, kFirst) && named_column(top, kSecond)))
    return true;
  for (int k = from; k < top.width(); ++k) {
    if (is_word_over_numbers(top, below, k)) return true;
  }
  if (separator == kBlanks) return false;
  const bool guess = mostly(below, recurs);
  part.warn(fmt::format("{}:{}: {} is read as {}; if it is not, use --format {}",
                        part.source.path.string(), text.line_of(top.start),
                        excerpt(line_at(top.start)), guess ? "a header" : "an edge",
                        guess ? "labels" : "csv"));
  return guess;
}

/// The header's index in `rows`. Titles may stand above it.
std::optional<std::size_t> find_header(Rows rows, ListKind kind, const TextShare& text,
                                       char separator, const Part& part) {
  if (kind == ListKind::snap || kind == ListKind::labels) return std::nullopt;
  const Rows near = rows.first(std::min(rows.size(), kRowsNearTop));
  for (std::size_t k = 0; k < near.size() && !near[k].has_numbered_ends(); ++k) {
    if (names_ends(near[k])) return k;
  }
  for (std::size_t k = 0; k < near.size(); ++k) {
    if (near[k].width() < near[k].margin() + 2) continue;
    if (is_header(rows.subspan(k), kind, text, separator, part)) return k;
    break;
  }
  return std::nullopt;
}

/// The column that --weight names.
int chosen_weight(const std::string& choice, const Sampled& names, int width,
                  const Layout& layout) {
  std::optional<int> column = names.column({fold_name(choice)});
  if (const auto number = whole_number(choice)) {
    column = *number - 1 < static_cast<Id>(width) ? std::optional<int>(*number - 1) : std::nullopt;
  } else if (!column && !layout.has_header && width == 3) {
    column = 2;
  }
  const char* const place = names.width() > 0 ? names.start : layout.body;
  if (!column && names.width() > 0) {
    throw BadLine(place, "no column is {} for --weight; the columns are {}", excerpt(choice),
                  fmt::join(names.cells, ", "));
  }
  if (!column) {
    throw BadLine(place, "no column is {} for --weight; there are {} columns and no header",
                  excerpt(choice), width);
  }
  if (std::cmp_equal(*column, layout.from) || std::cmp_equal(*column, layout.to)) {
    throw BadLine(place, "column {} holds vertices; name another for --weight", *column + 1);
  }
  return *column;
}

/// The column of weights, if the table has one.
std::optional<int> natural_weight(const Sampled& names, Rows rows, int width,
                                  const Layout& layout) {
  if (const auto named = names.column(kWeight)) return named;
  const int third = names.filled(static_cast<int>(std::max(layout.from, layout.to)) + 1);
  if (third >= width || names.column(kNoWeight) == third) return std::nullopt;
  const auto has_number = [&](const Row& row) { return is_numeral(row[third]); };
  if (layout.has_header && !mostly(rows, has_number)) return std::nullopt;
  if (std::ranges::all_of(rows, [&](const Row& row) { return row[third] == "{}"; })) return {};
  return third;
}

/// Warns of a column of numbers that the user may have meant as weights.
void mention_numbers(const Sampled& names, Rows rows, const Layout& layout, const Part& part) {
  for (int k = 0; k < names.width(); ++k) {
    const bool is_end = std::cmp_equal(k, layout.from) || std::cmp_equal(k, layout.to);
    if (is_end || !is_word_over_numbers(names, rows, k)) continue;
    return part.warn(fmt::format("{}: every edge weighs 1; to use the column {}, add --weight {}",
                                 part.source.path.string(), excerpt(names[k]), k + 1));
  }
}

/// Whether the ids are whole numbers, some of them written as reals, as pandas and NumPy do.
bool has_real_ids(Rows rows, std::initializer_list<std::size_t> columns) {
  bool any = false;
  for (const Row& row : rows) {
    for (const std::size_t column : columns) {
      const std::string_view id = row[static_cast<int>(column)];
      if (is_digits(id)) continue;
      if (!real_id(id)) return false;
      any = true;
    }
  }
  return any;
}

Notation notation_of(Rows rows, int column, char separator) {
  DecimalMarks marks;
  for (const Row& row : rows) marks.see(row[column]);
  return marks.notation(separator);
}

/// Notes SNAP's comment "# Nodes: 7115 Edges: 103689".
void note_promise(const TextShare& text, const char* body, PartSummary& summary) {
  for (const char* at = text.head().data(); at < body; at = next_line(at)) {
    Words words(at);
    if (words.word() != "#" || words.word() != "Nodes:" || !is_digits(words.word())) continue;
    if (words.word() != "Edges:") continue;
    summary.rule = PartSummary::Rule::comment;
    summary.promised = whole_number(words.word()).value_or(0);
    summary.promise_line = text.line_of(at);
  }
}

Layout our_layout(std::string_view head, Part& part) {
  Layout layout{.body = head.data(), .separator = '\t', .max_width = 3, .is_ours = true};
  const Id version = Words(head.data() + kListMark.size()).whole("the version");
  require_known_version(part.source.path, static_cast<std::int64_t>(version), kListVersion);
  bool weighted = false;
  for (const char* at = head.data(); at < end_of(head) && *at == '#'; at = next_line(at)) {
    const std::string_view line = line_at(at);
    if (line == kUndirectedMark) part.summary.undirected = true;
    if (line == kWeightedMark) weighted = true;
    if (!line.starts_with(kDeclaredMark)) continue;
    Words words(at + kDeclaredMark.size());
    part.summary.first_declared = words.whole("the first id");
    part.summary.declared = words.whole("the count");
  }
  part.offer_weights(weighted);
  if (part.summary.weighted) layout.weight = 2;
  return layout;
}

}  // namespace

bool is_our_list(std::string_view head) { return head.starts_with(kListMark); }

Layout edge_layout(const TextShare& text, ListKind kind, Part& part) {
  const std::string_view head = text.head();
  if (is_our_list(head)) return our_layout(head, part);
  Layout layout;
  Sampled names = open_table(head, layout);
  note_promise(text, layout.body, part.summary);
  const std::vector<Sampled> sample = sample_rows(layout, end_of(head));
  if (sample.empty()) return layout;

  Rows rows = sample;
  int width = rows.front().width();
  if (const auto header = find_header(rows, kind, text, layout.separator, part)) {
    names = rows[*header];
    rows = rows.subspan(*header + 1);
    layout.has_header = true;
    layout.body = names.next;
    layout.from = names.margin();
    layout.max_width = width = names.width();
  } else {
    if (names.width() != width || !names_ends(names)) names = {};
    layout.from = rows.front().margin();
    layout.only_numbers = kind != ListKind::labels && mostly(rows, &Sampled::has_numbered_ends);
    const int third = static_cast<int>(layout.from) + 2;
    // A third column is optional. Beyond that, uneven rows suggest an adjacency list.
    if (std::ranges::any_of(rows, [&](const Row& row) { return row.width() > third; })) {
      width = std::max(width, third + 1);
    }
    if (!rows.front()[third].starts_with('{')) layout.max_width = std::max(width, third + 1);
  }
  layout.to = names.filled(static_cast<int>(layout.from) + 1);
  if (const auto ends = end_columns(names)) std::tie(layout.from, layout.to) = *ends;
  layout.from_name = names[static_cast<int>(layout.from)];
  layout.to_name = names[static_cast<int>(layout.to)];
  layout.real_ids = kind != ListKind::labels && has_real_ids(rows, {layout.from, layout.to});

  if (part.source.weight && width > 2) {
    layout.weight = chosen_weight(*part.source.weight, names, width, layout);
  } else if (part.source.needs_weights) {
    layout.weight = natural_weight(names, rows, width, layout);
    if (!layout.weight) mention_numbers(names, rows, layout, part);
    if (width == 2) layout.max_width = 2;  // A weight further down must not go unnoticed.
  }
  part.offer_weights(layout.weight.has_value());
  if (layout.weight) {
    layout.notation = notation_of(rows, static_cast<int>(*layout.weight), layout.separator);
  }
  return layout;
}

Layout vertex_layout(const TextShare& text) {
  Layout layout;
  open_table(text.head(), layout);
  std::vector<Sampled> rows = sample_rows(layout, end_of(text.head()));
  const auto starts_with_id = [](const Sampled& row) {
    return is_digits(row[0]) || *row.start == '"';
  };
  if (layout.separator == kBlanks && !mostly(rows, starts_with_id)) {
    layout.separator = '\t';  // "New York" is one id.
    rows = sample_rows(layout, end_of(text.head()));
  }
  if (rows.empty()) return layout;
  const Sampled& top = rows.front();
  const auto named = named_column(top, kVertex);
  layout.from = named.value_or(top.margin());
  layout.has_header = named || top.column({"name", "label"});
  for (int k = 0; k < top.width(); ++k) {
    layout.has_header = layout.has_header || is_word_over_numbers(top, Rows(rows).subspan(1), k);
  }
  if (layout.has_header) layout.body = top.next;
  layout.real_ids = has_real_ids(Rows(rows).subspan(layout.has_header ? 1 : 0), {layout.from});
  return layout;
}

}  // namespace qapx::io::detail
