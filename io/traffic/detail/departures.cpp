#include "qapx/io/traffic/detail/departures.hpp"

#include <algorithm>

#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

/// Such as "5:05 PM" or "12:30:00 am".
std::optional<traffic::Time> parse_half_day_clock(std::string_view cell) {
  constexpr traffic::Time kHalfDay = 12 * 3600;
  const std::string folded = fold_name(cell);
  if (!folded.ends_with("am") && !folded.ends_with("pm")) return std::nullopt;
  std::string_view clock = trim(cell.substr(0, cell.size() - 2));
  if (constexpr std::string_view kNarrowSpace = "\u202F"; clock.ends_with(kNarrowSpace))
    clock.remove_suffix(kNarrowSpace.size());
  const auto seconds =
      parse_clock(std::string(clock) + (clock.find(':') == std::string_view::npos ? ":00" : ""));
  if (!seconds || *seconds < 3600 || *seconds >= kHalfDay + 3600) return std::nullopt;
  return *seconds % kHalfDay + (folded.ends_with("pm") ? kHalfDay : 0);
}

}  // namespace

traffic::Time Departures::read(const Table& table, const Row& row, int column) {
  const Spot spot{table.name(), row.line};
  const std::string_view cell = row[column];
  if (!table.is_number(cell)) {
    const auto seconds = parse_half_day_clock(cell);
    return seconds ? *seconds : spot.time("the departure", cell);
  }
  double value = to_double(table.number(row, column));
  if (!unit_) note(value, row, column);
  if (unit_ && unit_->clock_digits) {
    const double digits = value * unit_->seconds / 36;  // As in 1705.
    const double minutes = std::fmod(std::round(digits), 100);
    if (minutes >= 60 || std::abs(digits - std::round(digits)) > 1e-6)
      spot.fail("the departure {} is not hours and two digits of minutes", excerpt(cell));
    value = 3600 * std::floor(std::round(digits) / 100) + 60 * minutes;
  } else if (unit_ && unit_->seconds != 1) {
    value = std::round(value * unit_->seconds);  // A spreadsheet's 17:05 is only near 0.711805556.
  }
  if (value < 0 || value > traffic::kLastTime) {
    spot.fail("the departure: {} is not H:MM:SS or seconds from 0 to {}", excerpt(cell),
              traffic::kLastTime);
  }
  return static_cast<traffic::Time>(std::ceil(value));
}

void Departures::note(double value, const Row& row, int column) {
  const std::string_view cell = row[column];
  if (value > greatest_) {
    greatest_ = value;
    example_ = cell;
    line_ = row.line;
  }
  least_ = std::min(least_, value);
  has_fraction_ = has_fraction_ || value != std::floor(value);
  has_leading_zero_ =
      has_leading_zero_ || (cell.size() >= 4 && cell.starts_with('0') && parse_digits(cell));
  all_hhmm_ = all_hhmm_ && value < 2400 && std::fmod(value, 100) < 60;
  all_whole_minutes_ = all_whole_minutes_ && std::fmod(value, 60) == 0;
}

void Departures::report(std::string_view file, const Caution& warn) const {
  // Few trips start before four in the morning, and a list of seconds mostly starts near 0.
  const bool like_hours = greatest_ <= 24 && (has_fraction_ || (least_ >= 4 && least_ < greatest_));
  const bool like_digits =
      has_leading_zero_ || (all_hhmm_ && !has_fraction_ && !all_whole_minutes_ && least_ >= 400);
  if (example_.empty() || (!like_hours && !like_digits)) return;
  warn(fmt::format(
      "{}:{}: departures such as {} are taken for seconds, but look like clock times; write them "
      "as H:MM, or give --departure-unit hours, h.mm, hhmm, days or seconds",
      file, line_, excerpt(example_)));
}

}  // namespace qapx::io::detail
