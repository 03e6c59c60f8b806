// No column of a list of flows is guessed or dropped in silence.
#include <gmock/gmock.h>

#include "qapx/io/qap/detail/chart.hpp"
#include "qapx/io/qap/edge_table.hpp"
#include "qapx/io/qap/names.hpp"
#include "qapx/io/qap/values.hpp"

#include "support/input_error.hpp"

namespace qapx::io {
namespace {

/// The first flow, and the warnings.
std::string reading_of(const char* text) {
  std::string warnings;
  const Warn hear = [&](std::string_view doubt) { warnings += doubt; };
  const SquareMatrix flows = read_edges(Table(text, "f"), 3, hear, hear);
  return fmt::format("{} {}", to_double(entry(flows.values, 0, 1)), warnings);
}

TEST(EdgeColumns, AreNamedUnlessAllAreKnown) {
  EXPECT_EQ(reading_of("to,from,flow\nb,a,5\n"), "5 ");
  EXPECT_EQ(reading_of("from,to,year\na,b,1999\n"),
            "1999 f: source 'from', target 'to', amount 'year'");
  EXPECT_EQ(reading_of("from,to,lanes,flow,value\na,b,2,5,9\n"),
            "5 f: source 'from', target 'to', amount 'flow'; left out: 'lanes', 'value'");
  for (const char* text : {"from,to,value,weight\na,b,2,5\n", "from,to,lanes,km\na,b,2,5\n"})
    EXPECT_INPUT_ERROR(reading_of(text), "might hold the amounts; choose one with --flow-weight");
}

TEST(EdgeColumns, LabelsThatLookAlikeGetAWarning) {
  EXPECT_THAT(reading_of("from,to,flow\ncaf\u00E9,b,5\ncafe\u0301,b,1\n"),
              ::testing::HasSubstr("facilities"));
}

TEST(Labels, ARefusalNamesTheirNormalisation) {
  const std::vector<std::string> labels{"caf\u00E9"};
  EXPECT_THAT(Names("facility", labels, 1).why_unknown("cafe\u0301"), ::testing::HasSubstr("NFC"));
  EXPECT_INPUT_ERROR(detail::read_chart(Table(",caf\u00E9,b\ncafe\u0301,0,1\nb,1,0\n", "f"), ""),
                     "NFC");
}

}  // namespace
}  // namespace qapx::io
