#include <gmock/gmock.h>

#include "qapx/core/tune/search.hpp"
#include "qapx/io/tune/detail/cost_check.hpp"
#include "qapx/io/tune/detail/printed_cost.hpp"
#include "qapx/io/tune/detail/replay_table.hpp"

#include "support/input_error.hpp"

namespace qapx::io::detail {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string cost_in(std::string_view output, std::string_view label, Comma comma = Comma::unknown) {
  const auto reading = read_cost(output, label, comma);
  if (!reading || !reading->value) return reading ? reading->fault : "none";
  return fmt::format("{:.10g}{}", *reading->value, reading->quantity.unit.name);
}

TEST(PrintedCost, IsReadWhole) {
  const std::vector<std::tuple<const char*, const char*, const char*>> cases{
      {"took 2,300,000 ns\n", "took", "2300000ns"},
      {"took 2 300 000 ns", "", "2300000ns"},
      {"took 12 345 ns", "took", "12345ns"},
      {"time: 12,5 ms", "time:", "12.5ms"},
      {"real\t1m23.400s\nuser\t0m1s", "real", "83.4s"},
      {"0.5user 0:01.30elapsed", "user", "1.3s"},
      {"total 1 min 30 s", "", "90s"},
      {"t = 1.5 ± 0.1 ms", "t =", "1.5ms"},
      {"bench: 1,234 ns/iter (+/- 56)", "bench:", "1234ns/iter"},
      {"\x1B[1m640 ms\x1B[0m", "", "640ms"},
      {"rate=1.5GiB/s, ok", "rate", "1.5GiB/s"},
      {"took \x1B[1m1.3\x1B[0m s", "took", "1.3s"},
      {"took 1 minute, 5 seconds", "", "65s"},
      {"took 1 hour and 2 minutes", "took", "3720s"},
      {"took 1 day, 0:00:05", "took", "86405s"},
      {"elapsed 1-00:00:05", "elapsed", "86405s"},
      {"e −5.5", "e", "-5.5"}};
  for (const auto& [output, label, cost] : cases) EXPECT_EQ(cost_in(output, label), cost) << output;
}

TEST(PrintedCost, StaysApartFromItsNeighbours) {
  const std::vector<std::tuple<const char*, const char*, const char*>> cases{
      {"3,4,870", "", "870"},
      {"gemm,64,125", "", "125"},
      {"64,12.5", "", "12.5"},
      {"n 128 640 ms", "", "640ms"},
      {"took 5 s, 300 ms of it to set up", "took", "5s"},
      {"1 100 200 300", "", "300"},
      {"cost 100 200", "cost", "100"},
      {"t: 1.5,2.5", "t:", "1.5"},
      {"t,12,5", "t,", "12"},
      {"{\"ms\":12,\"n\":3}", "\"ms\":", "12"},
      {"cost 7 size=3", "cost", "7"},
      {"cost 12.\ndone\n", "", "12"},
      {"avg 12 min 10 max 15", "avg", "12"},
      {"t 1\nt 2\nt none", "t ", "2"},
      {"v2 ran", "", "none"},
      {"t 1\nt nan", "t ", ""}};
  for (const auto& [output, label, cost] : cases) EXPECT_EQ(cost_in(output, label), cost) << output;
}

TEST(PrintedCost, IsRefusedIfAmbiguous) {
  EXPECT_THAT(cost_in("took 1:23", "took"), HasSubstr("hours or with minutes"));
  EXPECT_THAT(cost_in("took 0x1F", "took"), HasSubstr("'0x1F' is not a number"));
  EXPECT_THAT(cost_in("64,12", ""), HasSubstr("one number or several"));
  for (const char* row : {"128,250.5", "64,128,250", "3 64 095", "took 2 300 456 ns"})
    EXPECT_THAT(cost_in(row, ""), HasSubstr("one number or several")) << row;
  EXPECT_THAT(cost_in("took 2 300 456", "took"), HasSubstr("comma = thousands"));
  EXPECT_EQ(cost_in("took 2 300 456", "took", Comma::thousands), "2300456");
  EXPECT_EQ(cost_in("3 64 095", "", Comma::separator), "95");
  EXPECT_EQ(cost_in("64,12", "", Comma::separator), "12");
  EXPECT_EQ(cost_in("1,234 s", "", Comma::decimal), "1.234s");
}

std::vector<double> admitted(std::initializer_list<const char*> outputs) {
  CostCheck check;
  std::vector<double> costs;
  for (const char* output : outputs) {
    const CostReading reading = read_cost(output, "t", Comma::unknown).value();
    tune::Measurement result{.cost = reading.value.value(),
                             .unit = reading.quantity.unit.name,
                             .printed = reading.quantity.numeral};
    check.admit(result);
    costs.push_back(result.cost);
  }
  check.confirm();
  return costs;
}

TEST(CostCheck, GivesAllCostsTheFirstUnit) {
  EXPECT_THAT(admitted({"t 640 ms", "t 1.3 s", "t 0"}), ElementsAre(640, 1300, 0));
  EXPECT_THAT(admitted({"t 4,100 us", "t 870 us"}), ElementsAre(4100, 870));
  EXPECT_THAT(admitted({"t 1 error", "t 2 errors", "t 3"}), ElementsAre(1, 2, 3));
  EXPECT_INPUT_ERROR(admitted({"t 640 ms", "t 3 MB"}),
                     "'3 MB' cannot be compared with values in 'ms'");
  EXPECT_INPUT_ERROR(admitted({"t 640 ms", "t 3"}), "has no unit");
  EXPECT_INPUT_ERROR(admitted({"t 3 ms", "t 2 miles"}), "unit = none");
  EXPECT_THAT(admitted({"t 12 ok", "t 9 slow"}), ElementsAre(12, 9));
  EXPECT_INPUT_ERROR(admitted({"t 1,250 s", "t 2,500 s"}), "comma = thousands");
  EXPECT_INPUT_ERROR(admitted({"t 1,250 s", "t 0,987 s"}), "comma = decimal");
}

TEST(ReplayTable, ReadsUnitsAndNamesItsColumns) {
  const ReplayTable plain = parse_replay_table("x,time_ms\n1,1.3 s\n2,640\n", "t.csv", {});
  EXPECT_EQ(plain.measured.timing({1}).mean, 1300);
  EXPECT_THAT(plain.warnings, ElementsAre());
  EXPECT_INPUT_ERROR(parse_replay_table("x,time_ms\n1,3 MB\n", "t.csv", {}),
                     "t.csv:2: column 2: '3 MB' cannot");
  EXPECT_INPUT_ERROR(parse_replay_table("x,t\n1,3\n", "t.csv", {}), "--metric");

  const std::string text = "x,time_ms,GFLOP/s,note\n1,20,50,a\n2,10,100,b\n";
  EXPECT_THAT(parse_replay_table(text, "t.csv", {}).warnings.at(1),
              HasSubstr("'GFLOP/s' may be results"));
  const ReplayTable rates = parse_replay_table(text, "t.csv", {"GFLOP/s", {"x"}});
  EXPECT_THAT(rates.warnings, ElementsAre(HasSubstr("parameter 'x'; left out: 'note'")));
  const tune::Measurement run = rates.measure({{2}}, 0);
  EXPECT_EQ(std::pair(run.cost, run.seconds), std::pair(100.0, 0.01));
}

TEST(Maximizing, FindsThePeakOfAnySignAndGivesTrueValues) {
  for (const double peak : {900.0, 40.0, -5.0}) {
    std::string text = "x,gain\n";
    for (int x = 0; x < 40; ++x) text += fmt::format("{},{}\n", x, peak - (x - 27) * (x - 27));
    const ReplayTable table = parse_replay_table(text, "t.csv", {"gain", {}});
    const tune::Task task{table.measured.space};
    tune::Goal goal;
    goal.maximize = true;
    goal.target = peak;
    tune::Search search(task, goal);
    while (const auto request = search.next()) {
      search.record({request->setting, request->phase, table.measure(*request, 0)});
    }
    const tune::Verdict verdict = search.verdict();
    EXPECT_EQ(verdict.reason, "target");
    EXPECT_THAT(verdict.choices.at(0).setting, ElementsAre(27));
    EXPECT_EQ(verdict.choices.at(0).cost.value, peak);
    EXPECT_LT(search.history().count(tune::Phase::search), 25);
  }
}

}  // namespace
}  // namespace qapx::io::detail
