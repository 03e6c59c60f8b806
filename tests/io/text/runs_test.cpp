#include <gmock/gmock.h>

#include "qapx/io/stats/read_runs.hpp"

#include "support/input_error.hpp"
#include "support/text_file.hpp"

namespace qapx::io {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct ReadRuns {
  explicit ReadRuns(const std::string& text, RunColumns columns = {}) {
    const testing::TextFile file(text);
    columns.warn = [&](const std::string& line) { said += line; };
    const std::vector<LoggedJob> jobs = read_runs(file.path, columns);
    for (const RunRecord& run : jobs.at(0).runs) {
      seconds.push_back(run.seconds);
      reached.push_back(run.reached_target);
      costs.push_back(to_double(run.cost));
    }
  }

  std::vector<double> seconds;
  std::vector<bool> reached;
  std::vector<double> costs;
  std::string said;
};

TEST(RunTables, CountEveryKindOfSuccessColumn) {
  for (const char* text :
       {"seconds,success\n1,1\n2,0\n", "seconds,Solved?\n1,yes\n2,no\n",
        "seconds,timed_out\n1,False\n2,True\n", "seconds,censored\n1,0\n2,1\n",
        "seconds,status\n1,OPTIMAL\n2,Time limit\n", "seconds,timeout,found\n1,60,1\n2,60,0\n",
        "seconds,timeout,status\n1,0,ok\n2,1,timeout\n"}) {
    const ReadRuns runs(text);
    EXPECT_THAT(runs.reached, ElementsAre(true, false)) << text;
    EXPECT_THAT(runs.said, HasSubstr("time 'seconds', ")) << text;
  }
}

TEST(RunTables, NameWhatIsLeftOutAndNothingElse) {
  EXPECT_EQ(ReadRuns("seconds,reached_target,cost\n1,1,5\n").said, "");
  const ReadRuns runs("seed,seconds,timeout,result\n7,1,60,512\n8,2,60,498\n");
  EXPECT_THAT(runs.reached, ElementsAre(true, true));
  EXPECT_THAT(runs.said, HasSubstr("left out: 'seed', 'timeout', 'result'"));
}

TEST(RunTables, LeaveDoubtsToFlags) {
  const std::string two = "seconds,solved,finished\n1,1,1\n2,0,1\n";
  EXPECT_INPUT_ERROR(ReadRuns(two), "t.csv:1: 'solved' and 'finished' disagree");
  EXPECT_THAT(ReadRuns(two, {{}, "solved", {}}).reached, ElementsAre(true, false));
  EXPECT_THAT(ReadRuns(two, {{}, "none", {}}).reached, ElementsAre(true, true));
  const std::string codes = "seconds,status\n1,0\n2,124\n";
  EXPECT_INPUT_ERROR(ReadRuns(codes), "--success 'status'=VALUE");
  EXPECT_THAT(ReadRuns(codes, {{}, "status=0", {}}).reached, ElementsAre(true, false));
  const std::string times = "cpu_s,wall_ms\n1,1500\n";
  EXPECT_INPUT_ERROR(ReadRuns(times), "choose with --time");
  EXPECT_THAT(ReadRuns(times, {"wall_ms", {}, {}}).seconds, ElementsAre(1.5));
  EXPECT_INPUT_ERROR(ReadRuns("time\n3\n"), "shows no unit");
  EXPECT_THAT(ReadRuns("time\n3\n", {"time=min", {}, {}}).seconds, ElementsAre(180));
}

TEST(RunTables, ReadNumbersWhole) {
  const ReadRuns runs("seconds,cost\n640 ms,900 kB\n1m2.5s,1.5 MB\n3,-\n");
  EXPECT_THAT(runs.seconds, ElementsAre(0.64, 62.5, 3));
  EXPECT_THAT(runs.costs, ElementsAre(900, 1500, HUGE_VAL));
  EXPECT_THAT(ReadRuns("run;Elapsed\n1;1,250 s\n2;2,5 s\n").seconds, ElementsAre(1.25, 2.5));
  EXPECT_INPUT_ERROR(ReadRuns("seconds\n1\n5 MB\n"),
                     "t.csv:3: column 1: '5 MB' cannot be compared");
  EXPECT_INPUT_ERROR(ReadRuns("seconds,cost\n1,\"1,234\"\n"), "'1,234' is ambiguous");
}

}  // namespace
}  // namespace qapx::io
