// qapx sst: rank 0 reads and writes, and all ranks score.
#include "qapx/sst.hpp"

#include <algorithm>
#include <future>

#include "qapx/app/commands.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/sst/detail/cutoff.hpp"
#include "qapx/app/sst/outcome.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/parallel/signals.hpp"
#include "qapx/parallel/sst/paced.hpp"

namespace qapx::app {
namespace {

void check_outputs(const Invocation& call, const SstOptions& options) {
  FileRoles files(call);
  files.input("the series", options.source.path.string());
  files.output("--events", options.events);
  files.output("--long-output", options.long_output);
  files.output("-o", options.output);
  files.store("--log", options.log);
  if (options.log) io::RunLog(*options.log, {}).close();
}

std::vector<sst::Channel> choose_channels(const Invocation& call, const SstOptions& options,
                                          Feed& feed) {
  const std::vector<std::string>& streams = feed.layout().streams;
  sst::Options wanted{.choices = options.choices};
  for (const auto& [name, length] : options.windows) {
    (name.empty() ? wanted.windows
                  : wanted.stream_windows[io::find_column(options.source, streams, "window", name)])
        .push_back(length);
  }
  return sst::choose_channels(wanted, static_cast<int>(streams.size()), [&] {
    if (io::is_pipe(options.source.path)) {
      call.note(fmt::format("waiting for {} rows to suggest a window; --window starts at once",
                            sst::kSuggestionRows));
    }
    const sst::Suggestion suggestion = feed.suggest_window().fitting(options.choices);
    const auto [window, period] = suggestion;
    call.note(
        fmt::format("suggested --window {} ({}), with --scale {}", window,
                    period > 0 ? fmt::format("the period is {} rows", period) : "no period shows",
                    name_of(suggestion.scaling(options.choices))));
    return suggestion;
  });
}

/// Ends the feed's thread before the queues that it fills, also after an exception.
struct Feeding {
  explicit Feeding(Feed& started) : feed(started) {}
  ~Feeding() { feed.finish(); }

