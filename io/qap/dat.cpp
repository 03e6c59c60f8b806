#include "qapx/io/qap/dat.hpp"

#include <fmt/format.h>

#include "qapx/io/qap/values.hpp"
#include "qapx/io/qap/words.hpp"
#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

int take_size(Words& words) {
  const auto number = parse_number(words.word());
  const auto* size = number ? std::get_if<std::int64_t>(&*number) : nullptr;
  if (size == nullptr || *size < 1 || *size > qap::kMaxSize) {
    throw words.error(fmt::format(
        "an instance file starts with its size, from 1 to the limit of {}, not with {}{}",
        qap::kMaxSize, excerpt(words.word()),
        size == nullptr ? "; give tables as --flow and --distance" : ""));
  }
  const bool annotated = words.remaining_on_line() == 2;
  words.advance();
  if (annotated) {
    (void)words.number();
    words.advance();
  }
  return static_cast<int>(*size);
}

/// For `words` that are more or fewer than the entries of size `n`.
[[noreturn]] void refuse_count(Words words, int n) {
  const std::size_t needed = std::size_t{2} * n * n;
  const std::size_t found = words.remaining();
  for (std::size_t k = 0; k < std::min(found, needed); ++k, words.advance()) {
    (void)words.number();  // A stray word explains a wrong count best.
  }
  const std::string counts =
      fmt::format("size {} takes {} matrix entries, but the file has {}", n, needed, found);
  if (found < needed) throw words.error("the file is truncated: " + counts);
  throw words.error(fmt::format("{} is one too many: {}{}", excerpt(words.word()), counts,
                                found == needed / 2 * 3 ? "; give linear costs as --linear" : ""));
}

/// Nothing if the words run out.
std::optional<qap::Values> take_matrix(Words& words, int n) {
  qap::Values values = zeros(n, n);
  for (int k = 0; k < n * n; ++k, words.advance()) {
    if (auto* const whole = std::get_if<Matrix<std::int64_t>>(&values))
      k += static_cast<int>(words.take_digits(whole->values().subspan(k)));
    if (k == n * n) break;
    if (words.word().empty()) return std::nullopt;
    set_entry(values, k / n, k % n, words.number());
  }
  return values;
}

}  // namespace

qap::Instance parse_dat(std::string_view text, std::string_view name) {
  Words words(text, name);
  if (words.word().empty()) throw InputError("{}: the file is empty", name);
  const int n = take_size(words);
  const Words entries = words;
  // A short file cannot claim a large size: each entry takes two bytes.
  if (text.size() < std::size_t{4} * n * n) refuse_count(entries, n);
  std::optional<qap::Values> flow = take_matrix(words, n);
  std::optional<qap::Values> distance = take_matrix(words, n);
  if (!flow || !distance || !words.word().empty()) refuse_count(entries, n);
  qap::Instance instance;
  instance.flow = std::move(*flow);
  instance.distance = std::move(*distance);
  return instance;
}

std::string format_dat(const qap::Problem& problem) {
  std::string text = fmt::format("{}\n", problem.size());
  for (const auto* matrix : {&problem.flow, &problem.distance}) {
    text += '\n';
    for (int i = 0; i < problem.size(); ++i) {
      for (const qap::Cost value : matrix->row(i)) {
        const fmt::format_int digits(value);
        text.append(digits.data(), digits.size()) += ' ';
      }
      text.back() = '\n';
    }
  }
  return text;
}

}  // namespace qapx::io
