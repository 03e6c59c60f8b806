#include "qapx/io/graph/detail/literals.hpp"

#include <algorithm>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/separator.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos;

/// The first of `stops` from `at` on that stands in no string and between no brackets.
std::size_t find_outside(std::string_view text, std::size_t at, std::string_view stops) {
  std::size_t depth = 0;
  for (char quote = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0) {
      if (c == '\\') ++at;
      if (c == quote) quote = 0;
    } else if (depth == 0 && std::ranges::count(stops, c) > 0) {
      return at;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if ((c == ')' || c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
  return kAbsent;
}

bool starts_dictionary(std::string_view text) {
  return text.starts_with("{'") || text.starts_with("{}") || text.starts_with("{\"");
}

/// Calls `visit` with each tuple that is a whole word between `gaps`, and returns the place of the
/// dictionary.
template <class Visit>
std::size_t scan_literals(std::string_view line, std::string_view gaps, const Visit& visit) {
  for (std::size_t at = 0; (at = line.find_first_not_of(gaps, at)) != kAbsent;
       at = line.find_first_of(gaps, at)) {
    if (at > 0 && starts_dictionary(line.substr(at))) return at;
    if (line[at] != '(' && line[at] != '"') continue;
    const bool is_tuple = line[at] == '(';
    const std::size_t close = is_tuple ? find_outside(line, at + 1, ")") : line.find('"', at + 1);
    if (close == kAbsent) break;
    const std::string_view word = line.substr(at, close + 1 - at);
    const bool ends = close + 1 == line.size() || gaps.find(line[close + 1]) != kAbsent;
    if (is_tuple && ends && word.find(',') != kAbsent) visit(word);
    at = close;
  }
  return kAbsent;
}

/// "2" for "np.float64(2)" and for "'2'".
std::string_view bare_value(std::string_view text) {
  text = trim(text);
  const bool is_call = text.starts_with("np.") || text.starts_with("Decimal(");
  if (const std::size_t open = text.find('('); is_call && open != kAbsent && text.ends_with(')'))
    text = text.substr(open + 1, text.size() - open - 2);
  const bool is_string = text.size() > 1 && text.front() == text.back() &&
                         (text.front() == '\'' || text.front() == '"');
  return is_string ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

std::optional<char> literal_separator(std::string_view head) {
  constexpr int kSampleLines = 1000;
  constexpr std::string_view kGaps = " \t,;|";
  std::string masked;
  int lines = 0;
  int dictionaries = 0;
  bool has_tuple_id = false;
  for (const char* at = head.data(); at < head.data() + head.size() && lines < kSampleLines;
       at = next_line(at)) {
    if (is_remark(at)) continue;
    ++lines;
    const std::string_view line = line_at(at);
    const std::size_t second = line.find_first_not_of(kGaps, line.find_first_of(kGaps));
    std::size_t copied = 0;
    const std::size_t dictionary = scan_literals(line, kGaps, [&](std::string_view tuple) {
      const auto start = static_cast<std::size_t>(tuple.data() - line.data());
      has_tuple_id = has_tuple_id || start <= second;
      masked.append(line, copied, start - copied) += 'x';
      copied = start + tuple.size();
    });
    masked.append(line, copied, dictionary - copied) += dictionary == kAbsent ? "\n" : "x\n";
    dictionaries += dictionary == kAbsent ? 0 : 1;
  }
  const bool has_dictionaries = dictionaries > 0 && 2 * dictionaries >= lines;
  if (!has_dictionaries && !has_tuple_id) return std::nullopt;
  const char separator = edge_list_separator(masked);
  if (has_dictionaries || separator == kBlanks || separator == ',') return separator;
  return std::nullopt;
}

void parse_attributes(std::string_view dictionary, const char* line, Attributes& attributes) {
  attributes.clear();
  std::size_t at = dictionary.starts_with("{}") ? 1 : 0;
  while (at < dictionary.size() && dictionary[at] != '}') {
    const std::size_t colon = find_outside(dictionary, at + 1, ":");
    const std::size_t end = colon == kAbsent ? kAbsent : find_outside(dictionary, colon + 1, ",}");
    if (end == kAbsent) {
      throw BadLine(line, "{} is not a dictionary such as {{'weight': 2}}; is it cut off?",
                    excerpt(dictionary));
    }
    attributes.emplace_back(bare_value(dictionary.substr(at + 1, colon - at - 1)),
                            bare_value(dictionary.substr(colon + 1, end - colon - 1)));
    at = end;
  }
}

const char* EdgeSplitter::take_literals(const char* at) {
  const char* const next = next_line(at);
  std::string_view line(at, next - 1);
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::string gaps{' ', '\t', separator_};
  const bool splits_tuples = separator_ == kBlanks || separator_ == ',';
  quoted_.clear();
  std::size_t copied = 0;
  const std::size_t dictionary = scan_literals(line, gaps, [&](std::string_view tuple) {
    const auto start = static_cast<std::size_t>(tuple.data() - line.data());
    const std::string_view before = trim(line.substr(copied, start - copied));
    if (!splits_tuples || (separator_ == ',' && !before.empty() && !before.ends_with(','))) return;
    quoted_.append(line, copied, start - copied) += label_cell(tuple, ",");
    copied = start + tuple.size();
  });
  dictionary_ = dictionary == kAbsent ? std::string_view() : line.substr(dictionary);
  line = line.substr(0, dictionary);
  if (copied > 0) line = quoted_.append(line, copied);
  return splitter_.take(line) ? next : nullptr;
}

}  // namespace qapx::io::detail
