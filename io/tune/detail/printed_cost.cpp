#include "qapx/io/tune/detail/printed_cost.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "qapx/core/tune/detail/names.hpp"

namespace qapx::io::detail {
namespace {

bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

Notation notation_for(Comma comma) {
  using Mark = Notation::Mark;
  return comma == Comma::decimal ? Notation{Mark::thousands, Mark::decimal}
                                 : Notation{Mark::decimal, Mark::thousands};
}

/// Whether a group of digits after a space starts with 0, as in "1 024". A separate number would
/// not start so.
bool has_padded_group(std::string_view numeral) { return numeral.find(" 0") != numeral.npos; }

/// The numbers of one line, from the left.
class NumberScanner {
 public:
  NumberScanner(std::string_view line, std::string_view rest, bool labelled, Comma comma)
      : line_(line), rest_(rest), labelled_(labelled), comma_(comma) {}

  std::optional<CostReading> next() {
    while (!rest_.empty()) {
      if (std::optional<CostReading> reading = take_reading()) return reading;
      const std::string_view word = take_other();
      const std::string folded = word.size() == 3 ? fold_name(word) : "";
      if (folded == "nan" || folded == "inf") return CostReading{line_, word};
    }
    return std::nullopt;
  }

 private:
  /// A word, a terminal's colour code, or one other byte.
  std::string_view take_other() {
    std::size_t length = std::ranges::find_if_not(rest_, tune::detail::in_name) - rest_.begin();
    if (rest_.starts_with("\x1B[")) {
      length = std::min(rest_.find_first_not_of("0123456789;", 2), rest_.size() - 1) + 1;
    }
    const std::string_view word = rest_.substr(0, std::max<std::size_t>(length, 1));
    rest_.remove_prefix(word.size());
    return word;
  }

  /// Commas and spaces may as well stand between numbers. They count as part of one only where
  /// the result is a numeral, and spaces need more proof than that.
  DigitMarks marks_here() {
    doubts_spaces_ = false;
    const bool listed = rest_.data() > line_.data() && *(rest_.data() - 1) == ',';
    DigitMarks marks{comma_ != Comma::separator && !listed, rest_.data() >= spaced_until_};
    std::string_view after = rest_;
    std::optional<Quantity> widest = take_quantity(after, marks);
    if (!widest || widest->seconds) return marks;
    const auto has_known_unit = [&] { return widest->unit.known && !widest->unit.name.empty(); };
    const auto has_unit = [&] { return labelled_ && has_known_unit(); };
    const auto spaces = std::ranges::count(widest->numeral, ' ');
    const bool may_group = spaces > 0 && is_numeral(widest->numeral) && comma_ != Comma::separator;
    const bool follows_number =
        rest_.data() - line_.data() > 1 && is_digit_at({rest_.data() - 2, 1}, 0);
    const bool padded = has_padded_group(widest->numeral);
    const bool is_sure =
        (comma_ != Comma::unknown && spaces > 1) || has_unit() || (padded && !follows_number);
    doubts_spaces_ =
        may_group && !is_sure && (padded || (spaces > 1 && (labelled_ || has_known_unit())));
    if (spaces > 0 && !(may_group && is_sure) && !doubts_spaces_) {
      // A long row of numbers is looked through once.
      spaced_until_ = rest_.data() + widest->numeral.size();
      marks.spaces = false;
      widest = take_quantity(after = rest_, marks);
    }
    if (!widest || has_unit()) return marks;
    const bool goes_on =
        after.starts_with(',') && after.size() > 1 && tune::detail::in_name(after[1]);
    const bool fraction = decimal_mark_shown(widest->numeral) == ',';
    if (!widest->value(notation_for(comma_)) || goes_on || (fraction && comma_ == Comma::thousands))
      marks.commas = false;
    return marks;
  }

