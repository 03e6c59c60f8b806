#include "qapx/io/tune/process.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <future>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "qapx/core/stopwatch.hpp"
#include "qapx/io/tune/detail/environment.hpp"

namespace qapx::io {
namespace {

std::vector<std::string> environment_of(const Launch& launch) {
  detail::Environment environment = launch.variables;
  environment.merge(detail::without_launcher(detail::own_environment()));
  std::vector<std::string> entries;
  for (const auto& [name, value] : environment)
    entries.emplace_back(name).append("=").append(value);
  return entries;
}

/// Ends with a null pointer.
std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// Returns 0, or why the command could not be started.
int spawn(const Launch& launch, pid_t& child) {
  constexpr int kFresh = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, launch.output.c_str(), kFresh, 0600);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, launch.errors.c_str(), kFresh, 0600);
  ::posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t ignored;  // qapx ignores these, and a child would inherit that.
  ::sigemptyset(&ignored);
  ::sigaddset(&ignored, SIGPIPE);
  ::sigaddset(&ignored, SIGXFSZ);
  ::posix_spawnattr_setsigdefault(&attributes, &ignored);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> words = launch.words;
  std::vector<std::string> environment = environment_of(launch);
  const int error = ::posix_spawnp(&child, words.front().c_str(), &actions, &attributes,
                                   pointers_to(words).data(), pointers_to(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

Ending run_process(const Launch& launch) {
  if (launch.words.empty()) return {Ending::Kind::not_started, ENOENT};
  const Stopwatch clock;
  pid_t child = 0;
  if (const int error = spawn(launch, child); error != 0) return {Ending::Kind::not_started, error};

  // A thread waits, so that the time is exact. It leaves the child unreaped, which keeps the
  // group's number from being reused before the kill.
  std::future<Ending> ended = std::async(std::launch::async, [&] {
    siginfo_t info{};
    while (::waitid(P_PID, child, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    const auto kind = info.si_code == CLD_EXITED ? Ending::Kind::exited : Ending::Kind::signalled;
    return Ending{kind, info.si_status, clock.seconds()};
  });
  bool given_up = false;
  while (!given_up && ended.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) {
    given_up = launch.give_up(clock.seconds());
  }
  ::kill(-child, SIGKILL);
  ::kill(child, SIGKILL);  // It may have left the group.
  Ending ending = ended.get();
  ::waitpid(child, nullptr, 0);
  if (given_up) ending.kind = Ending::Kind::given_up;
  return ending;
}

}  // namespace qapx::io
