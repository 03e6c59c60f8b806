#include "qapx/app/sst/outcome.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/devices.hpp"
#include "qapx/io/sst/csv_rows.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/parallel/signals.hpp"

namespace qapx::app {
namespace {

constexpr std::size_t kMostListedAlarms = 1000;
constexpr double kPromisedShare = 0.99;

/// Adds the format's version to `event`, and returns it as a line of JSON.
std::string line_of(Json& event) {
  event["version"] = 1;
  return json_text(event);
}

const char* name_of(sst::Method method) { return method == sst::Method::ika ? "ika" : "exact"; }

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::set<int> windows_of(const std::deque<Track>& tracks) {
  std::set<int> windows;
  for (const Track& track : tracks) {
    for (const sst::Channel& channel : track.channels) windows.insert(channel.settings.window);
  }
  return windows;
}

/// An object with an entry for each stream. A name that comes again gets its stream's number.
template <class Values>
Json by_stream(const std::vector<std::string>& names, const Values& values) {
  Json::object_t object;
  std::unordered_set<std::string_view> seen;
  for (std::size_t k = 0; k < names.size(); ++k) {
    const bool is_new = seen.insert(names[k]).second;
    object.emplace_back(is_new ? names[k] : fmt::format("{} ({})", names[k], k + 1), values[k]);
  }
  return object;
}

bool missed_limit(const Track& track) {
  return track.limit > 0 && track.latencies.share_within() < kPromisedShare;
}

}  // namespace

SstOutcome::SstOutcome(const Invocation& call, const SstOptions& options,
                       const parallel::DeviceSet& devices, Feed& feed)
    : call_(call), options_(options), feed_(feed), job_(start_job(call, devices)), progress_(call) {
  if (options.events) {
    events_.emplace(*options.events, io::Output::Mode::append, parallel::SignalTrap::caught);
  }
  if (options.segment) recording_.emplace();
}

SstOutcome::~SstOutcome() = default;

Track& SstOutcome::add_track(std::vector<sst::Channel> channels,
                             const std::optional<std::string>& output, double limit,
                             const std::string& suffix) {
  const io::SeriesLayout& layout = feed_.layout();
  std::vector<int> uses(layout.streams.size());
  for (const sst::Channel& channel : channels) ++uses[channel.stream];
  std::vector<std::string> names;
  names.reserve(channels.size());
  for (const auto& [stream, settings] : channels) {
    names.push_back(layout.streams[stream] +
                    (uses[stream] > 1 ? fmt::format(":{}", settings.window) : suffix));
  }
  Track& track =
      tracks_.emplace_back(std::move(channels), names, limit,
                           sst::Detector(names.size(), options_.deviations, options_.detection),
                           sst::Latencies(limit), io::StreamTrace(names));
  if (output) {
    using Mode = io::Output::Mode;
    const bool live = io::is_pipe(options_.source.path) || options_.rate > 0;
    track.output.emplace(*output, live ? Mode::grow : Mode::replace, parallel::SignalTrap::caught)
        .write(io::csv_header(layout.time.value_or("row"), names));
  }
  return track;
}

void SstOutcome::report_plan(const sst::WindowPlan& plan, bool on_gpu) {
  plan_ = plan;
  const auto [brief, lengthy] = plan.windows;
  if (!plan.feasible) {
    call_.warn(fmt::format("no window can meet the limit here; using the least, {}", lengthy));
  } else if (brief == 0) {
    call_.note(fmt::format("window {} meets the limit", lengthy));
  } else {
    call_.note(fmt::format("windows {} and {} meet the limits", brief, lengthy));
    if (on_gpu && (plan.crossover == 0 || plan.crossover > lengthy)) {
      call_.warn("at these windows a CPU core is faster than the GPU");
    }
  }
}

void SstOutcome::begin() {
  io::describe_streams(job_);
  job_.instance = options_.source.path.filename().string();
  job_.algorithm = name_of(options_.choices.method);
  job_.parameters["scale"] = name_of(tracks_.front().channels.front().settings.scaling);
  job_.parameters["threshold"] = fmt::format("{}", options_.deviations);
  job_.parameters["detect"] = fmt::format("{}", fmt::join(options_.detection.kinds.names(), ","));
  job_.parameters["false_alarms"] = fmt::format("{}", options_.detection.false_alarms);
  job_.parameters["windows"] = fmt::format("{}", fmt::join(windows_of(tracks_), ","));
  if (options_.log) log_.emplace(*options_.log, job_);
  work_ = {};
}

bool SstOutcome::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception&) {
    feed_.stop();
    const std::scoped_lock lock(failure_mutex_);
    failure_ = std::current_exception();
    return false;
  }
}

