#include "qapx/io/qap/dat.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include <fmt/format.h>

#include "qapx/core/qap/model/detail/compressed.hpp"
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
  words.advance();
  return static_cast<int>(*size);
}

/// Passes `count` numbers, and returns them as they are written.
std::vector<std::string_view> skip_numbers(Words& words, std::size_t count) {
  std::vector<std::string_view> skipped;
  for (; count > 0; --count, words.advance()) {
    (void)words.number();
    skipped.push_back(words.word());
  }
  return skipped;
}

/// Skips what follows the size on the first line: an optimum, or a bound and a best-known cost.
/// Those numbers are matrix entries instead if there are more than two, or if the next lines have
/// three words too and the matrices would otherwise be two entries short.
void skip_annotations(Words& words, int n) {
  const std::size_t count = words.starts_line() ? 0 : words.remaining_on_line();
  if (count > 2) return;
  Words rest = words;
  skip_numbers(rest, count);
  const bool wraps = count == 2 && (n == 1 || rest.remaining_on_line() == 3) &&
                     words.remaining() == std::size_t{2} * n * n;
  if (!wraps) words = rest;
}

/// Throws the error for too many or too few `words` for an instance of size `n`.
[[noreturn]] void refuse_count(Words words, int n) {
  const std::size_t needed = std::size_t{2} * n * n;
  const std::size_t found = words.remaining();
  for (std::size_t k = 0; k < std::min(found, needed); ++k, words.advance()) {
    (void)words.number();  // A stray word explains a wrong count best.
  }
  const std::string counts =
      fmt::format("size {} takes {} matrix entries, but the file has {}", n, needed, found);
  if (found < needed) throw words.error("the file is truncated: " + counts);
  throw words.error(fmt::format("{} is one too many: {}, and its lines do not show which are extra",
                                excerpt(words.word()), counts));
}

/// Whether each of `rows` rows of `n` entries starts a line, as does whatever follows them.
bool rows_start_lines(Words words, int n, int rows) {
  for (int row = 0; row < rows; ++row) {
    if (!words.starts_line()) return false;
    for (int k = 0; k < n; ++k) words.advance();
  }
  return words.starts_line();
}

struct Arrangement {
  int matrices = 2;
  std::size_t before = 0;  ///< The extra numbers before the matrices.
  std::size_t after = 0;
};

/// Where the matrices are among `words`. A stray number within one would shift its entries, so
/// further numbers are accepted only where the lines leave no doubt.
Arrangement find_arrangement(const Words& words, int n) {
  const std::size_t most_extra = n + 3;  // Such as an optimum and its permutation.
  const std::size_t found = words.remaining();
  const std::size_t square = std::size_t{1} * n * n;
  const int matrices = found >= 3 * square ? 3 : 2;
  if (found < 2 * square || found - matrices * square > most_extra) refuse_count(words, n);
  const std::size_t extra = found - matrices * square;
  if (extra == 0) return {matrices};
  std::vector<Arrangement> fitting;
  Words start = words;
  for (std::size_t before = 0; before <= extra; ++before, start.advance()) {
    if (rows_start_lines(start, n, matrices * n))
      fitting.push_back({matrices, before, extra - before});
  }
  if (fitting.size() != 1) refuse_count(words, n);
  return fitting.front();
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

/// The fast path for the usual file. It gives nothing unless `words` are exactly two matrices.
std::optional<qap::Instance> take_two_matrices(Words words, int n) {
  std::optional<qap::Values> flow = take_matrix(words, n);
  std::optional<qap::Values> distance = take_matrix(words, n);
  if (!flow || !distance || !words.word().empty()) return std::nullopt;
  qap::Instance instance;
  instance.flow = std::move(*flow);
  instance.distance = std::move(*distance);
  return instance;
}

}  // namespace

qap::Instance parse_dat(std::string_view text, std::string_view name,
                        const std::function<void(std::string_view)>& note) {
  Words words(text, name);
  if (words.word().empty()) throw InputError("{}: the file is empty", name);
  const int n = take_size(words);
  skip_annotations(words, n);
  // A short file cannot claim a large size: each entry takes two bytes.
  if (text.size() < std::size_t{4} * n * n) refuse_count(words, n);
  if (std::optional<qap::Instance> usual = take_two_matrices(words, n)) return std::move(*usual);

  const Arrangement arrangement = find_arrangement(words, n);
  std::vector<std::string_view> ignored = skip_numbers(words, arrangement.before);
  qap::Instance instance;
  instance.flow = take_matrix(words, n).value();
  instance.distance = take_matrix(words, n).value();
  if (arrangement.matrices == 3) {
    qap::Values linear = take_matrix(words, n).value();
    if (!qap::detail::nonzeros(linear).entries.empty()) instance.linear = std::move(linear);
    note(
        fmt::format("{}: the third matrix is read as the cost of each facility (row) at each "
                    "location (column)",
                    name));
  }
  std::ranges::copy(skip_numbers(words, arrangement.after), std::back_inserter(ignored));
  if (!ignored.empty()) {
    note(fmt::format("{}: ignored beside the matrices: {}", name,
                     excerpt(fmt::to_string(fmt::join(ignored, " ")))));
  }
  return instance;
}

qap::Instance parse_dat(std::string_view text, std::string_view name) {
  return parse_dat(text, name, [](std::string_view) {});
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
