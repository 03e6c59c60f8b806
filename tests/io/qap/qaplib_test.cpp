// QAPLIB's formats, on small texts and on the published files.
#include <map>
#include <set>

#include <gmock/gmock.h>

#include "qapx/core/qap/model/best_known.hpp"
#include "qapx/core/qap/model/builtin.hpp"
#include "qapx/core/qap/model/lower_bound.hpp"
#include "qapx/io/qap/dat.hpp"
#include "qapx/io/qap/solution.hpp"
#include "qapx/io/text/table.hpp"
#include "qapx/io/text/text.hpp"

#include "support/input_error.hpp"
#include "support/shared_data.hpp"

namespace qapx::io {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;
using ::testing::ElementsAre;

constexpr const char* kThree = "3\n0 1 2\n0 0 4\n0 0 0\n\n0 1 10\n100 0 1000\n7 8 0\n";

qap::Formulation from_dat(std::string_view text) { return qap::Formulation(parse_dat(text, "t")); }

fs::path published(std::string_view file) { return testing::shared_data() / "qaplib" / file; }

qap::Formulation published_instance(const std::string& name) {
  return from_dat(read_text(published(name + ".dat")));
}

TEST(Dat, ReadsAnyLayout) {
  const qap::Problem problem = from_dat(kThree).problem();
  EXPECT_EQ(problem.flow(1, 2), 4);
  EXPECT_EQ(problem.distance(2, 1), 8);
  EXPECT_EQ(format_dat(problem).substr(3), kThree + 2);
  for (const char* text :
       {"3 0 1 2 0 0 4 0 0 0 0 1 10 100 0 1000 7 8 0",
        "# note\n  3 4\n0 1 2 0\n0\t4 0 0 0 # flows\n0 1 10 100 0 1e3 7 8.0 0"}) {
    EXPECT_EQ(from_dat(text).problem(), problem) << text;
  }
}

TEST(Dat, IgnoresNumbersAroundTheMatrices) {
  const qap::Problem problem = from_dat(kThree).problem();
  const std::string matrices = kThree + 2;
  for (const char* top : {"3\n", "3 77\n", "3 -70 77\n", "3\n77\n", "3 1 2 3\n"}) {
    for (const char* bottom : {"", "\n77\n", "70 77", "77\n2 3 1"}) {
      if (top == "3 1 2 3\n"sv && *bottom != 0) continue;  // Too many.
      EXPECT_EQ(from_dat(top + matrices + bottom).problem(), problem) << top << bottom;
    }
  }
  EXPECT_EQ(from_dat("3 0 1\n2 0 0\n4 0 0\n0 0 1\n10 100 0\n1000 7 8\n0").problem(), problem);
}

TEST(Dat, AThirdMatrixHoldsLinearCosts) {
  std::vector<std::string> notes;
  const qap::Instance instance =
      parse_dat(kThree + "0 50 0\n0 0 600\n7000 0 0\n\n42\n"s, "t",
                [&](std::string_view note) { notes.emplace_back(note); });
  EXPECT_EQ(qap::Formulation(instance).objective(std::vector{1, 2, 0}),
            Number(qap::Cost{1228 + 7650}));
  EXPECT_THAT(notes,
              ElementsAre(::testing::HasSubstr("third matrix"), ::testing::EndsWith(": '42'")));
}

TEST(Dat, NamesThePlaceAndTheCause) {
  EXPECT_INPUT_ERROR(from_dat(" \n"), "t: the file is empty");
  EXPECT_INPUT_ERROR(from_dat("2\n1 2 3 4\n5 6\n\n"), "t:3: column 4: the file is truncated");
  EXPECT_INPUT_ERROR(from_dat("2 99\n1 2 3 4\n5 6 7\n"), "truncated");
  EXPECT_INPUT_ERROR(from_dat("4096\n1 2"), "takes 33554432 matrix entries, but the file has 2");
  EXPECT_INPUT_ERROR(from_dat("2\n1 2 3 4\n5 x 7 8"), "t:3: column 3: 'x' is not a number");
  EXPECT_INPUT_ERROR(from_dat("2\n1 2\n3 0 4\n5 6\n7 8"), "t:5: column 3: '8' is one too many");
  EXPECT_INPUT_ERROR(from_dat("2\n1\n2\n3\n4\n5\n6\n7\n8\n9"), "do not show which are extra");
  EXPECT_INPUT_ERROR(from_dat(kThree + "1 2 3"s), "do not show which are extra");
  EXPECT_INPUT_ERROR(from_dat("2 9 9\n1 2\n3 4\n5 6"), "truncated");
  EXPECT_INPUT_ERROR(from_dat("1\n1\n99999999999999999999"), "overflows a 64-bit integer");
  for (const char* size : {"0", "-3", "2.5", "4097", "99999999999999999999"}) {
    EXPECT_INPUT_ERROR(from_dat(size), "t:1: column 1: an instance file starts with its size");
  }
}

TEST(Solution, ReadsEveryForm) {
  const qap::Formulation formulation = from_dat(kThree);
  for (const char* text :
       {"3 1228\n2 3 1\n", "3 1228 2 3 1", "1228\n2 3 1", "3\n2 3 1", "2 3 1", "3 1228\n2,3,\n1",
        "[1, 2, 0]", "3 1228\n3 1 2", "2\n3\n1\n", "Location,Facility\n1,3\n2,1\n3,2\n"}) {
    const Solution solution = parse_solution(text, "s", formulation);
    EXPECT_THAT(solution.assignment, ElementsAre(1, 2, 0)) << text;
    EXPECT_EQ(solution.objective, Number(qap::Cost{1228}));
    EXPECT_FALSE(solution.misstated) << text;
  }
  EXPECT_THAT(parse_solution("3,1\n1,2\n2,3", "s.csv", formulation).assignment,
              ElementsAre(1, 2, 0));
}

TEST(Solution, NamesThePlaceAndTheCause) {
  const auto parse = [](const char* text) { return parse_solution(text, "s", from_dat(kThree)); };
  EXPECT_INPUT_ERROR(parse("4 10\n1 2 3 4"), "has size 4, but the instance has 3");
  EXPECT_INPUT_ERROR(parse("3 3\n1 2"), "s:2: column 1: 2 locations are listed");
  EXPECT_INPUT_ERROR(parse("3 10\n1 2 2"), "s:2: column 5: not a permutation");
  EXPECT_INPUT_ERROR(parse("3 10\n1 2 4"), "'4' is not a location from 1 to 3");
  EXPECT_INPUT_ERROR(parse("3 10\n0 2 3"), "'3' is not a location from 0 to 2");
  EXPECT_INPUT_ERROR(parse("facility,location\n1,1\n2,2"), "facility '3' has no row");
  EXPECT_INPUT_ERROR(parse("facility,location\n1,1\n1,2"), "s:3: facility '1' is listed twice");
  EXPECT_INPUT_ERROR(parse("facility,location\n1,1\n2,1\n3,2"), "s: not a permutation");
}

TEST(Solution, ReadsBackWhatIsWritten) {
  qap::Instance instance = parse_dat(kThree, "t");
  instance.location_labels = {"3", "=A1", "a,\"b\""};
  for (const int m : {1, 2, 3}) {
    instance.flow = Matrix<double>(m, m, 1.0 / 3);
    instance.facility_labels = {"# 1", "location", "-x;y"};
    instance.facility_labels.resize(m);
    qap::Assignment assignment{2, 0, 1};
    assignment.resize(m);
    const qap::Formulation formulation(instance);
    for (const char* path : {"s.sln", "s.csv", "s.TSV"}) {
      const std::string text = format_solution(path, formulation, assignment);
      const Solution solution = parse_solution(text, "/dev/stdin", formulation);
      EXPECT_EQ(solution.assignment, assignment) << text;
      EXPECT_FALSE(solution.misstated) << text;
    }
  }
}

TEST(Published, EveryRecordIsListedAndEveryFileRecognised) {
  QAPX_SKIP_WITHOUT_SHARED_DATA();
  const Table table = Table::read(published("best-known.tsv"));
  const std::map<std::string, qap::Cost> lowered{{"tai175e01", 59286}, {"tai343e01", 141048}};
  int files = 0;
  table.for_each_record(table.row(0), [&](const Row& row) {
    const std::string name(row[0]);
    const auto record = qap::best_known_by_name(name);
    ASSERT_EQ(record.has_value(), row[5] != "disagrees") << name;
    if (!record) return;
    const Number expected = lowered.contains(name) ? lowered.at(name) : table.number(row, 2);
    EXPECT_EQ(Number(record->cost), expected) << name;
    EXPECT_EQ(record->proven_optimal, row[3] == "yes") << name;
    if (!fs::exists(published(name + ".dat"))) return;
    ++files;
    const qap::Formulation formulation = published_instance(name);
    EXPECT_EQ(qap::recognise(formulation).value().name, name);
    EXPECT_LE(qap::gilmore_lawler_bound(formulation.problem()), record->cost) << name;
    if (const auto builtin = qap::builtin_instance(name)) {
      EXPECT_EQ(qap::Formulation(*builtin).problem(), formulation.problem()) << name;
    }
  });
  EXPECT_GT(files, 100);
}

TEST(Published, EverySolutionHasItsCostAndItsKnownQuirks) {
  QAPX_SKIP_WITHOUT_SHARED_DATA();
  std::map<std::string, std::set<std::string>> quirks;
  for (const auto& file : fs::directory_iterator(published(""))) {
    if (file.path().extension() != ".sln") continue;
    const std::string name = file.path().stem().string();
    const Solution solution = parse_solution(read_text(file), file, published_instance(name));
    if (solution.inverse) quirks["inverse"].insert(name);
    if (solution.zero_based) quirks["0-based"].insert(name);
    if (solution.misstated) quirks["misstated"].insert(name);
    if (solution.objective != Number(qap::best_known_by_name(name).value().cost)) {
      quirks["beaten"].insert(name);
    }
  }
  EXPECT_THAT(quirks["inverse"],
              ElementsAre("esc128", "kra30a", "kra30b", "tai60a", "tai80a", "tho150", "tho30"));
  EXPECT_THAT(quirks["0-based"],
              ElementsAre("dre110", "dre132", "dre30", "dre42", "dre56", "dre90", "tai40a"));
  EXPECT_THAT(quirks["misstated"], ElementsAre("kra32"));
  EXPECT_THAT(quirks["beaten"], ElementsAre("tai100a"));
}

TEST(Published, LowerBoundsHaveTheValuesOfTheLiterature) {
  QAPX_SKIP_WITHOUT_SHARED_DATA();
  const std::map<std::string, qap::Cost> bounds{
      {"nug12", 493},      {"nug20", 2057},   {"nug30", 4539},  {"chr12a", 7245}, {"had12", 1536},
      {"els19", 11971949}, {"kra30a", 68360}, {"ste36a", 7124}, {"esc16a", 38}};
  for (const auto& [name, bound] : bounds) {
    EXPECT_EQ(qap::gilmore_lawler_bound(published_instance(name).problem()), bound) << name;
  }
}

}  // namespace
}  // namespace qapx::io