void SstOutcome::write(std::optional<io::Output>& output, const std::string& text) {
  if (output && !attempt([&] { output->write(text); })) output.reset();
}

void SstOutcome::announce(const Track& track, const sst::Rows& rows,
                          const std::vector<sst::Alarm>& alarms) {
  std::string lines;
  for (const sst::Alarm& alarm : alarms) {
    if (!events_ && first_alarms_.size() == kMostListedAlarms) break;
    const sst::Channel& channel = track.channels[alarm.channel];
    Json event{{"event", "change"},
               {"stream", feed_.layout().streams[channel.stream]},
               {"row", alarm.row}};
    if (feed_.layout().time) event["time"] = rows.times[alarm.row - rows.first];
    event["onset"] = alarm.onset;
    event["score"] = alarm.score;
    event["threshold"] = alarm.threshold;
    event["window"] = channel.settings.window;
    event["kind"] = name_of(alarm.kind);
    event["size"] = alarm.size;
    lines += line_of(event);
    if (first_alarms_.size() < kMostListedAlarms) first_alarms_.push_back(std::move(event));
  }
  progress_.clear();
  write(events_, lines);
}

void SstOutcome::deliver(Track& track, const sst::Rows& rows, std::vector<double>& scores) {
  std::vector<sst::Alarm> alarms = track.detector.examine(rows, track.channels, scores);
  if (&track != &tracks_.front()) {  // Only the first track reports the monitors' alarms.
    std::erase_if(alarms, [](const sst::Alarm& alarm) { return alarm.kind != sst::Kind::sst; });
  }
  if (recording_ && !attempt([&] { recording_->add(rows, feed_.layout().time.has_value()); })) {
    recording_.reset();
  }
  if (track.output) {
    track.text.clear();
    io::append_csv(track.text, rows, feed_.layout().time.has_value(), scores,
                   options_.choices.method == sst::Method::ika);
    write(track.output, track.text);
  }
  if (log_) track.trace.add(rows, track.channels, scores, alarms);

  const std::scoped_lock lock(mutex_);
  if (!alarms.empty()) announce(track, rows, alarms);
  track.rows += rows.count();
  track.alarms += std::ssize(alarms);
  const double delivered = sst::now();
  const std::size_t width = track.channels.size();
  for (int row = 0; row < rows.count(); ++row) {
    const auto is_score = [](double score) { return !std::isnan(score); };
    if (std::ranges::any_of(std::span(scores).subspan(row * width, width), is_score)) {
      track.latencies.add(delivered - rows.arrivals[row]);
    }
  }
  if (&track == &tracks_.front() && progress_.due()) {
    progress_.show(-1, fmt::format("{} rows, {:.3g} scores a second, {}", track.rows,
                                   static_cast<double>(track.detector.scored()) / work_.seconds(),
                                   counted(track.alarms, "alarm")));
  }
}

void SstOutcome::deliver_segments(std::vector<std::vector<std::int64_t>> starts) {
  Track& track = tracks_.front();
  const std::vector<std::string>& times = recording_->times;
  std::string lines;
  for (int c = 0, next_stream = 0; c < std::ssize(track.channels); ++c) {
    if (track.channels[c].stream != next_stream) continue;
    for (const std::int64_t row : starts[next_stream]) {
      Json event{
          {"event", "segment"}, {"stream", feed_.layout().streams[next_stream]}, {"row", row}};
      if (!times.empty()) event["time"] = times[row];
      lines += line_of(event);
      track.trace.add_segment(c, row, times.empty() ? "" : times[row]);
    }
    ++next_stream;
  }
  progress_.clear();
  write(events_, lines);
  segments_ = std::move(starts);
}

