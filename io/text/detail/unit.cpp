#include "qapx/io/text/detail/unit.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

/// A unit and its spellings, each of which has a space on both sides in `names`.
struct Spelling {
  std::string_view names;
  double size;
  std::string_view kind = {};
};

// In nanoseconds, so that the usual ratios are exact.
constexpr Spelling kTimeUnits[] = {{" ps picosecond ", 1e-3},
                                   {" ns nsec nanosecond nano ", 1},
                                   {" us µs μs usec µsec μsec microsecond micro ", 1e3},
                                   {" ms msec millisecond milli ", 1e6},
                                   {" s sec second ", 1e9},
                                   {" min minute ", 60e9},
                                   {" h hr hour ", 3600e9},
                                   {" d day ", 86400e9},
                                   {" week ", 604800e9}};

constexpr Spelling kMultipliers[] = {{" k K thousand ", 1e3},
                                     {" M Mil million ", 1e6},
                                     {" G Bil billion ", 1e9},
                                     {" T Tri trillion ", 1e12}};

/// These take the prefixes from kilo up in either letter case, and the binary ones.
constexpr Spelling kCountedUnits[] = {
    {" B byte Byte ", 8, "bit"},     {" b bit Bit ", 1, "bit"},
    {" Bps ", 8e-9, "bit/s"},        {" bps ", 1e-9, "bit/s"},
    {" FLOP Flop flop ", 1, "flop"}, {" FLOPS FLOPs Flops flops ", 1e-9, "flop/s"},
    {" op OP Op OPS ", 1, "op"},     {" IOPS iops ", 1, "iops"},
    {" TEPS teps ", 1, "teps"},      {" req ", 1, "req"}};

/// These take the SI prefixes.
constexpr Spelling kPhysicalUnits[] = {{" Hz ", 1, "Hz"}, {" W ", 1, "W"},   {" Wh ", 3600, "J"},
                                       {" J ", 1, "J"},   {" V ", 1, "V"},   {" A ", 1, "A"},
                                       {" VA ", 1, "VA"}, {" Pa ", 1, "Pa"}, {" bar ", 1e5, "Pa"}};

constexpr Spelling kPrefixes[] = {{" n ", 1e-9},  {" u µ μ ", 1e-6}, {" m ", 1e-3}, {" h ", 1e2},
                                  {" k K ", 1e3}, {" M ", 1e6},      {" G ", 1e9},  {" T ", 1e12}};

constexpr Spelling kFixedUnits[] = {
    {" % percent ", 1, "%"}, {" °C ℃ ºC degC ", 1, "°C"}, {" °F ℉ ºF degF ", 1, "°F"}};

const Spelling* find_spelling(std::span<const Spelling> table, std::string_view name) {
  if (name.empty() || name.find(' ') != name.npos) return nullptr;
  const std::string word = fmt::format(" {} ", name);
  const auto found = std::ranges::find_if(
      table, [&](const Spelling& one) { return one.names.find(word) != one.names.npos; });
  return found == table.end() ? nullptr : &*found;
}

std::string_view singular(std::string_view name) {
  const bool is_symbol = name.size() <= 2 || name == "µs" || name == "μs";
  return !is_symbol && name.ends_with('s') ? name.substr(0, name.size() - 1) : name;
}

std::optional<Unit> counted_unit(std::string_view name) {
  const std::size_t power = std::string_view("kmgtp").find(fold_name(name.substr(0, 1)));
  const bool binary = name.substr(1).starts_with('i');
  const auto base = [](std::string_view rest) {
    const Spelling* const exact = find_spelling(kCountedUnits, rest);
    return exact != nullptr ? exact : find_spelling(kCountedUnits, singular(rest));
  };
  const Spelling* const plain = base(name);
  if (plain != nullptr) return Unit{{}, std::string(plain->kind), plain->size};
  const Spelling* const found = power > 4 ? nullptr : base(name.substr(binary ? 2 : 1));
  if (found == nullptr) return std::nullopt;
  return Unit{
      {}, std::string(found->kind), found->size * std::pow(binary ? 1024 : 1000, power + 1)};
}

std::optional<Unit> physical_unit(std::string_view name) {
  for (std::size_t length = 0; length < std::min<std::size_t>(3, name.size()); ++length) {
    const Spelling* const base = find_spelling(kPhysicalUnits, name.substr(length));
    const Spelling* const prefix = find_spelling(kPrefixes, name.substr(0, length));
    if (base == nullptr || (length > 0 && prefix == nullptr)) continue;
    return Unit{{}, std::string(base->kind), base->size * (length > 0 ? prefix->size : 1)};
  }
  return std::nullopt;
}

/// A unit that is no quotient, without its name.
Unit simple_unit(std::string_view name) {
  if (name.empty()) return {};
  const std::string folded = name.size() > 1 ? fold_name(name) : std::string(name);
  if (const Spelling* time = find_spelling(kTimeUnits, singular(folded)))
    return {{}, "s", time->size};
  if (const Spelling* many = find_spelling(kMultipliers, name)) return {{}, {}, many->size};
  if (const Spelling* fixed = find_spelling(kFixedUnits, name))
    return {{}, std::string(fixed->kind)};
  if (auto counted = counted_unit(name)) return std::move(*counted);
  if (auto physical = physical_unit(name)) return std::move(*physical);
  return {{}, std::string(singular(name)), 1, false};
}

}  // namespace

Unit unit_named(std::string_view name) {
  std::string_view rest = name;
  const Spelling* const many = rest.find(' ') == rest.npos
                                   ? nullptr
                                   : find_spelling(kMultipliers, rest.substr(0, rest.find(' ')));
  if (many != nullptr) rest.remove_prefix(rest.find(' ') + 1);
  const std::size_t slash = rest.find('/');
  Unit unit = simple_unit(rest.substr(0, slash));
  if (slash != rest.npos) {
    const Unit per = simple_unit(rest.substr(slash + 1));
    // "GFLOPS/s" is a common slip for "GFLOP/s".
    if (!unit.kind.ends_with("/s") || !per.is_time()) {
      unit = {{}, unit.kind + '/' + per.kind, unit.size / per.size, unit.known || per.known};
    }
  }
  unit.name = name;
  if (many != nullptr) unit.size *= many->size;
  return unit;
}

std::optional<Unit> time_unit_in(std::string_view column) {
  while (column.ends_with(')') || column.ends_with(']')) column.remove_suffix(1);
  const std::size_t start = column.find_last_of("_ -([/.") + 1;
  const Unit unit = unit_named(column.substr(start));
  // After a slash the unit is a denominator, as in "GB/s". And "time_min" means the minimum time as
  // often as minutes.
  const bool divides =
      start > 0 && column[start - 1] == '/' && fold_name(column).find("time") == column.npos;
  const bool least =
      fold_name(unit.name) == "min" && (start == 0 || column.find_first_of("([") != start - 1);
  return unit.is_time() && !divides && !least ? std::optional(unit) : std::nullopt;
}

std::optional<double> convert(double value, const Unit& from, const Unit& to) {
  if (value == 0 && from.name.empty()) return value;
  if (from.kind != to.kind) return std::nullopt;
  return from.size >= to.size ? value * (from.size / to.size) : value / (to.size / from.size);
}

std::string why_not_comparable(std::string_view text, const Unit& from, const Unit& to) {
  return fmt::format("{} {}cannot be compared with values {}", excerpt(text),
                     from.name.empty() ? "has no unit, and " : "",
                     to.name.empty() ? "without a unit" : "in " + excerpt(to.name));
}

}  // namespace qapx::io::detail
