#include "qapx/io/tune/program.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <system_error>

#include "qapx/core/error.hpp"
#include "qapx/core/tune/detail/names.hpp"
#include "qapx/io/report/markup.hpp"
#include "qapx/io/tune/detail/gpus.hpp"
#include "qapx/io/tune/detail/printed_cost.hpp"
#include "qapx/io/tune/process.hpp"
#include "qapx/io/tune/values.hpp"

namespace qapx::io {
namespace {

namespace fs = std::filesystem;
using tune::Measurement;
using tune::Status;

constexpr std::uintmax_t kMostOutput = std::uintmax_t{1} << 26;
constexpr double kShortestAbort = 0.1;  ///< Seconds. Below it, a late start could end a good trial.

/// Replaces each {NAME} by its value. A value is inserted as it is, and is not expanded again.
std::string substitute(std::string_view word, const std::map<std::string, std::string>& values) {
  std::string result;
  while (!word.empty()) {
    const std::size_t open = word.starts_with("{{") ? 2 : word.starts_with('{') ? 1 : 0;
    const std::string_view rest = word.substr(open);
    const std::string name(rest.begin(), std::ranges::find_if_not(rest, tune::detail::in_name));
    const bool closed = rest.substr(name.size()).starts_with(std::string(open, '}'));
    if (open == 0 || name.empty() || !closed) {
      result += word.front();
      word.remove_prefix(1);
      continue;
    }
    if (open == 1 && !values.contains(name)) {
      throw InputError("{{{0}}} is no parameter or feature; for the text itself write {{{{{0}}}}}",
                       name);
    }
    result += open == 1 ? values.at(name) : '{' + name + '}';
    word.remove_prefix(name.size() + 2 * open);
  }
  return result;
}

std::uintmax_t size_of(const fs::path& path) {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(path, missing);
  return missing ? 0 : size;
}

/// Raw bytes, since a program may print anything.
std::string read_start(const fs::path& path, std::uintmax_t most) {
  std::string bytes(std::min(size_of(path), most), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

/// The first line that speaks of an error, or else the last.
std::string complaint(const fs::path& errors) {
  const std::string text = read_start(errors, 1 << 20);
  std::string_view telling;
  for_each_labelled(text, "", [&](std::string_view line, std::string_view) {
    if (telling.find("error") == std::string_view::npos && !trim(line).empty()) telling = line;
  });
  return telling.empty() ? "" : ": " + shorten(trim(telling), 200);
}

/// What the check compares. The line that holds the cost differs from run to run, and is left out.
std::string checked_part(std::string_view output, const Program& program) {
  const std::string label = program.check_label.value_or("");
  const auto cost = program.cost_label
                        ? detail::read_cost(output, *program.cost_label, program.comma)
                        : std::nullopt;
  std::string part;
  for_each_labelled(output, label, [&](std::string_view line, std::string_view rest) {
    if (label.empty() && cost && cost->line.data() == line.data()) return;
    part.append(rest) += '\n';
  });
  return part;
}

}  // namespace

CommandWords parse_command(std::string_view text, std::span<const std::string> names) {
  std::map<std::string, std::string> known{{"dir", ""}, {"rank", ""}, {"local_rank", ""}};
  for (const std::string& name : names) known[name];
  CommandWords command;
  for (const Word& word : split_words(text)) {
    const bool redirects = word.text.find_first_of("<>") <= 1 || word.text.ends_with(';');
    if (!word.quoted && (redirects || word.text.find_first_not_of("|&") == std::string::npos)) {
      throw InputError("{} needs a shell, and commands run without one; put it in a script",
                       excerpt(word.text));
    }
    substitute(word.text, known);
    command.push_back(word.text);
  }
  if (command.empty()) throw InputError("the command is empty");
  return command;
}

ProgramRunner::ProgramRunner(const Program& program, const tune::Space& space, int rank,
                             int local_rank, std::function<void(std::string_view)> show)
    : program_(program), space_(space), show_(std::move(show)), local_rank_(local_rank) {
  std::string name = fs::absolute(fs::temp_directory_path() / "qapx-tune-XXXXXX");
  if (::mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make the folder " + name);
  }
  scratch_ = name;
  fs::create_directory(scratch_ / "dir");
  fixed_ = {{"dir", scratch_ / "dir"},
            {"rank", std::to_string(rank)},
            {"local_rank", std::to_string(local_rank)}};
}

ProgramRunner::~ProgramRunner() {
  std::error_code ignored;
  fs::remove_all(scratch_, ignored);
}

void ProgramRunner::assign_gpus(int ranks_on_node, std::span<const int> wanted) {
  const auto names_rank = [](const std::string& word) {
    return word.find("{local_rank}") != std::string::npos ||
           word.find("{rank}") != std::string::npos;
  };
  const bool chooses = std::ranges::any_of(program_.build, names_rank) ||
                       std::ranges::any_of(program_.run, names_rank);
  if (chooses || (ranks_on_node == 1 && wanted.empty())) return;
  gpu_variables_ = detail::select_gpus(detail::own_environment(), local_rank_, wanted);
}

std::vector<std::string> ProgramRunner::expand(const CommandWords& command,
                                               const tune::Setting& setting) const {
  std::map<std::string, std::string> values = fixed_;
  for (std::size_t k = 0; k < setting.size(); ++k) {
    values[space_.column(k).name] = space_.column(k).text(setting[k]);
  }
  std::vector<std::string> words;
  for (const std::string& word : command) {
    std::string filled = substitute(word, values);
    if (!filled.empty() || word.empty()) words.push_back(std::move(filled));
  }
  return words;
}

Measurement ProgramRunner::execute(const CommandWords& command, const tune::Request& request,
                                   double limit) {
  Launch launch{expand(command, request.setting),
                fs::absolute(program_.file).parent_path(),
                scratch_ / "output",
                scratch_ / "errors",
                {},
                gpu_variables_};
  const auto floods = [&] { return size_of(launch.output) + size_of(launch.errors) > kMostOutput; };
  launch.give_up = [&](double seconds) {
    return seconds > std::min(limit, program_.timeout) || request.cancelled() || floods();
  };
  const Ending ending = run_process(launch);
  output_ = read_start(launch.output, kMostOutput);
  const auto ended = [&](Status status, std::string message) {
    return Measurement{status, ending.seconds, ending.seconds, 0, std::move(message)};
  };
  if (floods()) return ended(Status::crashed, "it printed more than 64 MiB");
  // A scheduler signals every process of a job, so an early end then says nothing of the setting.
  if (request.cancelled()) return ended(Status::interrupted, "");
  if (ending.succeeded()) return ended(Status::ok, "");
  switch (ending.kind) {
    case Ending::Kind::given_up:
      if (limit < program_.timeout) return ended(Status::aborted, "");
      return ended(Status::timed_out, fmt::format("no end within {} s", program_.timeout));
    case Ending::Kind::signalled:
      return ended(Status::crashed, ::strsignal(ending.code) + complaint(launch.errors));
    case Ending::Kind::exited:
      return ended(Status::crashed,
                   fmt::format("exit {}{}", ending.code, complaint(launch.errors)));
    default:
      break;
  }
  const std::string why = fmt::format("cannot start {}: {}", printable(command.front()),
                                      std::generic_category().message(ending.code));
  if (command.front().find('{') != std::string::npos) return ended(Status::crashed, why);
  throw InputError("{}: {}; commands run in that file's folder", program_.file.string(), why);
}

Measurement ProgramRunner::build_and_run(const tune::Request& request) {
  double setup = 0;
  if (std::vector<std::string> build = expand(program_.build, request.setting); build != built_) {
    built_.clear();
    const Measurement made = execute(program_.build, request, tune::kUnlimited);
    if (made.status == Status::interrupted) return {Status::interrupted};
    if (made.status != Status::ok) return {Status::build_failed, 0, 0, made.seconds, made.message};
    built_ = std::move(build);
    setup = made.seconds;
  }
  Measurement result = execute(program_.run, request, std::max(request.limit, kShortestAbort));
  result.setup = setup;
  if (result.status == Status::ok && program_.cost_label) take_cost(request.setting, result);
  return result;
}

void ProgramRunner::take_cost(const tune::Setting& setting, Measurement& result) {
  const std::string label = program_.cost_label.value_or("");
  const auto refusal = [&](const std::string& why) {
    return InputError("{}: {}: the cost {}", program_.file.string(),
                      printable(space_.describe(setting)), why);
  };
  const auto reading = detail::read_cost(output_, label, program_.comma);
  if (reading && !reading->fault.empty()) throw refusal(reading->fault);
  if (!reading || !reading->value || std::abs(*reading->value) >= 1e100) {
    result.status = Status::no_cost;
    result.message =
        "it printed no finite number" + (label.empty() ? "" : " after " + excerpt(label));
    return;
  }
  detail::Unit unit = reading->quantity.unit;
  // A word that only repeats the setting is no unit.
  for (std::size_t k = 0; k < setting.size() && !unit.known; ++k) {
    if (space_.column(k).text(setting[k]).starts_with(unit.name)) unit = {};
  }
  if (program_.unit == "") unit = {};
  if (first_unit_.empty()) first_unit_ = unit.name;
  const detail::Unit wanted = detail::unit_named(program_.unit.value_or(first_unit_));
  if (program_.unit && (unit.name.empty() || (!unit.known && unit.name != "m"))) unit = wanted;
  const std::optional<double> cost = detail::convert(*reading->value, unit, wanted);
  if (!cost && program_.unit)
    throw refusal(detail::why_not_comparable(reading->text, unit, wanted));
  result.cost = cost.value_or(*reading->value);
  result.unit = cost ? wanted.name : unit.name;
  if (program_.comma == Comma::unknown) result.printed = reading->quantity.numeral;
}

Measurement ProgramRunner::measure(const tune::Request& request) {
  const tune::Situation situation = space_.situation_of(request.setting);
  std::optional<Measurement> result;
  if (program_.check_label && !references_.contains(situation)) {
    tune::Request usual = request;
    usual.setting = space_.moved(space_.defaults, situation);
    usual.limit = tune::kUnlimited;
    Measurement reference = build_and_run(usual);
    if (reference.status == Status::interrupted) return reference;
    const std::string part = checked_part(output_, program_);
    if (reference.failed() || part.find_first_not_of(" \t\r\n") == std::string::npos) {
      throw InputError("{}: the check needs the output of the default setting {}: {}",
                       program_.file.string(), space_.describe(usual.setting),
                       reference.failed() ? reference.message : "it printed nothing to compare");
    }
    references_[situation] = part;
    if (usual.setting == request.setting) result = reference;
  }
  if (!result) result = build_and_run(request);
  if (result->status == Status::ok && program_.check_label) {
    if (const auto found = difference(checked_part(output_, program_), references_[situation],
                                      program_.tolerance)) {
      result->status = Status::wrong_output;
      result->message = printable(*found);
    }
  }
  if (result->status == Status::ok && request.phase == tune::Phase::use) show_(output_);
  return *result;
}

}  // namespace qapx::io
