// Units of measure, as programs and dashboards write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace qapx::io::detail {

/// The default is that of a plain number.
struct Unit {
  std::string name;   ///< As it was written.
  std::string kind;   ///< Units of one kind convert into each other.
  double size = 1;    ///< In the kind's base unit.
  bool known = true;  ///< If not, it is any other word, and a kind of its own.

  [[nodiscard]] bool is_time() const { return kind == "s"; }
};

/// Knows times; bytes, bits and the usual technical units with their prefixes; percent;
/// multipliers such as "k" and "Mil"; and quotients such as "MiB/s" and "ns/op".
Unit unit_named(std::string_view name);

/// The unit of time that a column's name ends in, as in "time_ms" and "Time (s)".
std::optional<Unit> time_unit_in(std::string_view column);

/// Nothing if the units cannot be compared. A plain 0 is 0 in any unit.
std::optional<double> convert(double value, const Unit& from, const Unit& to);

/// Why `convert` refuses `text`, as the end of a message.
std::string why_not_comparable(std::string_view text, const Unit& from, const Unit& to);

}  // namespace qapx::io::detail
