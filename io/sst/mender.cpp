#include "qapx/io/sst/mender.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <limits>

#include "qapx/core/sst/detail/hold.hpp"
#include "qapx/io/text/numeral.hpp"

namespace qapx::io {
namespace {

constexpr std::size_t kRecentSteps = 15;

/// Removes one of `marks` and a number from the start of `text`, if they are there.
template <class T>
std::optional<T> take_field(std::string_view& text, std::string_view marks) {
  const std::size_t skip = marks.empty() ? 0 : 1;
  if (text.size() <= skip || (skip > 0 && marks.find(text.front()) == marks.npos)) return {};
  T value{};
  const auto [end, error] = std::from_chars(text.data() + skip, text.data() + text.size(), value);
  if (error != std::errc{}) return {};
  text.remove_prefix(end - text.data());
  return value;
}

}  // namespace

std::optional<long double> parse_time(std::string_view text) {
  using namespace std::chrono;
  if (text.size() < 7 || (text[4] != '-' && text[4] != '/')) {
    const auto number = parse_number(text, {Notation::Mark::decimal, Notation::Mark::decimal});
    if (!number) return std::nullopt;
    return std::visit([](auto value) { return static_cast<long double>(value); }, *number);
  }
  const int years = take_field<int>(text, "").value_or(0);
  const unsigned months = take_field<unsigned>(text, "-/").value_or(0);
  const year_month_day date{year(years), month(months),
                            day(take_field<unsigned>(text, "-/").value_or(1))};
  double time = 3600.0 * take_field<unsigned>(text, "T ").value_or(0);
  time += 60.0 * take_field<unsigned>(text, ":").value_or(0);
  time += take_field<double>(text, ":").value_or(0);
  const double east = text.starts_with('-') ? -1 : 1;
  if (const auto zone = take_field<unsigned>(text, "+-")) {
    const unsigned hours_minutes =
        *zone >= 100 ? *zone : 100 * *zone + take_field<unsigned>(text, ":").value_or(0);
    const unsigned offset = 60 * (hours_minutes / 100) + hours_minutes % 100;
    time -= east * 60 * offset;
  }
  if (!date.ok() || (!text.empty() && text != "Z")) return std::nullopt;
  return time + 86400.0 * static_cast<double>(sys_days(date).time_since_epoch().count());
}

void Mender::mend(sst::Record& record) {
  last_values_.resize(record.values.size(), std::numeric_limits<double>::quiet_NaN());
  for (std::size_t k = 0; k < record.values.size(); ++k) {
    const double sample = record.values[k];
    if (!std::isfinite(sample)) {
      ++found_.missing_values;
    } else if (k == 0 && sample > last_values_[k]) {
      ++found_.rises;
    }
    record.values[k] = last_values_[k] = sst::detail::hold(last_values_[k], sample);
  }
  if (record.time.empty()) return;
  const std::optional<long double> time = parse_time(record.time);
  if (last_time_ && !time) ++found_.odd_times;
  if (last_time_ && time) check_step(static_cast<double>(*time - *last_time_));
  if (time) last_time_ = time;
}

void Mender::check_step(double step) {
  if (!(step > 0)) {
    ++(step == 0 ? found_.repeated_times : found_.backward_times);
    return;
  }
  // The step is over 1.5 medians if it is over 1.5 times most of the steps.
  const auto shorter = std::ranges::count_if(steps_, [&](double old) { return 1.5 * old < step; });
  if (2 * shorter > std::ssize(steps_)) ++found_.gaps;
  if (steps_.size() == kRecentSteps) steps_.erase(steps_.begin());
  steps_.push_back(step);
}

}  // namespace qapx::io
