#include "qapx/io/text/cells.hpp"

#include <algorithm>

#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

constexpr auto kNone = std::string_view::npos;
constexpr std::string_view kSeparators = "\t;, ";

bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// Moves the quoted part at the start of `text` into `cell`. Two quotes in it stand for one.
bool take_quoted(std::string_view& text, std::string& cell) {
  while (true) {
    const std::size_t close = text.find('"', 1);
    if (close == kNone) return false;
    cell += text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    if (!text.starts_with('"')) return true;
    cell += '"';
  }
}

/// Removes a row from `text`, whatever its separator, and returns it with quoted parts masked.
std::string take_masked_row(std::string_view& text) {
  std::string row;
  while (!text.empty() && text.front() != '\n') {
    const bool cell_starts = row.empty() || kSeparators.find(row.back()) != kNone;
    row += text.front();
    std::string quoted;
    if (!(cell_starts && text.front() == '"' && take_quoted(text, quoted))) text.remove_prefix(1);
  }
  if (!text.empty()) text.remove_prefix(1);
  return std::string(trim(row));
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
    // The last row has a veto, so that a title full of spaces cannot outvote a short table.
    if (divided > 0 && 2 * divided >= std::ssize(sample) &&
        (separator != kBlanks || is_divided(sample.back()))) {
      return separator;
    }
  }
  return ',';
}

bool is_comment(std::string_view line, char separator) {
  return line.starts_with("# ") || (line.starts_with('#') && line.find(separator) == kNone);
}

bool take_row(std::string_view& text, char separator, std::vector<std::string>& cells) {
  const bool by_blanks = separator == kBlanks;
  const auto is_padding = [&](char c) { return is_blank(c) && (by_blanks || c != separator); };
  const auto ends_cell = [&](char c) {
    return c == '\n' || c == separator || (by_blanks && is_blank(c));
  };
  cells.clear();
  for (bool more = true; more;) {
    while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
    std::string& cell = cells.emplace_back();
    if (text.starts_with('"')) {
      if (!take_quoted(text, cell)) return false;
      cell = std::string(trim(cell));
    }
    const std::size_t length = std::ranges::find_if(text, ends_cell) - text.begin();
    cell += trim(text.substr(0, length));
    more = length < text.size() && text[length] != '\n';
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return true;
}

std::string label_cell(std::string_view label, std::string_view separators) {
  std::string cell = needs_guard(label) ? "'" : "";
  for (const char c : label) cell.append(c == '"' ? 2 : 1, c);
  const auto is_special = [&](char c) {
    return c == '"' || c == '\n' || c == '\r' || std::ranges::count(separators, c) > 0;
  };
  const bool plain = std::ranges::none_of(label, is_special) && !label.starts_with('#');
  return plain ? cell : '"' + cell + '"';
}

std::string_view unguarded(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

}  // namespace qapx::io