void SstOutcome::adapt(Track& track, const sst::Settings& settings, bool overwhelmed) {
  const bool resized = settings != track.channels.front().settings;
  if (!resized && overwhelmed == track.overwhelmed) return;
  const std::scoped_lock lock(mutex_);
  progress_.clear();
  if (overwhelmed != std::exchange(track.overwhelmed, overwhelmed)) {
    call_.warn(fmt::format("no window can meet the limit of {} s at present", track.limit));
  }
  if (!resized) return;
  for (sst::Channel& channel : track.channels) channel.settings = settings;
  Json event{{"event", "window"},
             {"row", track.rows},
             {"window", settings.window},
             {"limit", track.limit}};
  write(events_, line_of(event));
}

void SstOutcome::write_log(bool signalled, double seconds) {
  std::vector<RunRecord> runs;
  for (const Track& track : tracks_) {
    RunRecord& run = runs.emplace_back();
    run.seconds = seconds;
    run.iterations = track.rows;
    run.evaluations = track.detector.scored();
    run.cost = track.alarms;
    run.stop_reason = signalled ? "signal" : "end";
    track.trace.fill(run);
  }
  log_->append(runs);
  log_->close();
}

void SstOutcome::warn_of_doubts() const {
  const io::Irregularities& found = feed_.irregularities();
  if (found.missing_values > 0) {
    call_.warn(
        fmt::format("{}; each {}", counted(found.missing_values, "missing value"),
                    feed_.layout().sparse ? "is passed over" : "repeats the value before it"));
  }
  if (found.gaps + found.repeated_times + found.backward_times > 0) {
    call_.warn(fmt::format("{}, {} and {}; the rows count as evenly spaced, in the order given",
                           counted(found.gaps, "gap"),
                           counted(found.repeated_times, "repeated time"),
                           counted(found.backward_times, "backward time")));
  }
  const bool guessed_keys = options_.source.keys.empty();
  const bool repeats = 2 * found.repeated_times >= std::max<std::int64_t>(2, tracks_.front().rows);
  if ((repeats || found.backward_times > 0) && !feed_.layout().sparse && guessed_keys)
    call_.warn("times come again; if a column names separate series, give --key");
  if (found.odd_times > 0) {
    call_.warn(fmt::format("{} without a readable time, such as a total, counted as samples",
                           counted(found.odd_times, "row")));
  }
  const io::SeriesLayout& layout = feed_.layout();
  const bool guessed = !layout.time && !options_.source.time && options_.source.streams.empty();
  if (guessed && layout.streams.size() > 1 && found.rises > 1 &&
      found.rises == tracks_.front().rows - 1) {
    call_.warn(fmt::format("{} rises in every row, and was scored; if it is the time, give --time",
                           io::excerpt(layout.streams.front())));
  }
  for (const Track& track : tracks_) {
    if (!track.detector.armed() || track.detector.scored() == 0) {
      if (parallel::SignalTrap::caught()) continue;
      call_.warn(fmt::format(
          "{} too few for {} with a window of {}; give a shorter --window{}",
          track.rows == 1 ? "1 row is" : fmt::format("{} rows are", track.rows),
          track.detector.scored() == 0 ? "a score" : "a threshold",
          track.channels.front().settings.window,
          layout.sparse && guessed_keys ? ", or --key none if this is one series" : ""));
    } else if (const std::vector<int> idle = track.detector.unarmed(); !idle.empty()) {
      call_.warn(fmt::format("too few samples for an alarm in {}, such as {}",
                             counted(std::ssize(idle), "stream"),
                             io::excerpt(track.names[idle.front()])));
    }
    if (missed_limit(track)) {
      call_.warn(fmt::format("only {:.1f}% of the scores came within {} s",
                             100 * track.latencies.share_within(), track.limit));
    }
  }
}

