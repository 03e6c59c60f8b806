#include "qapx/io/text/table.hpp"

#include <gmock/gmock.h>

#include "qapx/core/portable/random.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/detail/decoder.hpp"
#include "qapx/io/text/text.hpp"

#include "support/input_error.hpp"

namespace qapx::io {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;

Table table_of(const std::string& bytes) { return {decode_text(bytes, "t.csv"), "t.csv"}; }

std::vector<double> seconds_in(const std::string& bytes) {
  const Table table = table_of(bytes);
  const Row header = table.find_header({"seconds"}).value();
  std::vector<double> values;
  table.for_each_record(header, [&](const Row& row) {
    values.push_back(to_double(table.number(row, header.column({"seconds"}).value())));
  });
  return values;
}

TEST(Text, DecodesEveryEncodingToUtf8) {
  EXPECT_EQ(decode_text("\xEF\xBB\xBFx\r\ny\rz", ""), "x\ny\nz");
  EXPECT_EQ(decode_text("\xFF\xFE\xE9\0\r\0\n\0\x3D\xD8\x00\xDE"s, ""), "é\n😀");
  EXPECT_EQ(decode_text("\xFE\xFF\0x\x20\xAC"s, ""), "x€");
  EXPECT_EQ(decode_text("x\0y\0"s, ""), "xy");
  EXPECT_EQ(decode_text("caf\xE9 \x80\x9F", ""), "café €Ÿ");
}

TEST(Text, AStrayByteSpoilsNothingElseWhereverThePiecesEnd) {
  for (const auto& [bytes, expected] : std::initializer_list<std::pair<std::string, std::string>>{
           {"S\xC3\xA4ge,caf\xE9\n\xE4\xF6,\xF0\x9F\x98\x80\xE9", "Säge,café\näö,😀é"},
           {"t,\xB0"
            "C\n1,2\n",
            "t,°C\n1,2\n"},
           {"\xEF\xBB\xBF\xE2\x82\xAC", "€"},
           {"1\0\t\0\x3D\xD8\x00\xDE\n\0"s, "1\t😀\n"},
           {"\0a\0,\0b"s, "a,b"}}) {
    EXPECT_EQ(decode_text(bytes, "f"), expected);
    for (std::size_t cut = 0; cut <= bytes.size(); ++cut) {
      auto decoder = io::detail::TextDecoder::for_file(bytes, "f");
      std::string text;
      decoder.append(bytes.substr(0, cut), text);
      decoder.append(bytes.substr(cut), text, true);
      EXPECT_EQ(text, expected) << cut;
    }
  }
}

TEST(Text, RefusesWhatIsNotText) {
  EXPECT_INPUT_ERROR(decode_text("12\n3\0"s, "f"), "f:2: a zero byte");
  EXPECT_INPUT_ERROR(decode_text("PK\3\4", "f"), "save the sheet as CSV");
  EXPECT_INPUT_ERROR(decode_text("\xFF\xFE\x3D\xD8", "f"), "invalid UTF-16");
  EXPECT_INPUT_ERROR(read_text("/dev/zero"), "not a text file");
  EXPECT_INPUT_ERROR(read_text(QAPX_SOURCE_DIR), "Is a directory");
  EXPECT_INPUT_ERROR(read_text(QAPX_SOURCE_DIR "/CMakeLists.txt", 10), "larger than the limit");
}

TEST(Numeral, ReadsWholeNumbersExactlyAndRealsInAnyNotation) {
  EXPECT_EQ(parse_number("9007199254740993"), Number(std::int64_t{9007199254740993}));
  EXPECT_EQ(parse_number("+7"), Number(std::int64_t{7}));
  EXPECT_EQ(parse_number("−1 234"), Number(std::int64_t{-1234}));
  EXPECT_EQ(parse_number("1.234.567"), Number(std::int64_t{1234567}));
  for (const char* text : {"1234.5", "1234,5", "1,234.5", "1.234,5", "+1,2345E3", "+12345e-1"}) {
    EXPECT_EQ(parse_number(text), Number(1234.5)) << text;
  }
  for (const char* text : {"", "-", ".", "--1", "+-1", "1,234", "1,23,4", "12 34", "1e999", "nan",
                           "+inf", "0x10", "5 m", "1.2.2024", "99999999999999999999"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
}

TEST(Table, ReadsOneTableHoweverItWasSaved) {
  for (const char* saved : {
           "run,seconds\n1,0.5\n2,1250\n",
           "\xEF\xBB\xBFRun, Seconds \r\n1, 0.5\r\n\r\n,\r\n2, 1250",
           "run;seconds\n1;0,5\n2;1.250\n",
           "sep=|\nrun|seconds\n1|0.5\n2|1250\n",
           "Times, by run\nrun\tseconds\n1\t0,5\n2\t1250\n",
           "Seconds,\nExported,today\n,\n\"run\",\"seconds\"\n\"a,\nb\",\"0.5\"\n2,\"1,250\"\n",
           "# a \" comment\n  run   seconds\n  1  0.5\n  2  1250\n",
           "Times of my runs\nseconds\n0.5\n1250\n",
           "tags,seconds\na;b,0.5\nc;d,1250\n",
           ",run,seconds,\n,#1,0.5,\n,#2,1250,\n",
       }) {
    EXPECT_THAT(seconds_in(saved), ElementsAre(0.5, 1250)) << saved;
  }
}

TEST(Table, NamesThePlaceAndTheCause) {
  EXPECT_INPUT_ERROR(seconds_in("a,seconds\n\"x\ny\",1\n\nb,NaN"),
                     "t.csv:5: column 2: 'NaN' is NaN");
  EXPECT_INPUT_ERROR(seconds_in("a,seconds\nb,\n"), "t.csv:2: column 2: a number is missing");
  EXPECT_INPUT_ERROR(seconds_in("a;seconds\nb;1.250\n"), "'1.250' is ambiguous");
  EXPECT_INPUT_ERROR(seconds_in("a\tseconds\nb\t1,250\n"), "'1,250' is ambiguous");
  EXPECT_INPUT_ERROR(seconds_in("seconds\n1,5\n2,5\n"), "t.csv:2: 2 cells, but the header");
  EXPECT_INPUT_ERROR(seconds_in("seconds,Seconds\n1,2\n"), "repeats the column");
  EXPECT_INPUT_ERROR(seconds_in("a,seconds\n1,\"2\n"), "t.csv:2: column 2: the quote is never");
  EXPECT_INPUT_ERROR(seconds_in("\n,,\n"), "the file is empty");
}

TEST(Table, SkipsATitleButNeverAShortRowOfValues) {
  EXPECT_EQ(table_of("Flows\n0,1\n1,0\n").start(), 1);
  EXPECT_EQ(table_of("Flows\nYear,2020\n,1,2\n1,0,1\n2,1,0\n").start(), 2);
  EXPECT_EQ(table_of("0\n1,0\n").start(), 0);
  EXPECT_EQ(table_of("a,b\nb,c,1\nc,a,2\n").start(), 0);
}

TEST(Cells, SemicolonsBetweenNumbersSeparateBelowAnyTitle) {
  EXPECT_EQ(detect_separator("Temp,C\n0;1,5\n1;2,5\n"), ';');
}

/// One character at a time.
std::optional<std::vector<std::string>> split_plainly(std::string_view row) {
  std::vector<std::string> cells(1);
  for (std::size_t at = 0; at < row.size() && row[at] != '\n'; ++at) {
    if (row[at] == ',') {
      cells.emplace_back();
    } else if (row[at] != '"' || !cells.back().empty()) {
      cells.back() += row[at];
    } else {
      for (++at; at < row.size() && (row[at] != '"' || row.substr(at, 2) == "\"\""); ++at) {
        at += row[at] == '"' ? 1 : 0;
        cells.back() += row[at];
      }
      if (at == row.size()) return std::nullopt;
    }
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

TEST(Cells, AnyRowIsSplitAsByAPlainLoop) {
  constexpr std::string_view kAlphabet = "aaaaaa\xAC\xA2\"\",,\n";
  Random random(2);
  for (int trial = 0; trial < 5000; ++trial) {
    std::vector<char> row(random.below(30));  // No byte beyond it may be read.
    for (char& c : row) c = kAlphabet[random.below(kAlphabet.size())];
    std::string_view text(row.data(), row.size());
    const auto expected = split_plainly(text);
    std::vector<std::string> cells;
    ASSERT_EQ(take_row(text, ',', cells) ? std::optional(cells) : std::nullopt, expected) << trial;
  }
}

TEST(Cells, AnyLabelIsWrittenAsTextAndReadsBack) {
  constexpr std::string_view kAlphabet = "a1=+-@'\",;#\t\n ";
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string label;
    for (int k = random.below(4); k > 0; --k) label += kAlphabet[random.below(kAlphabet.size())];
    label += 'z';
    label.erase(0, label.find_first_not_of(" \t"));
    const char separator = trial % 2 == 0 ? ',' : '\t';
    const Row row =
        table_of(fmt::format("a{0}b\n{1}{0}{1}\n", separator, label_cell(label))).row(1);
    ASSERT_EQ(row.width(), 2) << label;
    EXPECT_EQ(unguarded(row[0]), label);
    EXPECT_EQ(std::string_view("=+-@").find(row[1].front()), std::string_view::npos) << label;
  }
}

}  // namespace
}  // namespace qapx::io
