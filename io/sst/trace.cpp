#include "qapx/io/sst/trace.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "qapx/core/error.hpp"

namespace qapx::io {
namespace {

constexpr std::int64_t kMostRanges = 1024;
constexpr std::size_t kMostListedAlarms = 200;
constexpr const char* kVersionKey = "trace_version";
constexpr std::string_view kVersion = "1";

using Texts = std::vector<std::string>;
using Wholes = std::vector<std::int64_t>;
using Reals = std::vector<double>;

template <class Values>
const Values& column(const RunRecord& run, const std::string& table, const std::string& name) {
  if (run.tables.contains(table) && run.tables.at(table).contains(name)) {
    if (const auto* values = std::get_if<Values>(&run.tables.at(table).at(name))) return *values;
  }
  throw InputError("a job of streams in the log is damaged: it lacks {}/{}", table, name);
}

struct LoggedAlarms {
  const Texts& channel;
  const Texts& time;
  const Wholes& row;
  const Reals& score;
  const Reals& threshold;
  // A log without these has only alarms of the score.
  Texts kind;
  Wholes onset;
  Reals size;

  explicit LoggedAlarms(const RunRecord& run)
      : channel(column<Texts>(run, "alarms", "channel")),
        time(column<Texts>(run, "alarms", "time")),
        row(column<Wholes>(run, "alarms", "row")),
        score(column<Reals>(run, "alarms", "score")),
        threshold(column<Reals>(run, "alarms", "threshold")) {
    const bool named = run.tables.at("alarms").contains("kind");
    kind = named ? column<Texts>(run, "alarms", "kind") : Texts(row.size(), "sst");
    onset = named ? column<Wholes>(run, "alarms", "onset") : row;
    size = named ? column<Reals>(run, "alarms", "size") : score;
  }
};

/// An upright line at each start of a segment of the channel `name`.
void draw_segments(Chart& chart, const RunRecord& run, const std::string& name) {
  if (!run.tables.contains("segments") || chart.series.front().data.empty()) return;
  const auto [low, high] = std::ranges::minmax(chart.series.front().data, {}, &Datum::y);
  const auto& channels = column<Texts>(run, "segments", "channel");
  const auto& rows = column<Wholes>(run, "segments", "row");
  for (std::size_t k = 0, drawn = 0; k < rows.size() && drawn < kMostListedAlarms; ++k) {
    if (channels[k] != name) continue;
    const auto row = static_cast<double>(rows[k]);
    chart.series.push_back({drawn++ == 0 ? "Start of a segment" : "",
                            Mark::dashed,
                            kBlack,
                            {{row, low.y}, {row, high.y}}});
  }
}

void list_segments(Page& page, const RunRecord& run) {
  if (!run.tables.contains("segments")) return;
  const auto& channels = column<Texts>(run, "segments", "channel");
  const auto& rows = column<Wholes>(run, "segments", "row");
  const auto& times = column<Texts>(run, "segments", "time");
  const std::size_t listed = std::min(rows.size(), kMostListedAlarms);
  DataTable table{listed < rows.size() ? fmt::format("The first {} starts of segments", listed)
                                       : "Starts of segments",
                  {"Stream", "Row", "Time"},
                  {}};
  for (std::size_t k = 0; k < listed; ++k) table.rows.push_back({channels[k], rows[k], times[k]});
  page.add(table, "segments");
}

/// The channel whose ranges lie from `begin` to `end`.
void add_charts(Page& page, const RunRecord& run, std::size_t begin, std::size_t end) {
  const std::string& name = column<Texts>(run, "series", "channel")[begin];
  const auto& rows = column<Wholes>(run, "series", "row");
  const auto& lows = column<Reals>(run, "series", "low");
  const auto& highs = column<Reals>(run, "series", "high");
  const auto& scores = column<Reals>(run, "series", "score");
  Series samples{"Samples", Mark::line, kGrey};
  Series peaks{"Score", Mark::line, kGrey};
  for (std::size_t k = begin; k < end; ++k) {
    if (std::isnan(lows[k])) continue;  // The stream has no sample in these rows.
    const auto row = static_cast<double>(rows[k]);
    samples.data.push_back({row, lows[k]});
    if (highs[k] > lows[k]) samples.data.push_back({row, highs[k]});
    peaks.data.push_back({row, scores[k]});
  }
  std::map<std::string, Series> by_kind;
  for (int colour = 0; const std::string_view kind : sst::kKindNames) {
    by_kind[std::string(kind)] = {std::string(kind), Mark::squares, colour++};
  }
  Series on_scores = by_kind["sst"];
  const LoggedAlarms alarms(run);
  for (std::size_t k = 0, at = begin; k < alarms.row.size(); ++k) {
    if (alarms.channel[k] != name) continue;
    while (at + 1 < end && rows[at + 1] <= alarms.row[k]) ++at;
    const auto row = static_cast<double>(alarms.row[k]);
    const bool downwards = alarms.size[k] < 0 && alarms.kind[k] != "season";
    by_kind[alarms.kind[k]].data.push_back({row, downwards ? lows[at] : highs[at]});
    if (alarms.kind[k] == "sst") on_scores.data.push_back({row, alarms.score[k]});
  }
  const Axis across{"Row", Axis::Kind::from_zero};
  Chart of_samples{name, across, {"Value"}, {samples}};
  draw_segments(of_samples, run, name);
  for (const auto& [kind, marks] : by_kind) {
    if (!marks.data.empty()) of_samples.series.push_back(marks);
  }
  page.add(of_samples, "series");
  Chart of_scores{"Score of " + name, across, {"Score", Axis::Kind::from_zero}, {peaks}};
  if (!on_scores.data.empty()) of_scores.series.push_back(on_scores);
  page.add(of_scores, "score");
}

}  // namespace

StreamTrace::StreamTrace(std::vector<std::string> names)
    : names_(std::move(names)), ranges_(std::min(names_.size(), kMostChannels)) {}

void StreamTrace::Range::join(const Range& other) {
  *this = {std::fmin(low, other.low), std::fmax(high, other.high), std::fmax(score, other.score)};
}

void StreamTrace::add(const sst::Rows& rows, std::span<const sst::Channel> channels,
                      std::span<const double> scores, std::span<const sst::Alarm> alarms) {
  const std::size_t width = rows.values.size() / rows.count();
  for (int row = 0; row < rows.count(); ++row) {
    if (rows.first + row == kMostRanges * stride_) {
      stride_ *= 2;
      for (std::vector<Range>& ranges : ranges_) {
        for (std::size_t k = 0; k < kMostRanges / 2; ++k) {
          (ranges[k] = ranges[2 * k]).join(ranges[2 * k + 1]);
        }
        ranges.resize(kMostRanges / 2);
      }
    }
    for (std::size_t c = 0; c < ranges_.size(); ++c) {
      const double value = rows.values[row * width + channels[c].stream];
      const Range range{value, value, scores[row * channels.size() + c]};
      if ((rows.first + row) % stride_ == 0) ranges_[c].push_back(range);
      ranges_[c].back().join(range);
    }
  }
  for (const sst::Alarm& alarm : alarms) {
    if (alarms_.size() == kMostAlarms) break;
    alarms_.emplace_back(alarm, rows.times[alarm.row - rows.first]);
  }
}

void StreamTrace::add_segment(int channel, std::int64_t row, std::string time) {
  if (segments_.size() < kMostAlarms) segments_.emplace_back(channel, row, std::move(time));
}

void StreamTrace::fill(RunRecord& run) const {
  Columns& series = run.tables["series"] = {{"channel", Texts()},
                                            {"row", Wholes()},
                                            {"low", Reals()},
                                            {"high", Reals()},
                                            {"score", Reals()}};
  Columns& alarms = run.tables["alarms"] = {
      {"channel", Texts()},   {"time", Texts()}, {"row", Wholes()},   {"score", Reals()},
      {"threshold", Reals()}, {"kind", Texts()}, {"onset", Wholes()}, {"size", Reals()}};
  const auto put = []<class T>(Columns& table, const char* name, const T& value) {
    std::get<std::vector<T>>(table[name]).push_back(value);
  };
  for (std::size_t c = 0; c < ranges_.size(); ++c) {
    for (std::int64_t k = 0; const Range& range : ranges_[c]) {
      put(series, "channel", names_[c]);
      put(series, "row", k++ * stride_);
      put(series, "low", range.low);
      put(series, "high", range.high);
      put(series, "score", range.score);
    }
  }
  for (const auto& [alarm, time] : alarms_) {
    put(alarms, "channel", names_[alarm.channel]);
    put(alarms, "time", time);
    put(alarms, "row", alarm.row);
    put(alarms, "score", alarm.score);
    put(alarms, "threshold", alarm.threshold);
    put(alarms, "kind", std::string(name_of(alarm.kind)));
    put(alarms, "onset", alarm.onset);
    put(alarms, "size", alarm.size);
  }
  if (segments_.empty()) return;
  Columns& segments =
      run.tables["segments"] = {{"channel", Texts()}, {"row", Wholes()}, {"time", Texts()}};
  for (const auto& [channel, row, time] : segments_) {
    put(segments, "channel", names_[channel]);
    put(segments, "row", row);
    put(segments, "time", time);
  }
}

void describe_streams(JobRecord& job) {
  job.workload = kSstWorkload;
  job.parameters.emplace(kVersionKey, kVersion);
}

void add_streams(Page& page, const LoggedJob& logged) {
  const auto version = logged.job.parameters.find(kVersionKey);
  if (version == logged.job.parameters.end() || version->second != kVersion) {
    throw InputError("a job of streams in the log is of another version; use a newer qapx");
  }
  page.section("Changes in " + logged.job.instance);
  page.paragraph(logged.job.command);
  for (const RunRecord& run : logged.runs) {
    const std::int64_t raised = std::llround(to_double(run.cost));
    page.paragraph(fmt::format("{} rows and {} scores: {}.", run.iterations, run.evaluations,
                               raised == 0   ? "no alarm"
                               : raised == 1 ? "1 alarm"
                                             : fmt::format("{} alarms", raised)));
    const auto& names = column<Texts>(run, "series", "channel");
    const auto& rows = column<Wholes>(run, "series", "row");
    if (std::cmp_equal(std::ranges::count(rows, 0), StreamTrace::kMostChannels)) {
      page.paragraph(fmt::format("The log keeps the samples of the first {} streams at most.",
                                 StreamTrace::kMostChannels));
    }
    for (std::size_t begin = 0, end = 1; end <= names.size(); ++end) {
      if (end == names.size() || rows[end] == 0)
        add_charts(page, run, std::exchange(begin, end), end);
    }
    const LoggedAlarms alarms(run);
    const std::size_t listed = std::min(alarms.row.size(), kMostListedAlarms);
    DataTable table{
        std::cmp_less(listed, raised) ? fmt::format("The first {} alarms", listed) : "Alarms",
        {"Stream", "Row", "Time", "Score", "Threshold", "Kind", "Size", "Onset"},
        {}};
    for (std::size_t k = 0; k < listed; ++k) {
      table.rows.push_back({alarms.channel[k], alarms.row[k], alarms.time[k], alarms.score[k],
                            alarms.threshold[k], alarms.kind[k], alarms.size[k], alarms.onset[k]});
    }
    page.add(table, "alarms");
    list_segments(page, run);
  }
}

}  // namespace qapx::io