Json SstOutcome::json() const {
  const io::Irregularities& found = feed_.irregularities();
  const sst::Settings& settings = tracks_.front().channels.front().settings;
  Json result{{"method", job_.algorithm},
              {"scale", name_of(settings.scaling)},
              {"streams", feed_.layout().streams.size()},
              {"rows", tracks_.front().rows},
              {"window", settings.window},
              {"windows", windows_of(tracks_)},
              {"missing_values", found.missing_values},
              {"gaps", found.gaps},
              {"repeated_times", found.repeated_times},
              {"backward_times", found.backward_times},
              {"odd_times", found.odd_times},
              {"events", first_alarms_}};
  result["detect"] = options_.detection.kinds.names();
  const std::vector<std::string>& streams = feed_.layout().streams;
  if (options_.detection.monitored()) {
    result["false_alarms"] = options_.detection.false_alarms;
    result["periods"] =
        by_stream(streams, tracks_.front().detector.periods(tracks_.front().channels));
  }
  if (segments_) result["segments"] = by_stream(streams, *segments_);
  for (const Track& track : tracks_) {
    Json latency{{"median", track.latencies.quantile(0.5)},
                 {"p99", track.latencies.quantile(kPromisedShare)},
                 {"max", track.latencies.quantile(1)}};
    if (track.limit > 0) {
      latency["limit"] = track.limit;
      latency["within_limit"] = track.latencies.share_within();
      latency["window"] = track.channels.front().settings.window;
    }
    result[&track == &tracks_.front() ? "latency" : "long_latency"] = latency;
  }
  if (plan_) {
    const auto [brief, lengthy] = plan_->windows;
    Json& plan =
        result["plan"] = {{"feasible", plan_->feasible}, {"window", brief > 0 ? brief : lengthy}};
    if (brief > 0) {
      const auto terms = [](const sst::Interaction& f) { return Json{f.a0, f.a1, f.a2, f.a3}; };
      plan["long_window"] = lengthy;
      plan["crossover"] = plan_->crossover > 0 ? Json(plan_->crossover) : Json();
      plan["model"] = terms(plan_->models.brief);
      plan["long_model"] = terms(plan_->models.lengthy);
    }
  }
  result["devices"] = to_json(job_.hardware);
  return result;
}

Exit SstOutcome::finish(bool signalled) {
  const double seconds = work_.seconds();
  progress_.clear();
  Writes writes(call_, progress_);
  if (log_) writes.attempt([&] { write_log(signalled, seconds); });
  if (failure_) std::rethrow_exception(failure_);
  for (Track& track : tracks_) {
    if (track.output) writes.attempt([&] { track.output->close(); });
  }
  if (events_) writes.attempt([&] { events_->close(); });
  feed_.confirm();
  warn_of_doubts();
  if (options_.segment && !segments_) call_.warn("the job was stopped before --segment was done");

  std::int64_t scores = 0;
  std::int64_t alarms = 0;
  for (const Track& track : tracks_) {
    scores += track.detector.scored();
    alarms += track.alarms;
  }
  const bool armed = std::ranges::any_of(tracks_, [](auto& one) { return one.detector.armed(); });
  Json result = json();
  result["scores"] = scores;
  result["alarms"] = alarms;
  result["stop_reason"] = signalled ? "signal" : "end";
  std::string verdict = alarms > 0 ? counted(alarms, "alarm")
                        : armed    ? "no change"
                                   : "too short to tell";
  if (segments_) {
    std::int64_t starts = 0;
    for (const auto& rows : *segments_) starts += std::ssize(rows);
    verdict =
        fmt::format("{}, {} offline", counted(alarms, "alarm"), counted(starts, "change point"));
  }
  const std::string text = fmt::format(
      "{}, {}, window {}: {} ({} in {:.3g} s)",
      counted(std::ssize(feed_.layout().streams), "stream"), counted(tracks_.front().rows, "row"),
      fmt::join(windows_of(tracks_), " and "), verdict, counted(scores, "score"), seconds);
  call_.print_result(text + '\n', std::move(result), seconds);
  writes.confirm();
  if (signalled) return Exit::signalled;
  return std::ranges::any_of(tracks_, missed_limit) ? Exit::target_missed : Exit::done;
}

void print_no_rows(const Invocation& call) {
  call.print_result("", {{"rows", 0}, {"scores", 0}, {"alarms", 0}, {"stop_reason", "signal"}}, 0);
}

}  // namespace qapx::app
