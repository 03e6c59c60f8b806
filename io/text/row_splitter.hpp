// The rules of separators, quotes and padding, for every table: whole, live or read in shares.
#pragma once

#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/eight_bytes.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {

/// Splits rows into cells, which are views of the text. Only a cell that differs from its text is
/// copied, such as one with a doubled quote.
class RowSplitter {
 public:
  /// Cells `as_written` include the blank ones at a row's end, and a lone space stays a space.
  explicit RowSplitter(char separator, bool as_written = false)
      : by_runs_(separator == kBlanks || separator == kBlanksOrCommas),
        as_written_(as_written),
        separator_(by_runs_ ? ' ' : separator),
        tab_(by_runs_ ? '\t' : separator),
        comma_(separator == kBlanksOrCommas ? ',' : separator_) {}

  /// Splits the row that starts `text`, and removes it from `text`. Returns false if a quote is
  /// never closed: that of the last cell.
  bool take(std::string_view& text) {
    cells_.clear();
    copies_.clear();
    const char* at = text.data();
    const char* const end = at + text.size();
    for (bool more = true; more;) {
      const char* const begin = at;
      while (at < end && is_padding(*at)) ++at;
      std::string_view& cell = cells_.emplace_back();
      if (at < end && *at == '"') {
        const std::optional<std::string_view> quoted = take_quoted(at, end);
        if (!quoted) return false;
        cell = tight(*quoted);
      }
      const char* const stop = find_any(at, end, '\n', separator_, tab_, comma_);
      if (const std::string_view rest = tight({at, stop}); !rest.empty()) {
        cell = cell.empty() ? rest : copies_.emplace_front(cell).append(rest);
      }
      if (cell.empty() && as_written_ && is_space({begin, stop})) cell = " ";
      more = stop < end && *stop != '\n';
      at = stop < end ? stop + 1 : end;
    }
    while ((by_runs_ || !as_written_) && !cells_.empty() && cells_.back().empty())
      cells_.pop_back();
    text = {at, end};
    return true;
  }

  /// The cells, unquoted and trimmed, without empty ones at the end. They are valid until the next
  /// `take`, and only while the text is.
  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }

 private:
  [[nodiscard]] bool is_padding(char c) const {
    if (c == separator_ || c == tab_ || c == comma_) return by_runs_;
    return c == ' ' || c == '\t' || c == '\r';
  }

  [[nodiscard]] bool is_space(std::string_view written) const {
    return (written == " " && !by_runs_) || trim(written) == R"(" ")";
  }

  static std::string_view tight(std::string_view cell) {
    while (cell.ends_with('\r')) cell.remove_suffix(1);
    const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
    return cell.empty() || (is_visible(cell.front()) && is_visible(cell.back())) ? cell
                                                                                 : trim(cell);
  }

  /// Passes the quotes at `at` and returns what they hold. Two quotes there stand for one, and
  /// "\r\n" for '\n'.
  std::optional<std::string_view> take_quoted(const char*& at, const char* end) {
    std::string* copy = nullptr;
    for (const char* start = ++at; (at = find_any(at, end, '"', '\r')) < end; ++at) {
      const char next = at + 1 < end ? at[1] : '\0';
      if (*at == '"' && next != '"') {
        const std::string_view last(start, at++);
        return copy == nullptr ? last : copy->append(last);
      }
      if (*at == '\r' && next != '\n') continue;
      if (copy == nullptr) copy = &copies_.emplace_front();
      copy->append(start, at);
      start = ++at;
    }
    return std::nullopt;
  }

  bool by_runs_;
  bool as_written_;
  char separator_;
  char tab_;    ///< A tab if tabs also separate cells, and else `separator_`.
  char comma_;  ///< A comma if commas also separate cells, and else `separator_`.
  std::vector<std::string_view> cells_;
  std::forward_list<std::string> copies_;
};

}  // namespace qapx::io
