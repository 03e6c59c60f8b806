// A column of departure times, in the ways that people and spreadsheets write them.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "qapx/io/traffic/detail/formats.hpp"

namespace qapx::io::detail {

class Departures {
 public:
  /// Without a unit, plain numbers are seconds.
  explicit Departures(std::optional<DepartureUnit> unit) : unit_(unit) {}

  /// From a cell that is not empty. Throws if it holds no time.
  traffic::Time read(const Table& table, const Row& row, int column);

  /// Warns if the numbers so far were taken for seconds, and look like clock times.
  void report(std::string_view file, const Caution& warn) const;

 private:
  void note(double value, const Row& row, int column);

  std::optional<DepartureUnit> unit_;
  std::string example_;  ///< The greatest number, as it is written.
  std::size_t line_ = 0;
  double least_ = HUGE_VAL;
  double greatest_ = -1;
  bool has_fraction_ = false;
  bool has_leading_zero_ = false;
  bool all_hhmm_ = true;
  bool all_whole_minutes_ = true;
};

}  // namespace qapx::io::detail
