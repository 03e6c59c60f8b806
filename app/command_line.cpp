#include "qapx/app/command_line.hpp"

#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>
#include <sstream>

#include <boost/program_options/parsers.hpp>
#include <boost/program_options/positional_options.hpp>

#include "qapx/app/commands.hpp"
#include "qapx/app/detail/config_file.hpp"
#include "qapx/app/detail/watchdog.hpp"
#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/core/version.hpp"

namespace qapx::app {
namespace {

constexpr unsigned kHelpWidth = 100;

po::options_description common_options() {
  po::options_description options("Options of every command", kHelpWidth);
  auto add = options.add_options();
  add("help,h", po::bool_switch(), "show this help");
  add("version", po::bool_switch(), "show the version");
  add("seed", text_value("N"),
      "seed of the random numbers (default: solve, map and tune draw one; else fixed)");
  add("config", text_value("FILE"),
      "read options from lines of 'name = value'; the command line wins");
  add("quiet,q", po::bool_switch(), "print no progress or notes");
  add("json", po::bool_switch(), "print the result as one JSON object");
  add("output,o", text_value("FILE"),
      "write the result to FILE; - is standard output, and .gz packs it");
  add("log", text_value("FILE.h5"), "append the runs to an HDF5 log");
  add("overwrite", po::bool_switch(), "let an output replace a run log or a checkpoint");
  add("devices", text_value("0,1"), "GPUs that each rank drives (default: one, by local rank)");
  return options;
}

/// Removes the command's name from `words`.
const Command& take_command(std::vector<std::string>& words) {
  for (const Command* command : kCommands) {
    if (!words.empty() && words.front() == command->name) {
      words.erase(words.begin());
      return *command;
    }
  }
  return *kCommands.front();
}

std::string help(const Command& command, const po::options_description& options) {
  std::ostringstream text;
  text << fmt::format("Usage: qapx {} {} [OPTIONS]\n{}\n\nExamples:\n{}\n", command.name,
                      command.arguments, command.summary, command.examples);
  if (&command == kCommands.front()) {
    text << fmt::format("Commands ({} is the default; each has its own --help):\n", command.name);
    for (const Command* other : kCommands) {
      text << fmt::format("  {:<10}{}\n", other->name, other->summary);
    }
  }
  if (command.more_help != nullptr) text << command.more_help();
  text << options;
  return text.str();
}

void parse(const Command& command, const std::vector<std::string>& words,
           const po::options_description& options, Invocation& call) {
  po::options_description all;
  all.add(options).add_options()("argument", po::value(&call.arguments));
  po::positional_options_description positional;
  positional.add("argument", -1);
  // An abbreviation that works today would break when a later release adds an option.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    po::store(po::command_line_parser(words).options(all).positional(positional).style(style).run(),
              call.options);
    if (const auto path = call.get<std::string>("config"))
      detail::apply_config(*path, options, call);
    po::notify(call.options);
  } catch (const po::error& error) {
    throw InputError("{}; see qapx {} --help", error.what(), command.name);
  }
}

Exit dispatch(Invocation& call, std::vector<std::string> words) {
  const Command& command = take_command(words);
  po::options_description options(kHelpWidth);
  po::options_description own(fmt::format("Options of {}", command.name), kHelpWidth);
  command.add_options(own);
  if (!own.options().empty()) options.add(own);
  options.add(common_options());
  parse(command, words, options, call);

  if (call.flag("help") || call.flag("version")) {
    const std::string text =
        call.flag("help") ? help(command, options) : fmt::format("qapx {}\n", version());
    if (call.world.is_root()) std::fputs(text.c_str(), stdout);
    return Exit::done;
  }
  const std::jthread watch = detail::watch_for_interrupt(call);
  if (command.collective) return command.run(call);
  Exit exit = Exit::done;
  call.world.on_root([&] { exit = command.run(call); });
  call.world.broadcast(exit);
  return exit;
}

std::string as_flag(std::string_view member) {
  std::string flag = fmt::format("--{}", member);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

void print_error(const std::exception& error) {
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  std::fprintf(stderr, "qapx: error: %s\n", no_memory ? "out of memory" : error.what());
}

}  // namespace

Exit run_command_line(const parallel::Communicator& world, const Stopwatch& process,
                      std::vector<std::string> words) {
  spell_options_with(as_flag);
  Invocation call{world, process, "qapx", {}, {}};
  for (const std::string& word : words) call.command_line += ' ' + word;
  try {
    return dispatch(call, std::move(words));
  } catch (const InputError& error) {
    if (world.is_root()) print_error(error);
    return Exit::bad_input;
  } catch (const parallel::AgreedFault& error) {
    if (world.is_root()) print_error(error);
    return Exit::fault;
  } catch (const std::exception& error) {
    // The other ranks know nothing of this one, and would wait for ever.
    print_error(error);
    if (world.size() > 1) MPI_Abort(world.handle(), static_cast<int>(Exit::fault));
    return Exit::fault;
  }
}

}  // namespace qapx::app
