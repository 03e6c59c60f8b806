// Reading what a tuned program prints.
#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "qapx/core/tune/detail/names.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {

/// A number, or else a word or one other character.
struct Token {
  std::string_view text;
  std::optional<double> number;
};

/// Removes the next token from `text`. It is empty at the end.
inline Token take_token(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const std::size_t digit = text.find_first_not_of("-.");
  double value = 0;
  const char* end = text.data();
  if (digit < text.size() && std::isdigit(static_cast<unsigned char>(text[digit])) != 0) {
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
    if (parsed.ec == std::errc{}) end = parsed.ptr;
  }
  const auto numeral = static_cast<std::size_t>(end - text.data());
  const auto word = static_cast<std::size_t>(std::ranges::find_if_not(text, tune::detail::in_name) -
                                             text.begin());
  const Token token{text.substr(0, numeral > 0 ? numeral : std::max<std::size_t>(word, 1)),
                    numeral > 0 ? std::optional(value) : std::nullopt};
  text.remove_prefix(token.text.size());
  return token;
}

/// Calls `visit` with each line that holds `label`, and with the part of it after the label.
template <class Visit>
void for_each_labelled(std::string_view text, std::string_view label, const Visit& visit) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (const std::size_t at = line.find(label); at != std::string_view::npos) {
      visit(line, line.substr(at + label.size()));
    }
  }
}

/// What a comma between digits means.
enum class Comma { unknown, thousands, decimal, separator };

struct PrintedCost {
  double value = 0;
  std::string_view line;
};

/// The first number after `label` in the last line that has one; with no label, the last number.
/// It is in the unit that it was printed with. Nothing if it cannot be read whole.
std::optional<PrintedCost> find_cost(std::string_view output, std::string_view label);

/// The first difference beyond the relative `tolerance`, in words.
inline std::optional<std::string> difference(std::string_view output, std::string_view reference,
                                             double tolerance) {
  while (!output.empty() || !reference.empty()) {
    const Token got = take_token(output);
    const Token wanted = take_token(reference);
    const bool close = tolerance > 0 && got.number && wanted.number &&
                       std::abs(*got.number - *wanted.number) <=
                           tolerance * std::max(std::abs(*got.number), std::abs(*wanted.number));
    if (close || got.text == wanted.text) continue;
    return fmt::format("printed {} where the default setting prints {}", excerpt(got.text),
                       excerpt(wanted.text));
  }
  return std::nullopt;
}

}  // namespace qapx::io
