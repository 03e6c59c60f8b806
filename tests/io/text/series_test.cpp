#include "qapx/io/sst/series.hpp"

#include <cmath>

#include <gmock/gmock.h>

#include "support/input_error.hpp"
#include "support/text_file.hpp"

namespace qapx::io {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// A file as the table that is scored, with a space between rows and nothing for NaN.
struct ReadSeries {
  explicit ReadSeries(const std::string& text, std::vector<std::string> keys = {},
                      std::vector<std::string> streams = {}) {
    const testing::TextFile file(text);
    const auto tell = [&](const std::string& line) { said += line + '\n'; };
    const auto reader = SeriesReader::open(
        {file.path, std::move(streams), {}, {}, tell, {}, std::move(keys), tell});
    names = reader->layout().streams;
    time = reader->layout().time.value_or("");
    for (sst::Record record; reader->next(record) == SeriesReader::Read::row;) {
      if (!times.empty()) values += ' ';
      times.push_back(record.time);
      for (std::size_t k = 0; k < record.values.size(); ++k) {
        if (k > 0) values += ',';
        if (!std::isnan(record.values[k])) values += fmt::format("{}", record.values[k]);
      }
    }
    missing = reader->irregularities().value_or(Irregularities()).missing_values;
  }

  std::vector<std::string> names;
  std::string time;
  std::vector<std::string> times;
  std::string values;
  std::string said;
  std::int64_t missing = 0;
};

/// `pattern` for each of four days, with the day as {0} and its date as {1}.
std::string days(std::string_view pattern) {
  std::string text;
  for (int day = 1; day <= 4; ++day) {
    text += fmt::format(fmt::runtime(pattern), day, fmt::format("2024-05-0{}", day));
  }
  return text;
}

TEST(LongSeries, StackedAndInterleavedRowsGiveOneTable) {
  const std::string flux =
      "#group,false,false,true,false,false,true\n#datatype,string,long,dateTime:RFC3339,"
      "dateTime:RFC3339,double,string\n#default,_result,,,,,\n,result,table,_start,_time,_value,_"
      "field\n";
  for (const std::string& text :
       {"sep=;\nSeries;Time;Value\n" + days("a;{1};{0}\n") + days("b;{1};2{0}\n"),
        "Time,Metric,Value\n" + days("{1},a,{0} W\n{1},b,2{0} %\n"),
        "entity_id,state,last_changed\n" + days("a,{0},{1}\n") + days("b,2{0},{1}\n"),
        ",tick,variable,value\n" + days("{0},{0},a,{0}\n") + days("1{0},{0},b,2{0}\n"),
        "variable,value\n" + days("a,{0}\n") + days("b,2{0}\n"),
        "where,reading,when\n" + days("a,{0},{1}\n") + days("b,2{0},{1}\n"),
        "date,what,level,note\n" + days("{1},a,{0},fine\n{1},b,2{0},n{0}\n"),
        days("0{0}/05/2024,a,{0}\n") + days("0{0}/05/2024,b,2{0}\n"),
        "Date,Time,pump,level\n" + days("2024-05-01,12:0{0},a,{0}\n2024-05-01,12:0{0},b,2{0}\n"),
        "name,time,v\n" + days("a,170000000{0},{0}\n") + "name,time,v\n" +
            days("b,170000000{0},2{0}\n"),
        fmt::format("{0}{1}\n{0}{2}", flux, days(",,0,2024-01-01,{1},{0},a\n"),
                    days(",,1,2024-01-01,{1},2{0},b\n")),
        ",result,table,_time,_value,_field\n" + days(",_result,0,{1},{0},a\n") +
            "\n,result,table,_field,_time,_value\n" + days(",_result,1,b,{1},2{0}\n")}) {
    const ReadSeries series(text);
    EXPECT_THAT(series.names, ElementsAre("a", "b")) << text;
    EXPECT_EQ(series.values, "1,21 2,22 3,23 4,24") << text;
    EXPECT_THAT(series.said, HasSubstr("long form")) << text;
  }
}

TEST(LongSeries, KeysKeepTheirOwnTimesAndAreNeverFilled) {
  const ReadSeries series(
      "entity_id,state,last_changed\ndoor,on,2024-05-01\ndoor,off,2024-05-02\n"
      "a,unknown,2024-05-01\na,1,2024-05-02\na,unavailable,2024-05-04\na,2,2024-05-05\n"
      "b,7,2024-05-03\nb,8,2024-05-05\nb,9,2024-05-06\n");
  EXPECT_THAT(series.names, ElementsAre("a", "b"));
  EXPECT_EQ(series.values, ", 1, ,7 , 2,8 ,9");
  EXPECT_EQ(series.times.at(2), "2024-05-03");
  EXPECT_EQ(series.missing, 2);
  EXPECT_THAT(series.said, HasSubstr("with no number are left out: 'door'"));
  EXPECT_EQ(ReadSeries("series,t,value\na,9,1\na,7,2\nb,8,3\nb,7,4\n").values, "1, ,3 2,4");
  EXPECT_EQ(ReadSeries("time,sensor,v\n" + days("{0}.0,a,1\n{0}.5,b,2\n")).values,
            "1, ,2 1, ,2 1, ,2 1, ,2");
}

TEST(LongSeries, SeveralKeysAndValuesNameTheStreams) {
  const std::string text =
      "time,rack,gpu_id,heat,load\n" + days("{1},r1,0,1,2\n{1},r1,1,3,4\n{1},r2,0,5,6\n");
  EXPECT_THAT(ReadSeries(text).names, ElementsAre("r1/0/heat", "r1/0/load", "r1/1/heat",
                                                  "r1/1/load", "r2/0/heat", "r2/0/load"));
  EXPECT_THAT(ReadSeries(text, {}, {"load"}).values, ::testing::StartsWith("2,4,6 "));
  EXPECT_THAT(ReadSeries(text, {}, {"r2/0/heat"}).names, ElementsAre("r2/0/heat"));
  EXPECT_THAT(ReadSeries(text, {"none"}).names, ElementsAre("gpu_id", "heat", "load"));
  EXPECT_THAT(ReadSeries("name,tags,time,mean\n" + days("cpu,\"host=a,dc=x\",170000000{0},1\n") +
                         days("cpu,\"host=b,dc=x\",170000000{0},2\n"))
                  .names,
              ElementsAre("host=a,dc=x", "host=b,dc=x"));
}

TEST(LongSeries, KeysMayLookLikeNumbersOrTimes) {
  for (const auto& [name, a, b] : {std::tuple("sensor", "28-0001", "28-0002"),
                                   {"unit", "1", "2"},
                                   {"mac", "12:34:56:aa:bb:01", "12:34:56:aa:bb:02"},
                                   {"room", "1A", "2B"}}) {
    const ReadSeries series(fmt::format("{},time,v\n", name) + days(a + std::string(",{0},{0}\n")) +
                            days(b + std::string(",{0},2{0}\n")));
    EXPECT_EQ(series.values, "1,21 2,22 3,23 4,24") << name;
  }
}

TEST(LongSeries, AFailedExportAndABadValueAreNamed) {
  const std::string head = ",result,table,_time,_value,_field\n" + days(",_result,0,{1},{0},a\n");
  EXPECT_INPUT_ERROR(ReadSeries(head + "\n,error,reference\n,out of memory,576\n"),
                     "t.csv:8: the export failed here: 'out of memory'");
  EXPECT_INPUT_ERROR(ReadSeries(head + ",_result,0,2024-05-05,high,a\n"),
                     "t.csv:6: column 5: 'high' is not a number");
}

TEST(WideSeries, LabelsAreNoKeys) {
  for (const std::string& text : {"time,v,phase\n" + days("{0},1,warm\n") + days("1{0},1,cold\n"),
                                  "time,v,state\n" + days("{0}.0,1,on\n{0}.5,1,off\n"),
                                  "time,v,note\n" + days("{0},1,ok\n{0},1,ok\n"),
                                  "year,v,half\n" + days("200{0},1,H1\n200{0},1,H2\n"),
                                  "time,v,place\n" + days("{0}.0,1,{0}A\n{0}.5,1,{0}B\n"),
                                  "time,v,name\n" + days("{0}.0,{0}0,ann\n{0}.5,{0}5,bob\n"),
                                  "time,v,seat\n" + days("{0}.0,1,{0}A\n{0}.5,1,1{0}A\n"),
                                  "time,v,every\n" + days("{0}.0,1,5 min\n{0}.5,1,5 min\n"),
                                  "time,v,cause\n" + days("{0}.0,1,unknown\n{0}.5,1,storm\n")}) {
    const ReadSeries series(text);
    EXPECT_THAT(series.names, ElementsAre("v")) << text;
    EXPECT_EQ(series.times.size(), 8) << text;
    EXPECT_THAT(series.said, HasSubstr("stream 'v'; left out: '")) << text;
  }
  EXPECT_THAT(ReadSeries("time,v,note\n" + days("{1},1,ok\n{1} 12:00,1,ok\n") + "Total,8,\n").names,
              ElementsAre("v"));
  EXPECT_EQ(ReadSeries("time,a,b\n" + days("{1},1,2\n")).said, "");
  EXPECT_EQ(
      ReadSeries("time,v,state\n" + days("{0}.0,1,on\n{0}.5,2,off\n"), {"state"}).names.size(), 2);
}

TEST(WideSeries, DatesAreTheTimeWhereverTheyStand) {
  for (const std::string& text :
       {"v,seen\n" + days("{0},{1}\n"), ",v,seen\n" + days("{0},{0},{1}\n"),
        "ip,seen,v\n" + days("10.0.0.1,0{0}.05.2024 12:00,{0}\n"),
        "v;seen\n" + days("{0};May {0}, 2024\n")}) {
    const ReadSeries series(text);
    EXPECT_EQ(series.time, "seen") << text;
    EXPECT_EQ(series.values, "1 2 3 4") << text;
    EXPECT_THAT(series.said, HasSubstr("time 'seen'"));
  }
  EXPECT_INPUT_ERROR(ReadSeries("v,from,to\n" + days("1,{1},{1}\n")), "choose with --time");
}

TEST(WideSeries, UnitsAreConvertedOrRefused) {
  EXPECT_EQ(ReadSeries("Time,heat,wait,n\n1,20.5 °C,640 ms,1\n2,21 °C,1.3 s,2\n3,,0,3\n").values,
            "20.5,640,1 21,1300,2 ,0,3");
  EXPECT_EQ(ReadSeries("wait\n640 ms\n1.3 s\n").values, "640 1300");
  EXPECT_EQ(ReadSeries("size,rain\n1 KiB,2 mm\n1 MiB,3 mm\n").values, "1,2 1024,3");
  EXPECT_EQ(ReadSeries("t;v\n1;1,250 kW\n2;980,5 W\n").values, "1.25 0.9805");
  EXPECT_EQ(ReadSeries("time,v\n1,unavailable\n2,5\n").values, " 5");
  EXPECT_INPUT_ERROR(ReadSeries("time,v,n\n1,20 °C,1\n2,70 °F,2\n"),
                     "t.csv:3: column 2: '70 °F' cannot be compared with values in '°C'");
}

TEST(WideSeries, ADecimalCommaIsBlamedOnlyWhereItMayBe) {
  EXPECT_INPUT_ERROR(ReadSeries("t,v\n1,2\n2,2,5\n"), "decimal comma");
  EXPECT_THAT(testing::input_error_of([] { ReadSeries("t,v\n1,2.5\n2,2.5,door\n"); }),
              ::testing::AllOf(HasSubstr("t.csv:3: 3 cells"), Not(HasSubstr("decimal"))));
}

TEST(Series, TheLimitOfStreamsIsExact) {
  std::string row;
  std::string keyed = "series,time,value\n";
  for (int k = 0; k < sst::kMostStreams; ++k) {
    row += "1,";
    keyed += fmt::format("k{},1,1\n", k);
  }
  EXPECT_EQ(ReadSeries("12:00," + row + "note\n").names.size(), sst::kMostStreams);
  EXPECT_INPUT_ERROR(ReadSeries(row + "1\n"), "the limit is 100000 streams");
  EXPECT_INPUT_ERROR(ReadSeries(keyed + "last,1,1\n"), "t.csv:100002: another series starts here");
}

}  // namespace
}  // namespace qapx::io
