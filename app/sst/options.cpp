#include "qapx/app/sst/options.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/sst/alarms.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/text/numeral.hpp"

namespace qapx::app {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t kMostWindows = 16;

/// The numbers between commas, with 0 for an item that is not a number.
std::vector<double> numbers_in(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view item : list_items(text)) {
    const auto number = io::parse_number(item);
    numbers.push_back(number ? to_double(*number) : 0);
  }
  return numbers;
}

sst::Method method_of(const Invocation& call) {
  const std::string word = call.get<std::string>("method").value_or("ika");
  if (word != "ika" && word != "exact") throw InputError("--method {}: give ika or exact", word);
  return word == "ika" ? sst::Method::ika : sst::Method::exact;
}

sst::Detection detection_of(const Invocation& call) {
  const std::optional<double> rate = amount(call, "false-alarms");
  sst::Detection detection = sst::Detection::by_default(given(call, "threshold"), rate.has_value());
  detection.false_alarms = rate.value_or(detection.false_alarms);
  if (const auto list = call.get<std::string>("detect")) {
    detection.kinds = {};
    for (const std::string_view name : list_items(*list)) detection.kinds.add(name);
  } else if (!detection.monitored()) {
    call.note(
        "--threshold is the score's, so only its alarms are raised; --detect all adds others");
  }
  if (!detection.monitored())
    call.warn_if_given("--detect sst, which has --threshold", {"false-alarms"});
  if (!detection.kinds.has(sst::Kind::sst))
    call.warn_if_given("--detect without sst", {"threshold"});
  detection.check();
  return detection;
}

sst::Choices choices_of(const Invocation& call) {
  const auto size = [&](const char* name, int most) {
    return static_cast<int>(count(call, name, most).value_or(0));
  };
  return {size("columns", sst::kMostWindow), size("lag", sst::kMostLag),
          size("rank", sst::kMostRank), method_of(call),
          sst::scaling_named(call.get<std::string>("scale").value_or("auto"))};
}

std::vector<SstOptions::Window> windows_of(const Invocation& call, const sst::Choices& choices) {
  std::vector<SstOptions::Window> windows;
  std::set<int> lengths;
  for (const std::string& word : call.get<Words>("window").value_or(Words())) {
    const std::size_t start = word.rfind('=') + 1;
    for (const double length : numbers_in(std::string_view(word).substr(start))) {
      if (length < 2 || length > choices.most_window() || length != std::floor(length)) {
        throw InputError("--window {}: give whole numbers from 2 to {}, as in 50 or cpu=50,200",
                         word, choices.most_window());
      }
      const int window = choices.with_window(static_cast<int>(length)).window;
      windows.push_back({word.substr(0, std::max<std::size_t>(start, 1) - 1), window});
      lengths.insert(window);
    }
  }
  if (lengths.size() > kMostWindows) {
    throw InputError("--window: {} different windows, but the limit is {}", lengths.size(),
                     kMostWindows);
  }
  return windows;
}

void read_latency_options(const Invocation& call, SstOptions& options) {
  options.rate = amount(call, "rate").value_or(0);
  if (const auto text = call.get<std::string>("latency")) {
    const std::vector<double> limits = numbers_in(*text);
    if (limits.size() > 2 || limits.front() <= 0 || limits.back() < limits.front()) {
      throw InputError("--latency {}: give seconds, or a short and a long limit, as in 0.01,5",
                       *text);
    }
    options.limits = {limits.size() == 2 ? limits.front() : 0, limits.back()};
    if (call.world.size() > 1) {
      throw InputError("--latency times one process and its device; start it without mpirun");
    }
    if (options.windows.size() > 1 ||
        (options.windows.size() == 1 && !options.windows.front().stream.empty())) {
      throw InputError("with --latency, give at most one --window: the longest that is wanted");
    }
    if (options.rate == 0 && !io::is_pipe(options.source.path)) {
      throw InputError("with --latency, a file needs --rate: the rows a second to replay it at");
    }
  }
  if (options.long_output && options.limits.brief == 0) {
    throw InputError("--long-output needs two limits, as in --latency 0.01,5");
  }
}

bool prints(const std::optional<std::string>& path) {
  return path && io::is_standard_output(*path);
}

}  // namespace

void add_sst_options(po::options_description& options) {
  auto add = options.add_options();
  add("detect", text_value("LIST"),
      "the kinds of alarm: level, variance, trend, novel, season, sst or all (all)");
  add("false-alarms", text_value("RATE"),
      "the most false alarms for each sample of a stream, of all kinds together (0.00005)");
  add("segment", po::bool_switch(), "at the end, also divide each whole stream into segments");
  add("window", po::value<Words>()->value_name("[NAME=]W"),
      "rows of the Hankel matrix, for all streams or the one named; repeat it or give a list for "
      "several (default: suggested)");
  add("columns", text_value("N"), "columns of the Hankel matrix (the window)");
  add("lag", text_value("L"), "rows between the past and the present (a third of the window)");
  add("rank", text_value("R"), "patterns that describe the past (5)");
  add("method", text_value("ika|exact"),
      "Krylov approximation, or full SVDs in double precision (ika)");
  add("scale", text_value("center|range|none"),
      "take the mean from the past of each score, map that past to [1, 2], or neither (default: "
      "center if the window is suggested from a period, and else range)");
  add("threshold", text_value("K"), "the score raises alarms K deviations above its usual (6)");
  add("stream", po::value<Words>()->value_name("COLUMN"),
      "score this column, by name or number; repeatable (default: all of numbers)");
  add("time", text_value("COLUMN|none"), "the column of times (default: detected)");
  add("key", po::value<Words>()->value_name("COLUMN|none"),
      "in long form, a column that names each row's series; repeatable (default: detected)");
  add("dataset", text_value("PATH"), "the array or the group of an HDF5 file (its root)");
  add("events", text_value("FILE"), "append the alarms' JSON lines here, not to standard output");
  add("latency", text_value("S[,S]"),
      "choose the longest window that is scored within S seconds; with two limits, a short one on "
      "the CPU and a long one on the device");
  add("long-output", text_value("FILE"), "with two limits, the long window's scores");
  add("rate", text_value("HZ"),
      "rows a second: a file is replayed so, and --latency plans for them");
}

SstOptions::SstOptions(const Invocation& call)
    : choices(choices_of(call)),
      windows(windows_of(call, choices)),
      deviations(amount(call, "threshold").value_or(sst::kUsualDeviations)),
      output(call.get<std::string>("output")),
      long_output(call.get<std::string>("long-output")),
      events(call.get<std::string>("events")),
      log(call.get<std::string>("log")),
      detection(detection_of(call)),
      segment(call.flag("segment")) {
  if (call.arguments.size() != 1) {
    throw InputError("give one file of series, or - for standard input: qapx sst series.csv");
  }
  call.warn_if_given("sst, which draws no random numbers", {"seed"});
  source.path = call.arguments.front();
  source.streams = call.get<Words>("stream").value_or(Words());
  source.time = call.get<std::string>("time");
  source.keys = call.get<Words>("key").value_or(Words());
  source.note = [&call](const std::string& uses) { call.note(uses); };
  source.dataset = call.get<std::string>("dataset");
  source.warn = [&call](const std::string& doubt) { call.warn(doubt); };
  read_latency_options(call, *this);
  if (segment && paced())
    throw InputError("--segment is for recorded series, and --latency for live ones");

  if (!events && !call.flag("json") && !prints(output) && !prints(long_output)) events.emplace("-");
}

}  // namespace qapx::app
