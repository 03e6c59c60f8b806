#include "qapx/io/qap/words.hpp"

#include <algorithm>

#include "qapx/io/text/numeral.hpp"

namespace qapx::io {

Words::Words(std::string_view text, std::string_view name, std::string_view separators)
    : text_(text), name_(name), word_(text.substr(0, 0)) {
  for (const std::string_view gaps : {std::string_view(" \t\n\v\f"), separators}) {
    for (const unsigned char gap : gaps) is_gap_[gap] = true;
  }
  advance();
}

void Words::advance() {
  const std::size_t previous_end = word_.data() + word_.size() - text_.data();
  std::size_t start = previous_end;
  while (start < text_.size() && (is_gap(text_[start]) || text_[start] == '#')) {
    start = text_[start] == '#' ? text_.find('\n', start) : start + 1;
  }
  if (start >= text_.size()) start = previous_end;  // The end is reported after the last word.
  std::size_t end = start;
  while (end < text_.size() && !is_gap(text_[end]) && text_[end] != '#') ++end;
  word_ = text_.substr(start, end - start);
}

bool Words::starts_line() const {
  const char* at = word_.data();
  while (at > text_.data() && at[-1] != '\n' && is_gap(at[-1])) --at;
  return word_.empty() || at == text_.data() || at[-1] == '\n';
}

Number Words::number() const {
  if (const auto value = parse_number(word_)) return *value;
  throw error(why_not_a_number(word_));
}

std::size_t Words::take_digits(std::span<std::int64_t> values) {
  constexpr std::ptrdiff_t kMostDigits = 18;
  const char* at = word_.data();
  const char* const end = text_.data() + text_.size();
  std::size_t count = 0;
  while (count < values.size() && !word_.empty()) {
    const char* const start = at;
    std::uint64_t value = 0;
    for (; at < end && *at >= '0' && *at <= '9'; ++at) value = 10 * value + (*at - '0');
    if (at == start || at - start > kMostDigits || (at < end && !is_gap(*at))) break;
    values[count++] = static_cast<std::int64_t>(value);
    word_ = {start, at};
    while (at < end && is_gap(*at)) ++at;
  }
  if (count > 0) advance();
  return count;
}

std::size_t Words::remaining() const {
  std::size_t count = 0;
  for (Words rest = *this; !rest.word_.empty(); rest.advance()) ++count;
  return count;
}

std::size_t Words::remaining_on_line() const {
  Words line = *this;
  line.text_ = text_.substr(0, text_.find('\n', word_.data() - text_.data()));
  return line.remaining();
}

InputError Words::error(std::string_view message) const {
  const std::string_view before = text_.substr(0, word_.data() - text_.data());
  const std::size_t line_start = before.rfind('\n') + 1;  // 0 if there is no line break.
  return InputError("{}:{}: column {}: {}", name_, std::ranges::count(before, '\n') + 1,
                    before.size() - line_start + 1, message);
}

}  // namespace qapx::io
