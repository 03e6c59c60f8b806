// The columns of a table of updates.
#include "qapx/io/graph/updates.hpp"

#include "io/graph/graphs.hpp"

namespace qapx::testing {
namespace {

using ::testing::HasSubstr;

class UpdateColumns : public GraphFiles {
 protected:
  /// The notes, then the fault or each update.
  std::string reading_of(const std::string& text, io::UpdateSource source) {
    std::string result;
    source.path = file("u", text).path;
    source.note = [&](const std::string& news) {
      result += news.substr(news.find(": ") + 2) + '|';
    };
    io::UpdateReader reader(source);
    const graph::UpdateBatch batch = reader.next();
    for (const auto& [kind, from, to, weight] : batch.updates)
      result += fmt::format("{} {} {}|", from, to, weight);
    return result + reader.fault();
  }
};

TEST_F(UpdateColumns, WeightsAreNamedOrRefused) {
  const io::UpdateSource weighted{.path = {}, .window = {}, .weighted = true};
  EXPECT_EQ(reading_of("op,from,to,cost\n+,1,2,5\n", weighted), "1 2 5|");
  EXPECT_EQ(reading_of("op,from,to,km,note\n+,1,2,5,x\n", weighted),
            "source 'from', target 'to', sign 'op', weight 'km'; left out: 'note'|1 2 5|");
  EXPECT_THAT(reading_of("op,from,to,km,lanes\n+,1,2,5,1\n", weighted),
              HasSubstr("u:2: the weights may be any of 'km', 'lanes'; choose one with --weight"));
  io::UpdateSource chosen = weighted;
  chosen.weight_column = "km";
  chosen.ends = {"b", "a"};
  EXPECT_THAT(reading_of("op,a,b,km,lanes\n+,1,2,5,1\n", chosen), HasSubstr("'lanes'|2 1 5|"));
}

TEST_F(UpdateColumns, TimesAreNamedOrRefused) {
  io::UpdateSource timed{.path = {}, .window = 9};
  const std::string text = "from,to,date,time\n1,2,2020,5\n";
  EXPECT_THAT(reading_of(text, timed), HasSubstr("of 'date', 'time' with --time-column"));
  timed.time_column = "time";
  EXPECT_EQ(reading_of(text, timed),
            "source 'from', target 'to', time 'time'; left out: 'date'|1 2 1|");
}

}  // namespace
}  // namespace qapx::testing
