#include "qapx/io/text/detail/quantity.hpp"

#include <gmock/gmock.h>

namespace qapx::io::detail {
namespace {

std::optional<double> value_in(std::string_view cell, std::string_view unit) {
  const std::optional<Quantity> quantity = parse_quantity(cell);
  const std::optional<double> value = quantity ? quantity->value({}) : std::nullopt;
  return value ? convert(*value, quantity->unit, unit_named(unit)) : std::nullopt;
}

TEST(Quantity, ConvertsWithinAKind) {
  const std::vector<std::tuple<const char*, const char*, double>> cases{
      {"2,300,000 ns", "ms", 2.3},
      {"1.3s", "ms", 1300},
      {"12 µs", "ns", 12000},
      {"2 Seconds", "ms", 2000},
      {"1,5 min", "s", 90},
      {"1m23.4s", "s", 83.4},
      {"0m1,250s", "s", 1.25},
      {"1 h 5 min", "s", 3900},
      {"0:01.30", "ms", 1300},
      {"1:02:03", "s", 3723},
      {"1 days 00:00:05", "s", 86405},
      {"1.5 GiB", "MiB", 1536},
      {"2 kB", "bytes", 2000},
      {"8 Mbit/s", "MB/s", 1},
      {"1 Gbps", "Mbits/sec", 1000},
      {"3 us/op", "ns/op", 3000},
      {"1.2 TFLOPS", "GFLOP/s", 1200},
      {"1.2K req/s", "req/s", 1200},
      {"1.5 Mil", "", 1.5e6},
      {"2 kWh", "Wh", 2000},
      {"12%", "%", 12},
      {"−3.5 °C", "°C", -3.5},
      {"7 widgets", "widget", 7},
      {"1.5D+03 ms", "s", 1.5},
      {"1_000_000 ns", "ms", 1},
      {"0", "GB", 0},
      {"$12.50", "$", 12.5}};
  for (const auto& [cell, unit, value] : cases) {
    EXPECT_NEAR(value_in(cell, unit).value_or(-1), value, 1e-9) << cell;
  }
}

TEST(Quantity, RefusesOtherKindsAndPartsOfCells) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"5 MB", "ms"}, {"5 MB/s", "MB"}, {"70 °F", "°C"},    {"3 km", "m"},
      {"5", "ms"},    {"5 %", ""},      {"2 s/it", "it/s"}, {"1,234 s", "s"},
      {"1:23", "s"},  {"1.2.3 s", "s"}, {"5 s or so", "s"}, {"0x1F", ""}};
  for (const auto& [cell, unit] : cases) EXPECT_EQ(value_in(cell, unit), std::nullopt) << cell;
  EXPECT_THAT(why_not_a_quantity("1,234 s"), ::testing::HasSubstr("decimals or thousands"));
  EXPECT_THAT(why_not_a_quantity("1:23"), ::testing::HasSubstr("hours or with minutes"));
}

TEST(Quantity, FindsTheTimeUnitOfAColumn) {
  EXPECT_EQ(time_unit_in("Wall time (min)").value().size, unit_named("min").size);
  EXPECT_EQ(time_unit_in("runtime_us").value().size, unit_named("us").size);
  for (const char* name : {"GB/s", "time", "time_min", "threads"})
    EXPECT_FALSE(time_unit_in(name)) << name;
}

}  // namespace
}  // namespace qapx::io::detail
