#include <gmock/gmock.h>

#include "qapx/core/portable/random.hpp"
#include "qapx/io/qap/dat.hpp"
#include "qapx/io/qap/instance_tables.hpp"
#include "qapx/io/qap/solution.hpp"

#include "support/input_error.hpp"

namespace qapx::io {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kFlow = ",a,b,c\na,0,5,2\nb,0,0,3\nc,1,0,0\n";
constexpr const char* kDistance = ",p,q,r\np,0,3,7\nq,3,0,4\nr,7,4,0\n";
constexpr const char* kLinear = "a,1,2,3\nb,4,5,6\nc,7,8,9";

struct Read {
  qap::Instance instance;
  std::vector<std::string> warnings;

  Read(const std::string& flow, const std::string& distance, const std::string& linear = {},
       std::optional<qap::Metric> metric = std::nullopt) {
    InstanceTables tables([&](std::string_view doubt) { warnings.emplace_back(doubt); });
    tables.add_distance(Table(distance, "d"), metric);
    tables.add_flow(Table(flow, "f"));
    if (!linear.empty()) tables.add_linear(Table(linear, "l"));
    instance = std::move(tables).take();
  }
};

std::span<const std::int64_t> integers(const qap::Values& values) {
  return std::get<Matrix<std::int64_t>>(values).values();
}

TEST(Tables, ReadFlowsInEveryForm) {
  const std::vector<std::pair<const char*, std::vector<std::string>>> forms{
      {kFlow, {"a", "b", "c"}},
      {"0,5,2\n0,0,3\n1,0,0", {}},
      {"3\n0 5 2\n0 0 3\n1 0 0", {}},
      {"a,b,c\n0,5,2\n0,0,3\n1,0,0", {"a", "b", "c"}},
      {"a,0,5,2\nb,0,0,3\nc,1,0,0", {"a", "b", "c"}},
      {"a b c\na 0 5 2\nb 0 0 3\nc 1 0 0", {"a", "b", "c"}},
      {"Trips;;;\nfrom;c;a;to\na;2;0;5\nto;3;0;0\nc;0;1;0", {"a", "to", "c"}},
      {",30,10,20\n10,2,0,5\n20,3,0,0\n30,0,1,0", {"10", "20", "30"}},
      {"id,1,2,3\n1,0,5,2\n2,0,0,3\n3,1,0,0", {"1", "2", "3"}},
      {"From,To,Trips\na,b,5\nb,c,3\nc,a,1\na,c,2", {"a", "b", "c"}},
      {"note,flow,target,source\nx,5,b,a\n,3,c,b\n,1,a,c\n,2,c,a", {"a", "b", "c"}},
      {"one,other,load\na,b,5\nb,c,3\nc,a,1\na,c,2", {"a", "b", "c"}},
      {"a b 5\na c 2\nb c 3\nc a 1", {"a", "b", "c"}},
      {"i,j,flow\n3,1,1\n1,2,5\n2,3,3\n1,3,2", {}},
      {"from,to,flow\n2,0,1\n0,1,5\n1,2,3\n0,2,2", {"0", "1", "2"}},
  };
  for (const auto& [text, labels] : forms) {
    SCOPED_TRACE(text);
    const Read read(text, kDistance);
    EXPECT_THAT(integers(read.instance.flow), ElementsAre(0, 5, 2, 0, 0, 3, 1, 0, 0));
    EXPECT_EQ(read.instance.facility_labels, labels);
    const auto starts = [&](const char* name) { return std::string_view(text).starts_with(name); };
    const bool names_columns = starts("note") || starts("From") || starts("one") || starts("i,j");
    EXPECT_EQ(read.warnings.size(), names_columns ? 1U : 0U);
  }
}

TEST(Tables, ReadCoordinates) {
  for (const char* text :
       {"name,x,y\np,0,0\nq,3,0\nr,3,4", "Y;area;Site;X\n0;9;p;0\n0;9;q;3\n4;9;r;3",
        "room,x,y,z\np,0,1,0\nq,3,1,0\nr,3,1,4"}) {
    const Read read(kFlow, text, "", qap::Metric::manhattan);
    EXPECT_EQ(read.instance.distance, Read(kFlow, kDistance).instance.distance) << text;
    EXPECT_THAT(read.instance.location_labels, ElementsAre("p", "q", "r"));
  }
  const Read euclidean(kFlow, "x,y\n0,0\n3,0\n3,4");
  EXPECT_EQ(std::get<Matrix<double>>(euclidean.instance.distance)(0, 2), 5);
  EXPECT_THAT(Read("0", ",x,y\nx,0,1\ny,2,0").instance.location_labels, ElementsAre("x", "y"));
}

TEST(Tables, MatchLinearCostsByLabel) {
  for (const char* text : {"1,2,3\n4,5,6\n7,8,9", ",r,p,q\nc,9,7,8\na,3,1,2\nb,6,4,5",
                           "q,p,r\n2,1,3\n5,4,6\n8,7,9", "b,4,5,6\na,1,2,3\nc,7,8,9"}) {
    const Read read(kFlow, kDistance, text);
    EXPECT_THAT(integers(read.instance.linear), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9)) << text;
  }
  const Read idle("from,to\nb,a", kDistance, "c,7,8,9\na,4,5,6\nb,1,2,3");
  EXPECT_THAT(idle.instance.facility_labels, ElementsAre("b", "a", "c"));
  EXPECT_THAT(integers(idle.instance.flow), ElementsAre(0, 1, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_THAT(integers(idle.instance.linear), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
}

TEST(Tables, NeverGuessInSilence) {
  const auto warning = [](const char* flow, const char* distance = kDistance) {
    const Read read(flow, distance);
    return read.warnings.empty() ? "" : read.warnings.front();
  };
  EXPECT_THAT(warning("1,2,5\n2,3,3\n3,1,1"), HasSubstr("f is read as a 3 x 3 matrix"));
  EXPECT_THAT(warning("0", "0,0\n3,4"), HasSubstr("d is read as a 2 x 2 matrix"));
  EXPECT_THAT(warning("1,2,5\n2,3,3\n3,1,1\n1,3,2\n2,1,1"), HasSubstr("is read as edges"));
  EXPECT_THAT(warning("from,to,flow\n1,9,5"), HasSubstr("read as labels"));
  EXPECT_THAT(warning("a,b,5\na,b,1"), HasSubstr("f:2: this pair came before"));
  EXPECT_THAT(warning("Saw,b,5\nb,saw,1"), HasSubstr("'Saw' and 'saw' are read as two"));
  EXPECT_INPUT_ERROR(Read(",a,Total\na,1,1\nTotal,1,1", kDistance), "f:3: remove the row 'Total'");
  EXPECT_INPUT_ERROR(Read("0", "name,x,y\np,1,2\nSum,1,2"), "d:3: remove the row");
  EXPECT_INPUT_ERROR(Read("id,from,to\n1,a,b", kDistance), "name the columns");
  EXPECT_INPUT_ERROR(Read("0,1,2\n1,0,3", kDistance), "give an edge list as --edges");
  EXPECT_INPUT_ERROR(Read("a,b\nb,c", kDistance), "name the columns");
  EXPECT_INPUT_ERROR(Read(kFlow, "0,0\n3,0\n3,4"), "give points as --coordinates");
  EXPECT_INPUT_ERROR(Read(kFlow, "x,y,z\n0,1,2\n1,0,3\n2,3,0"), "a matrix or coordinates");
  EXPECT_INPUT_ERROR(Read(kFlow, "name,lat,lon\np,1,2"), "project them");
  EXPECT_INPUT_ERROR(Read("a,b,5", kDistance, "1,2,3\n4,5,6"), "l: label the rows");
}

TEST(Tables, TakeNoListAndNoEmptyRowForAChart) {
  EXPECT_INPUT_ERROR(Read("0,1,2\n0,2,5\n1,2,1\n2,3,4", kDistance), "not a square matrix");
  EXPECT_THAT(integers(Read("0,1\n2,0", kDistance, "1,2,3\n4,5,6\n,,\n").instance.linear),
              ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Tables, NameThePlaceAndTheCause) {
  EXPECT_INPUT_ERROR(Read("0,NaN\n1,0", kDistance), "f:1: column 2: 'NaN' is NaN");
  EXPECT_INPUT_ERROR(Read("0,inf\n1,0", kDistance), "f:1: column 2: 'inf' is infinite");
  EXPECT_INPUT_ERROR(Read("0,1,2\n1,0,x\n2,3,0", kDistance), "f:2: column 3: 'x' is not a number");
  EXPECT_INPUT_ERROR(Read(kFlow, kDistance, "0,1,2\n1,,3\n2,3,0"),
                     "l:2: column 2: a number is missing");
  EXPECT_INPUT_ERROR(Read("0,1,2\n1,0\n2,3,0", kDistance), "f:2: ragged row");
  EXPECT_INPUT_ERROR(Read(",a,b\na,0,1\nb,1,0,5", kDistance), "f:3: ragged row");
  EXPECT_INPUT_ERROR(Read(",a,b\na,0,1\nc,1,0", kDistance), "f:3: mismatched labels: row 'c'");
  EXPECT_INPUT_ERROR(Read(",a,a\na,0,1\nb,1,0", kDistance), "f:1: column 3: duplicate label 'a'");
  EXPECT_INPUT_ERROR(Read("from,to,flow\na,b\n", kDistance), "f:2: column 3: a number is missing");
  EXPECT_INPUT_ERROR(Read(kFlow, kDistance, "1,2\n3,4"), "each of 3 facilities");
  EXPECT_INPUT_ERROR(Read(kFlow, kDistance, "a,1,2,3\nB,4,5,6\nc,7,8,9"), "did you mean 'b'?");
}

TEST(Tables, DamagedFilesAreReadOrRefusedButNothingElse) {
  constexpr std::string_view kAlphabet = "019,,;\t\n\n\" #.-eabx";
  const qap::Formulation formulation(Read(kFlow, kDistance).instance);
  Random random(5);
  const auto damaged = [&](std::string text) {
    for (int edits = random.between(1, 4); edits > 0; --edits) {
      const int at = random.below(static_cast<int>(text.size()) + 1);
      text.replace(at, random.below(4), random.below(2), kAlphabet[random.below(kAlphabet.size())]);
    }
    return text;
  };
  const std::vector<std::function<void()>> readers{
      [&] { qap::Formulation(Read(damaged(kFlow), kDistance).instance); },
      [&] { qap::Formulation(Read(damaged("a,b,1\nb,c,2"), kDistance, kLinear).instance); },
      [&] {
        qap::Formulation(Read("from,to\n0,1", kDistance, damaged("1,2,3\n4,5,6\n7,8,9")).instance);
      },
      [&] { qap::Formulation(Read("0", damaged("id,x,y\n1,0,0\n2,1,1")).instance); },
      [&] { qap::Formulation(parse_dat(damaged("2\n0 1\n1 0\n0 2\n2 0"), "t")); },
      [&] { parse_solution(damaged("3 10\n1 2 3"), "s", formulation); },
      [&] { parse_solution(damaged("facility,location\na,p\nb,q\nc,r"), "s", formulation); }};
  for (const auto& reader : readers) {
    int refused = 0;
    constexpr int kTrials = 2000;
    for (int trial = 0; trial < kTrials; ++trial) {
      try {
        reader();
      } catch (const InputError&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 0);
    EXPECT_LT(refused, kTrials);
  }
}

}  // namespace
}  // namespace qapx::io