  std::optional<CostReading> take_reading() {
    if (!is_digit_at(rest_, rest_.substr(0, 5).find_first_not_of("-+.\u2212"))) return std::nullopt;
    const std::string_view start = rest_;
    std::optional<Quantity> quantity = take_quantity(rest_, marks_here());
    if (!quantity) return std::nullopt;
    if (!quantity->seconds && quantity->unit.name.empty()) take_deviation(*quantity);
    // These go on in a way that no number does, as in "0x1F" and "2:03".
    const bool glued = !quantity->seconds && is_digit_at(rest_, 0);
    const bool clock = quantity->unit.name.empty() && rest_.starts_with(':') &&
                       is_digit_at(rest_, 1) && is_digit_at(rest_, 2) && !is_digit_at(rest_, 3) &&
                       rest_[1] <= '5';
    if (clock) rest_.remove_prefix(3);
    if (glued) take_other();

    CostReading reading{line_, start.substr(0, start.size() - rest_.size()), std::move(*quantity)};
    if (!glued && !clock) reading.value = reading.quantity.value(notation_for(comma_));
    if (!reading.value) {
      reading.fault = why_not_a_quantity(reading.text);
    } else if (doubts_spaces_ || may_be_two_fields(reading)) {
      reading.value.reset();
      reading.fault = fmt::format(
          "{} may be one number or several; add the line 'comma = {}' or 'comma = separator'",
          excerpt(reading.text),
          decimal_mark_shown(reading.quantity.numeral) == ',' ? "decimal" : "thousands");
    }
    return reading;
  }

  /// In "1.5 ± 0.1 ms" the unit follows the deviation.
  void take_deviation(Quantity& quantity) {
    for (const std::string_view sign : {"±", "+/-", "+-"}) {
      std::string_view after = rest_.substr(std::min(rest_.find_first_not_of(' '), rest_.size()));
      if (!after.starts_with(sign)) continue;
      after.remove_prefix(std::min(after.find_first_not_of(' ', sign.size()), after.size()));
      const std::optional<Quantity> deviation = take_quantity(after, {true, false});
      if (!deviation || deviation->unit.kind == "%") return;
      quantity.unit = deviation->unit;
      rest_ = after;
      return;
    }
  }

  /// Such as the line "64,12" or "64,128,250", which may be a row of CSV.
  [[nodiscard]] bool may_be_two_fields(const CostReading& reading) const {
    const std::string& numeral = reading.quantity.numeral;
    return comma_ == Comma::unknown && !labelled_ && numeral.find(',') != numeral.npos &&
           reading.quantity.unit.name.empty() && line_.starts_with(numeral);
  }

  std::string_view line_;
  std::string_view rest_;
  bool labelled_;
  Comma comma_;
  const char* spaced_until_ = line_.data();
  bool doubts_spaces_ = false;  ///< The current numeral's spaces may separate several numbers.
};

}  // namespace

std::optional<CostReading> read_cost(std::string_view output, std::string_view label, Comma comma) {
  while (!output.empty()) {
    const std::size_t start = output.rfind('\n') + 1;
    const std::string_view line = output.substr(start);
    output = output.substr(0, start == 0 ? 0 : start - 1);
    const std::size_t at = line.find(label);
    if (at == line.npos) continue;
    std::string_view rest = line.substr(at + label.size());
    // The last number of a huge line is near its end.
    constexpr std::size_t kTail = 1 << 12;
    const std::size_t digit = label.empty() ? rest.find_last_of("0123456789") : rest.npos;
    if (digit != rest.npos && digit > kTail) rest.remove_prefix(digit - kTail);
    NumberScanner numbers(line, rest, !label.empty(), comma);
    std::optional<CostReading> found = numbers.next();
    while (found && label.empty()) {
      std::optional<CostReading> later = numbers.next();
      if (!later) break;
      found = std::move(later);
    }
    if (found) return found;
  }
  return std::nullopt;
}

}  // namespace qapx::io::detail

namespace qapx::io {

std::optional<PrintedCost> find_cost(std::string_view output, std::string_view label) {
  const auto reading = detail::read_cost(output, label, Comma::unknown);
  if (!reading || !reading->value || std::abs(*reading->value) >= 1e100) return std::nullopt;
  return PrintedCost{*reading->value, reading->line};
}

}  // namespace qapx::io
