#include "qapx/io/graph/detail/layout.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "qapx/io/graph/detail/columns.hpp"
#include "qapx/io/graph/detail/sample.hpp"
#include "qapx/io/graph/detail/statement.hpp"
#include "qapx/io/graph/detail/weight_choice.hpp"
#include "qapx/io/log/detail/frames.hpp"
#include "qapx/io/text/detail/column_uses.hpp"

namespace qapx::io::detail {
namespace {

// A header is looked for in only this many rows. In a graph of words, an edge "from to" further
// down would pass for a header below titles.
constexpr std::size_t kRowsNearTop = 8;

using Rows = SampledRows;

bool is_word_over_numbers(const Sampled& top, Rows below, int column) {
  return !top[column].empty() && !is_numeral(top[column]) && has_numbers_in(below, column);
}

/// Whether the first of `rows`, whose names are unknown, is a header.
bool is_header(Rows rows, ListKind kind, const TextShare& text, char separator, const Part& part) {
  const Sampled& top = rows.front();
  const Rows below = rows.subspan(1);
  const int from = top.margin();
  if (!below.empty() && from > below.front().margin())
    return true;  // The header stands above a column of row numbers.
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

/// Throws if the rows of numbers start below a header that is too far down to be looked for.
void refuse_late_header(Rows rows) {
  const auto numbers = std::ranges::find_if(rows, &Sampled::has_numbered_ends);
  if (numbers == rows.end() || std::cmp_less_equal(numbers - rows.begin(), kRowsNearTop)) return;
  if (const Sampled& above = *std::prev(numbers); names_ends(above)) {
    throw BadLine(above.start, "a header stands below more than {} titles; put # before them",
                  kRowsNearTop - 1);
  }
}

/// The header's index in `rows`. Titles may stand above it.
std::optional<std::size_t> find_header(Rows rows, ListKind kind, const TextShare& text,
                                       char separator, const Part& part) {
  if (kind == ListKind::snap || kind == ListKind::labels) return std::nullopt;
  const Rows near = rows.first(std::min(rows.size(), kRowsNearTop));
  const auto has_given_ends = [&](const Row& row) {
    const auto& ends = part.source.ends;
    return ends && !is_digits(ends->first) && given_column(row, row.width(), ends->first) &&
           given_column(row, row.width(), ends->second);
  };
  for (std::size_t k = 0; k < near.size(); ++k) {
    if (near[k].has_numbered_ends() || !near[k].dictionary.empty()) break;
    if (names_ends(near[k]) || has_given_ends(near[k])) return k;
  }
  refuse_late_header(rows);
  for (std::size_t k = 0; k < near.size() && near[k].dictionary.empty(); ++k) {
    if (near[k].width() < near[k].margin() + 2) continue;
    if (is_header(rows.subspan(k), kind, text, separator, part)) return k;
    break;
  }
  return std::nullopt;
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

/// The width of a table without a header. It also limits how many cells later rows may have.
int bare_width(Rows rows, Layout& layout, const Part& part) {
  const int third = static_cast<int>(layout.from) + 2;
  int width = rows.front().width();
  // A third column is optional. Beyond that, uneven rows suggest an adjacency list.
  if (widest(rows) > third) width = std::max(width, third + 1);
  if (!rows.front()[third].starts_with('{')) layout.max_width = std::max(width, third + 1);
  const int least = std::ranges::min_element(rows, {}, &Row::width)->width();
  if (layout.separator == kBlanks && width > third + 1 && least < width) {
    part.warn(fmt::format(
        "{}: the rows have from {} to {} cells, and each is read as one edge; put quotes around an "
        "id with blanks, or use --format adjacency for lists of neighbours",
        part.source.path.string(), least, width));
  }
  return width;
}

/// Sets the columns of the source and the target. Returns whether the user or the header named
/// them.
bool find_ends(const Sampled& names, int width, Layout& layout, const Part& part) {
  const char* const place = names.width() > 0 ? names.start : layout.body;
  const auto& given = part.source.ends;
  const auto known = given ? given_ends(names, width, *given, place) : only_ends(names, place);
  const auto from = static_cast<int>(layout.from);
  const std::pair<int, int> ends = known.value_or(std::pair(from, names.filled(from + 1)));
  if (!known) confirm_ends(names, ends, place);
  std::tie(layout.from, layout.to) = ends;
  layout.from_name = names[ends.first];
  layout.to_name = names[ends.second];
  return known.has_value();
}

/// Gephi's column "Type", unless it holds other types, or a column "directed".
std::optional<int> direction_column(const Row& names, Rows rows) {
  for (int k = 0; k < names.width(); ++k) {
    const std::string name = plain_name(names[k]);
    if (name != "type" && name != "directed") continue;
    std::ptrdiff_t balance = 0;
    bool any = false;
    for (const Row& row : rows) {
      const bool tells = name == "type" ? fold_name(row[k]).ends_with("directed") : true;
      const bool fits = tells && says_undirected(row[k]).has_value();
      if (!row[k].empty()) balance += fits ? 1 : -1;
      any = any || fits;
    }
    if (any && balance >= 0) return k;
  }
  return std::nullopt;
}

/// Names the columns, unless all are used under names that leave no doubt.
void tell_of_columns(std::vector<std::string> names, Rows rows, bool ends_are_known,
                     const Layout& layout, const Part& part) {
  const std::vector<std::pair<const char*, std::optional<std::size_t>>> roles{
      {"source", layout.from},
      {"target", layout.to},
      {"weight", layout.weight},
      {"direction", layout.direction}};
  names.resize(std::max<std::size_t>(names.size(), widest(rows)));
  for (int k = 0; k < std::ssize(names); ++k) {
    const auto is_here = [&](const auto& role) { return role.second == std::size_t(k); };
    const auto is_filled = [&](const Row& row) { return !row[k].empty(); };
    if (names[k].empty() && std::ranges::none_of(roles, is_here) &&
        std::ranges::any_of(rows, is_filled))
      names[k] = fmt::format("column {}", k + 1);
  }
  ColumnUses uses(names);
  for (const auto& [role, column] : roles) uses.take(role, column);
  const bool guessed_weight =
      layout.weight && !part.source.weight && !is_weight_name(names[*layout.weight]);
  if (uses.left_out().empty() && !guessed_weight && (ends_are_known || !layout.has_header)) return;
  part.note(fmt::format("{}: {}", part.source.path.string(), uses.describe()));
}

Layout our_layout(std::string_view head, Part& part) {
  Layout layout{.body = head.data(), .separator = '\t', .max_width = 3, .is_ours = true};
  const Id version = Words(head.data() + kListMark.size()).whole("the version");
  require_known_version(part.source.path, static_cast<std::int64_t>(version), kListVersion);
  bool weighted = false;
  for (const char* at = head.data(); at < head.data() + head.size() && *at == '#';
       at = next_line(at)) {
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

std::optional<bool> says_undirected(std::string_view cell) {
  const std::string word = fold_name(cell);
  if (word == "undirected" || word == "false" || word == "no" || word == "0") return true;
  if (word == "directed" || word == "true" || word == "yes" || word == "1") return false;
  return std::nullopt;
}

bool has_edge_marks(std::string_view head) {
  Layout layout;
  open_table(head, layout);
  const std::vector<Sampled> sample = sample_rows(head, layout);
  const Rows near = Rows(sample).first(std::min(sample.size(), kRowsNearTop));
  const auto header = std::ranges::find_if(near, [](const Row& row) { return names_ends(row); });
  if (header == near.end()) return layout.literals;
  const Rows rows = Rows(sample).subspan(header - near.begin() + 1);
  const std::optional<int> column = direction_column(*header, rows);
  return column && std::ranges::any_of(
                       rows, [&](const Row& row) { return says_undirected(row[*column]) == true; });
}

Layout edge_layout(const TextShare& text, ListKind kind, Part& part) {
  const std::string_view head = text.head();
  if (is_our_list(head)) return our_layout(head, part);
  Layout layout;
  Sampled names = open_table(head, layout);
  const Statement said = statement_of(head, part.source.path);
  const std::vector<Sampled> sample = sample_rows(head, layout);
  if (sample.empty()) return layout;

  Rows rows = sample;
  int width = 0;
  if (const auto header = find_header(rows, kind, text, layout.separator, part)) {
    names = rows[*header];
    rows = rows.subspan(*header + 1);
    layout.has_header = true;
    layout.body = names.next;
    layout.from = names.margin();
    layout.max_width = width = names.width();
  } else {
    if (names.width() != rows.front().width() || !names_ends(names)) names = {};
    layout.from = rows.front().margin();
    width = bare_width(rows, layout, part);
  }
  const bool ends_are_known = find_ends(names, width, layout, part);
  const auto has_arrow = [&](const Row& row) {
    const std::string_view cell = row[static_cast<int>(layout.to)];
    return row.width() > 2 && (cell == "--" || cell.ends_with("->"));
  };
  if (!ends_are_known && mostly(rows, has_arrow))
    throw BadLine(rows.back().start, "an arrow is no vertex; use --ends 1,3 to read around it");
  const auto has_numbered_ends = [&](const Row& row) {
    return is_digits(row[static_cast<int>(layout.from)]) &&
           is_digits(row[static_cast<int>(layout.to)]);
  };
  layout.only_numbers = !layout.has_header && !layout.literals && kind != ListKind::labels &&
                        mostly(rows, has_numbered_ends);
  layout.real_ids = kind != ListKind::labels && has_real_ids(rows, {layout.from, layout.to});
  layout.bipartite = said.bipartite;
  layout.direction = direction_column(names, rows);
  if (said.edges) {
    part.summary.rule = PartSummary::Rule::comment;
    part.summary.promised = *said.edges;
    part.summary.promise_line = said.edges_line;
  }
  if (!layout.direction) part.obey(said);

  if (names.width() == 0 && width > 2 && !said.columns.empty()) {
    names.start = layout.body;
    names.cells.resize(2);
    names.cells.insert(names.cells.end(), said.columns.begin(), said.columns.end());
    names.cells.resize(width);
  }
  const auto is_networkx = [](const Sampled& row) { return !row.dictionary.empty(); };
  if (mostly(rows, is_networkx) &&
      (layout.has_header
           ? widest(rows) == 2
           : width == 2 || (layout.separator == kBlanks && !mostly(rows, has_numbered_ends)))) {
    layout.max_width = 2;
    find_weight_key(rows, layout, part);
    return layout;
  }
  find_weight_column(names, rows, width, said, layout, part);
  tell_of_columns(names.cells, rows, ends_are_known, layout, part);
  return layout;
}

Layout vertex_layout(const TextShare& text, const Part& part) {
  Layout layout;
  open_table(text.head(), layout);
  std::vector<Sampled> rows = sample_rows(text.head(), layout);
  const auto starts_with_id = [](const Sampled& row) {
    return is_digits(row[0]) || *row.start == '"';
  };
  if (layout.separator == kBlanks && !mostly(rows, starts_with_id)) {
    layout.separator = '\t';  // "New York" is one id.
    rows = sample_rows(text.head(), layout);
  }
  if (rows.empty()) return layout;
  const Sampled& top = rows.front();
  const std::optional<std::string>& given = part.source.vertex_id;
  std::vector<int> named = named_columns(top, kVertex);
  layout.has_header =
      !named.empty() || top.column({"name", "label"}) || (given && !is_digits(*given));
  for (int k = 0; k < top.width(); ++k) {
    layout.has_header = layout.has_header || is_word_over_numbers(top, Rows(rows).subspan(1), k);
  }
  if (given) named = {require_column(top, top.width(), *given, "--vertex-id", top.start)};
  if (named.size() > 1) {
    throw BadLine(top.start, "the ids may be any of {}; choose one with --vertex-id",
                  ColumnUses(top.cells).list(named));
  }
  layout.from = named.empty() ? top.margin() : named.front();
  if (layout.has_header) layout.body = top.next;
  layout.real_ids = has_real_ids(Rows(rows).subspan(layout.has_header ? 1 : 0), {layout.from});

  std::vector<std::string> names = top.cells;
  for (int k = 0; k < top.width() && !layout.has_header; ++k) {
    const bool is_left_out = std::cmp_not_equal(k, layout.from) && !top[k].empty();
    names[k] = is_left_out ? fmt::format("column {}", k + 1) : "";
  }
  ColumnUses uses(names);
  uses.take("id", layout.from);
  if (!uses.left_out().empty() || (layout.has_header && named.empty()))
    part.note(fmt::format("{}: {}", part.source.vertices.value_or("").string(), uses.describe()));
  return layout;
}

}  // namespace qapx::io::detail
