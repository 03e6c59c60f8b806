// Running an outside command, without a shell, so that nothing of it outlives the call.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace qapx::io {

struct Launch {
  std::vector<std::string> words;
  std::filesystem::path folder;  ///< Its working directory.
  std::filesystem::path output;  ///< The file that takes its standard output.
  std::filesystem::path errors;
  /// Asked every few milliseconds, with the seconds so far, whether to end the command.
  std::function<bool(double)> give_up;
  std::map<std::string, std::string> variables{};  ///< Set on top of the inherited ones.
};

struct Ending {
  enum class Kind { exited, signalled, given_up, not_started };

  Kind kind = Kind::exited;
  int code = 0;  ///< The exit status, the signal, or errno.
  double seconds = 0;

  [[nodiscard]] bool succeeded() const { return kind == Kind::exited && code == 0; }
};

/// The command has a process group of its own, which is killed when it ends or is given up. It gets
/// no input, and none of the variables through which an MPI launcher would claim it as a rank.
Ending run_process(const Launch& launch);

}  // namespace qapx::io