  Feed& feed;
};

void follow_fixed(const Invocation& call, const SstOptions& options,
                  const parallel::DeviceSet& devices, std::optional<Feed>& feed,
                  std::optional<SstOutcome>& outcome, detail::Cutoff& cutoff) {
  std::vector<sst::Channel> channels;
  call.world.on_root([&] { channels = choose_channels(call, options, *feed); });
  Track* track = nullptr;
  std::optional<parallel::RowQueue> queue;
  std::optional<Feeding> feeding;
  const auto open = [&](int batch_rows) {
    const auto writing = cutoff.writing();
    track = &outcome->add_track(channels, options.output);
    outcome->begin();
    feeding.emplace(*feed);
    feed->start({&queue.emplace(batch_rows, sst::Scorer::kDepth)});
    cutoff.save_with(*feed, *outcome);
  };
  // If any rank has caught a signal, the others raise one too, so that rank 0 stops reading.
  const auto share_signals = [&] {
    const bool own = parallel::SignalTrap::caught();
    if (std::ranges::count(call.world.all_gather(int{own}), 1) > 0 && !own) std::raise(SIGUSR1);
  };
  sst::follow(Executor(call.world, devices), channels,
              {open, [&](double seconds) { return queue->take(seconds); },
               [&](const sst::Rows& rows, std::vector<double>& scores) {
                 const auto writing = cutoff.writing();
                 outcome->deliver(*track, rows, scores);
               },
               feed && feed->layout().sparse, share_signals, options.detection});
  if (!options.segment) return;

  const detail::Recording* recording = outcome ? outcome->recording() : nullptr;
  bool whole = recording != nullptr && !parallel::SignalTrap::caught();
  call.world.broadcast(whole);
  if (!whole) return;
  const detail::Recording none;
  const detail::Recording& series = recording != nullptr ? *recording : none;
  const int streams = feed ? static_cast<int>(feed->layout().streams.size()) : 0;
  auto starts = sst::segment(Executor(call.world, devices), series.samples, streams, series.day);
  const auto writing = cutoff.writing();
  if (outcome) outcome->deliver_segments(std::move(starts));
}

void follow_paced(const Invocation& call, const SstOptions& options,
                  const parallel::DeviceSet& devices, Feed& feed, SstOutcome& outcome,
                  detail::Cutoff& cutoff) {
  constexpr int kUsualMostWindow = 4096;
  const parallel::DeviceSlot& slot = devices.slots().front();
  if (devices.slots().size() > 1) call.warn("--latency uses only the first of the --devices");
  const int most = options.windows.empty()
                       ? std::min(kUsualMostWindow, options.choices.most_window())
                       : options.windows.front().length;
  const parallel::PacedJob job{options.choices,
                               static_cast<int>(feed.layout().streams.size()),
                               options.limits,
                               options.rate,
                               most,
                               feed.layout().sparse,
                               options.detection};
  call.note("timing windows");
  const sst::WindowPlan plan = parallel::measure_windows(slot, job);
  outcome.report_plan(plan, slot.device.traits().is_gpu());

  std::deque<parallel::PacedTrack> paced;
  std::vector<parallel::RowQueue*> queues;
  std::vector<Track*> tracks;
  const auto add = [&](sst::Engine engine, double limit, int window, bool second) {
    std::vector<sst::Channel> channels(job.streams, {0, options.choices.with_window(window)});
    for (int stream = 0; stream < job.streams; ++stream) channels[stream].stream = stream;
    queues.push_back(&paced.emplace_back(slot, engine, job, limit, window).queue());
    const auto writing = cutoff.writing();
    tracks.push_back(&outcome.add_track(channels, second ? options.long_output : options.output,
                                        limit, second ? ":long" : ""));
  };
  const bool paired = job.limits.brief > 0;
  if (paired) add(sst::Engine::core, job.limits.brief, plan.windows.brief, false);
  add(sst::Engine::device, job.limits.lengthy, plan.windows.lengthy, paired);

  const auto follow = [&](std::size_t k) {
    const auto deliver = [&](const sst::Rows& rows, std::vector<double>& scores,
                             const sst::Settings& settings, bool overwhelmed) {
      const auto writing = cutoff.writing();
      outcome.adapt(*tracks[k], settings, overwhelmed);
      outcome.deliver(*tracks[k], rows, scores);
    };
    try {
      paced[k].follow(deliver);
    } catch (...) {
      feed.stop();
      queues[k]->close();  // Otherwise the reader would block on it, and starve the other track.
      throw;
    }
  };
  const Feeding feeding{feed};
  {
    const auto writing = cutoff.writing();
    outcome.begin();
    feed.start(queues);
    cutoff.save_with(feed, outcome);
  }
  std::future<void> other =
      paired ? std::async(std::launch::async, follow, 0) : std::future<void>();
  follow(paced.size() - 1);
  if (paired) other.get();
}

Exit run_sst(const Invocation& call) {
  const parallel::Communicator& world = call.world;
  const parallel::SignalTrap signals{SIGINT, SIGTERM, SIGUSR1};
  const SstOptions options(call);
  const std::vector<int> wanted = wanted_devices(call);
  world.on_root([&] { check_outputs(call, options); });
  const parallel::DeviceSet devices = open_devices(world, wanted);
  announce_devices(call, devices);

  std::optional<Feed> feed;  // On rank 0, as is the outcome.
  std::optional<SstOutcome> outcome;
  std::optional<detail::Cutoff> cutoff(std::in_place, call);
  bool started = false;
  world.on_root([&] {
    started = !feed.emplace(options.source, options.rate).layout().streams.empty();
    if (started) outcome.emplace(call, options, devices, *feed);
  });
  world.broadcast(started);
  if (!started) {
    cutoff.reset();
    print_no_rows(call);
    return Exit::signalled;
  }
  if (options.paced()) {
    follow_paced(call, options, devices, *feed, *outcome, *cutoff);
  } else {
    follow_fixed(call, options, devices, feed, outcome, *cutoff);
  }
  cutoff.reset();
  Exit exit = Exit::done;
  world.on_root([&] { exit = outcome->finish(parallel::SignalTrap::caught()); });
  world.broadcast(exit);
  return exit;
}

}  // namespace

const Command kSst{
    "sst",
    "FILE",
    "Detect changes and anomalies in series, as their samples arrive.",
    "  qapx sst sensors.csv -o scores.csv --log run.h5     (qapx report draws it)\n"
    "  qapx sst history.csv --segment --json               (change points, offline)\n"
    "  tail -n +1 -f metrics.csv | qapx sst - --window 50\n"
    "  qapx sst export.csv --key host --key metric     (long form: a row per sample)\n"
    "  qapx sst feed.fifo --latency 0.01,5 --rate 100\n",
    true,
    add_sst_options,
    run_sst};

}  // namespace qapx::app
