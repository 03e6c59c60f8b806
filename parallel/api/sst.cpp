#include "qapx/sst.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/sst/detail/hold.hpp"
#include "qapx/core/sst/detail/segmentation.hpp"
#include "qapx/core/stopwatch.hpp"
#include "qapx/parallel/detail/call.hpp"
#include "qapx/parallel/sst/detail/segments.hpp"
#include "qapx/parallel/sst/driver.hpp"

namespace qapx::sst {
namespace {

/// The rows of an array, mended as those of a file are.
class ArrayRows {
 public:
  ArrayRows(std::span<const double> samples, int streams, int day = 0)
      : rest_(samples), held_(streams, std::numeric_limits<double>::quiet_NaN()), day_(day) {}

  Rows take(std::size_t most) {
    Rows rows;
    rows.first = taken_;
    rows.day = day_;
    rows.arrivals.resize(std::min(most, rest_.size() / held_.size()));
    for (int row = 0; row < rows.count(); ++row, rest_ = rest_.subspan(held_.size())) {
      std::ranges::transform(held_, rest_, held_.begin(), detail::hold);
      rows.values.insert(rows.values.end(), held_.begin(), held_.end());
    }
    taken_ += rows.count();
    rows.last = rest_.empty();
    return rows;
  }

 private:
  std::span<const double> rest_;
  std::vector<double> held_;
  int day_;
  std::int64_t taken_ = 0;
};

Suggestion suggest_for(std::span<const double> samples, int streams) {
  std::vector<Record> records;
  ArrayRows rows(samples, streams);
  while (records.size() < std::min<std::size_t>(kSuggestionRows, samples.size() / streams)) {
    records.push_back({{}, rows.take(1).values});
  }
  return suggest_window(records);
}

void check_samples(std::span<const double> samples, int streams, int day) {
  constexpr int kMostDay = 100'000'000;
  if (streams < 1 || streams > kMostStreams || samples.size() % streams != 0) {
    throw InputError("{} samples are no whole rows of {} streams, of which there are 1 to {}",
                     samples.size(), streams, kMostStreams);
  }
  parallel::detail::require_option(day >= 0 && day <= kMostDay, "day", day,
                                   fmt::format("a number from 0 to {}", kMostDay));
}

}  // namespace

std::vector<Channel> choose_channels(const Options& options, int streams,
                                     const std::function<Suggestion()>& suggest) {
  using parallel::detail::require_option;
  const Choices& choices = options.choices;
  require_option(choices.columns >= 0, "columns", choices.columns, "a number above 0");
  require_option(choices.rank >= 0, "rank", choices.rank, "a number above 0");
  require_option(choices.lag >= 0 && choices.lag <= kMostLag, "lag", choices.lag,
                 fmt::format("a number from 1 to {}", kMostLag));
  for (const auto& [stream, windows] : options.stream_windows) {
    require_option(stream >= 0 && stream < streams && !windows.empty(), "stream_windows", stream,
                   "windows for one of the streams");
  }
  std::vector<int> common = options.windows;
  Choices common_choices = choices;
  std::vector<Channel> channels;
  for (int stream = 0; stream < streams; ++stream) {
    const auto own = options.stream_windows.find(stream);
    const bool has_own = own != options.stream_windows.end();
    if (!has_own && common.empty()) {
      const Suggestion suggestion = suggest().fitting(choices);
      common = {suggestion.window};
      common_choices.scaling = suggestion.scaling(choices);
    }
    const std::vector<int>& windows = has_own ? own->second : common;
    for (auto window = windows.begin(); window != windows.end(); ++window) {
      if (std::find(windows.begin(), window, *window) == window)
        channels.push_back({stream, (has_own ? choices : common_choices).with_window(*window)});
    }
  }
  return channels;
}

void follow(const Executor& executor, std::vector<Channel> channels, const Stream& stream) {
  const std::function<bool()> never;
  const parallel::detail::Call call(executor, "qapx::sst::follow", never);
  executor.ranks().on_root([&] {
    if (channels.empty()) throw InputError("there is no channel to score");
    stream.detection.check();
  });
  parallel::StreamDriver driver(executor.ranks(), executor.devices(), std::move(channels),
                                stream.sparse, stream.detection);
  executor.ranks().on_root([&] { stream.open(driver.batch_rows()); });
  driver.pull(stream.take, stream.deliver, stream.between_batches);
}

Result score(const Executor& executor, std::span<const double> samples, int streams,
             const Options& options) {
  parallel::detail::Call call(executor, "qapx::sst::score", options.stop);
  const Stopwatch work;
  Result result;
  std::optional<ArrayRows> source;
  executor.ranks().on_root([&] {
    check_samples(samples, streams, options.day);
    parallel::detail::require_option(options.threshold > 0, "threshold", options.threshold,
                                     "a number above 0");
    result.channels =
        choose_channels(options, streams, [&] { return suggest_for(samples, streams); });
    result.missing_values =
        std::ranges::count_if(samples, [](double sample) { return !std::isfinite(sample); });
    result.scores.reserve(samples.size() / streams * result.channels.size());
    source.emplace(samples, streams, options.day);
  });

  const Detection detection = options.detection.value_or(
      Detection::by_default(options.threshold != kUsualDeviations, /*rate_given=*/false));
  Detector detector(result.channels.size(), options.threshold, detection);
  int batch_rows = 0;
  follow(executor, result.channels,
         {[&](int most) { batch_rows = most; },
          [&](double) {
            result.stopped = call.stopped();
            return result.stopped ? Rows{0, {}, {}, {}, true} : source->take(batch_rows);
          },
          [&](const Rows& rows, std::vector<double>& scores) {
            std::ranges::copy(detector.examine(rows, result.channels, scores),
                              std::back_inserter(result.alarms));
            result.scores.insert(result.scores.end(), scores.begin(), scores.end());
          },
          false,
          {},
          detection});
  result.periods = detector.periods(result.channels);
  result.seconds = work.seconds();
  call.finish();
  return result;
}

std::vector<std::vector<std::int64_t>> segment(const Executor& executor,
                                               std::span<const double> samples, int streams,
                                               int day) {
  const std::function<bool()> never;
  const parallel::detail::Call call(executor, "qapx::sst::segment", never);
  executor.ranks().on_root([&] {
    check_samples(samples, streams, day);
    detail::require_segmentable(samples.size());
  });
  return parallel::detail::segment_streams(executor.ranks(), samples, streams, day);
}

}  // namespace qapx::sst
