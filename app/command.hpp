// What every command shares: its description, the common options and its two output streams.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>
#include <nlohmann/json_fwd.hpp>

#include "qapx/core/number.hpp"
#include "qapx/core/stopwatch.hpp"
#include "qapx/parallel/communicator.hpp"

namespace qapx::app {

namespace po = boost::program_options;
using Json = nlohmann::ordered_json;

enum class Exit { done = 0, fault = 1, bad_input = 2, target_missed = 3, signalled = 4 };

/// One invocation of a command, with its parsed options.
struct Invocation {
  const parallel::Communicator& world;
  Stopwatch process;
  std::string command_line;
  po::variables_map options;
  std::vector<std::string> arguments;  ///< The words that are not options.
  mutable bool prints_file = false;    ///< An output goes to standard output: see FileRoles.

  [[nodiscard]] bool flag(const char* name) const { return options[name].as<bool>(); }

  /// The option's value, if it was given or has a default.
  template <class T>
  [[nodiscard]] std::optional<T> get(const char* name) const {
    if (options.count(name) == 0) return std::nullopt;
    return options[name].as<T>();
  }

  /// The value of --seed, if given.
  [[nodiscard]] std::optional<std::uint64_t> seed() const;

  /// Prints a line on rank 0's standard error, unless --quiet is given.
  void note(std::string_view message) const;

  /// Prints a line on rank 0's standard error, even with --quiet.
  void warn(std::string_view message) const;

  /// Warns of each of the options `names` that was given, though `purpose` has no use for it.
  void warn_if_given(std::string_view purpose, std::initializer_list<const char*> names) const;

  /// Returns `result` with the JSON keys added that every command has.
  [[nodiscard]] Json completed(Json result, double seconds) const;

  /// Prints the result on rank 0's standard output: `text`, or with --json the `completed` object
  /// `result`. If a file goes there, `text` becomes a note.
  void print_result(std::string_view text, Json result, double seconds) const;
};

struct Command {
  std::string_view name;
  std::string_view arguments;  ///< As in the usage line, such as "INSTANCE SOLUTION".
  std::string_view summary;
  std::string_view examples;
  /// Whether all ranks take part. If not, `run` is called on rank 0 alone and may simply throw.
  /// If so, it may throw only what all ranks throw: see Communicator::agree.
  bool collective;
  void (*add_options)(po::options_description&);
  Exit (*run)(const Invocation&);
  std::string (*more_help)() = nullptr;
};

/// The JSON text, with a final newline. Without an `indent` it is one line. Invalid UTF-8 is
/// replaced.
std::string json_text(const Json& value, int indent = -1);

Json to_json(const Number& number);

}  // namespace qapx::app
