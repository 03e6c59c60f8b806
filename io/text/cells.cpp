#include "qapx/io/text/cells.hpp"

#include <algorithm>

#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/row_splitter.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

constexpr auto kNone = std::string_view::npos;
constexpr std::string_view kSeparators = "\t;, ";

/// Removes a row from `text`, whatever its separator, and returns it with quoted parts masked.
std::string take_masked_row(std::string_view& text) {
  std::string row;
  while (!text.empty() && text.front() != '\n') {
    const bool cell_starts = row.empty() || kSeparators.find(row.back()) != kNone;
    row += text.front();
    std::size_t last = 0;
    // A doubled quote closes the quotes and opens them again.
    for (std::size_t open = 0; cell_starts && text.substr(open).starts_with('"'); open = last + 1) {
      const std::size_t close = text.find('"', open + 1);
      if (close == kNone) break;
      last = close;
    }
    text.remove_prefix(last + 1);
  }
  if (!text.empty()) text.remove_prefix(1);
  return std::string(trim(row));
}

/// Whether the semicolons are text, such as a list of tags, in a table between commas.
bool semicolons_are_text(const std::vector<std::string>& rows) {
  const auto commas = std::ranges::count(rows.front(), ',');
  RowSplitter splitter(';');
  // Whether a cell between semicolons has all the row's commas, as in "39,1.5,7;8", and is neither
  // a number nor prose.
  const auto is_whole_row = [&](std::string_view cell) {
    return commas > 1 && std::ranges::count(cell, ',') == commas && cell.find(", ") == kNone &&
           !is_numeral(cell);
  };
  const auto agrees = [&](std::string_view row) {
    if (std::ranges::count(row, ',') != commas || !splitter.take(row)) return false;
    const std::vector<std::string_view>& cells = splitter.cells();
    return cells.size() < 2 || std::ranges::none_of(cells, is_numeral) ||
           std::ranges::any_of(cells, is_whole_row);
  };
  return commas > 0 && rows.front().find(';') == kNone && std::ranges::all_of(rows, agrees);
}

bool needs_guard(std::string_view label) {
  const std::size_t first = label.find_first_not_of('\'');
  return first != kNone && std::string_view("=+-@").find(label[first]) != kNone;
}

}  // namespace

std::optional<char> declared_separator(std::string_view line) {
  constexpr std::string_view kDeclaration = "sep=";
  if (line.size() != kDeclaration.size() + 1 || !line.starts_with(kDeclaration))
    return std::nullopt;
  return line.back();
}

char detect_separator(std::string_view text) {
  constexpr std::size_t kSampleRows = 64;
  std::vector<std::string> sample;
  while (!text.empty() && sample.size() < kSampleRows) {
    std::string row = take_masked_row(text);
    if (!row.empty() && !row.starts_with("# ")) sample.push_back(std::move(row));
  }
  for (const char separator : kSeparators) {
    const auto is_divided = [&](const std::string& row) { return row.find(separator) != kNone; };
    const auto divided = std::ranges::count_if(sample, is_divided);
    // Blanks must divide the last row too, so that a title full of spaces cannot outvote a short
    // table.
    if (divided > 0 && 2 * divided >= std::ssize(sample) &&
        (separator != kBlanks || is_divided(sample.back()))) {
      return separator == ';' && semicolons_are_text(sample) ? ',' : separator;
    }
  }
  return ',';
}

bool is_comment(std::string_view line, char separator) {
  return line.starts_with("# ") || (line.starts_with('#') && line.find(separator) == kNone);
}

bool take_row(std::string_view& text, char separator, std::vector<std::string>& cells) {
  RowSplitter splitter(separator);
  const bool closed = splitter.take(text);
  cells.assign(splitter.cells().begin(), splitter.cells().end());
  return closed;
}

std::string label_cell(std::string_view label, std::string_view separators) {
  std::string cell = needs_guard(label) ? "'" : "";
  for (const char c : label) cell.append(c == '"' ? 2 : 1, c);
  const auto is_special = [&](char c) {
    return c == '"' || c == '\n' || c == '\r' || std::ranges::count(separators, c) > 0;
  };
  const bool plain =
      std::ranges::none_of(label, is_special) && !label.starts_with('#') && label != " ";
  return plain ? cell : '"' + cell + '"';
}

std::string_view unguarded(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

}  // namespace qapx::io
