#include "qapx/io/file.hpp"

#include <cerrno>
#include <charconv>
#include <cstring>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "qapx/core/error.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

namespace fs = std::filesystem;

bool sync(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool synced = ::fsync(descriptor) == 0;
  ::close(descriptor);
  return synced;
}

}  // namespace

bool is_stream(const fs::path& path) {
  std::error_code unknown;
  return inherited_output(path) || fs::is_other(fs::status(path, unknown));
}

bool is_pipe(const fs::path& path) {
  std::error_code unknown;
  return path == "-" || path == "/dev/stdin" || fs::is_other(path, unknown);
}

std::optional<int> inherited_output(const fs::path& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  if (path.parent_path() != "/dev/fd" && path.parent_path() != "/proc/self/fd") return std::nullopt;
  const std::string number = path.filename().string();
  int descriptor = -1;
  std::from_chars(number.data(), number.data() + number.size(), descriptor);
  return descriptor;
}

bool is_standard_output(const fs::path& path) { return inherited_output(path) == STDOUT_FILENO; }

bool is_hdf5_name(const fs::path& path) {
  return !is_gzip_name(path) && (extension_of(path) == ".h5" || extension_of(path) == ".hdf5");
}

bool is_gzip_name(const fs::path& path) { return fold_name(path.extension().string()) == ".gz"; }

fs::path without_gz(const fs::path& path) {
  return is_gzip_name(path) ? fs::path(path).replace_extension() : path;
}

std::string extension_of(const fs::path& path) {
  return fold_name(without_gz(path).extension().string());
}

int open_input(const fs::path& path, int flags) {
  const int descriptor = path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | flags);
  if (descriptor < 0) fail_to_read(path);
  return descriptor;
}

void fail_to_read(const fs::path& path) {
  throw InputError("{}: cannot read it: {}", path.string(), std::strerror(errno));
}

void fail_to_write(const fs::path& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

fs::path resolve(const fs::path& path) {
  constexpr int kMostLinks = 40;  // As in Linux; ends a loop of links.
  std::error_code error;
  fs::path target = fs::absolute(path);
  // weakly_canonical alone would stop at a link whose target is yet to be created.
  for (int links = 0; links < kMostLinks && fs::is_symlink(target, error); ++links) {
    target = target.parent_path() / fs::read_symlink(target);
  }
  const fs::path resolved = fs::weakly_canonical(target, error);
  return error ? target : resolved;
}

void require_writable(const fs::path& path) {
  if (path.empty()) throw InputError("cannot write to an empty file name");
  if (const std::optional<int> inherited = inherited_output(path)) {
    const int flags = ::fcntl(*inherited, F_GETFL);
    if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY) return;
    throw InputError("cannot write {}: it is not open for writing", path.string());
  }
  std::error_code unknown;
  if (fs::is_directory(path, unknown)) {
    throw InputError("cannot write {}: it is a folder; name a file", path.string());
  }
  const bool file_ok = ::access(path.c_str(), W_OK) == 0 || errno == ENOENT;
  if (!file_ok ||
      (!is_stream(path) && ::access(resolve(path).parent_path().c_str(), W_OK | X_OK) != 0)) {
    throw InputError("cannot write {}: {}", path.string(), std::strerror(errno));
  }
}

void publish_file(const fs::path& draft, const fs::path& target) {
  std::error_code ignored;
  if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions(), ignored);
  if (!sync(draft) || ::rename(draft.c_str(), target.c_str()) != 0) fail_to_write(target);
  sync(target.parent_path());  // Some file systems cannot sync a folder; the rename stands anyway.
}

Draft::Draft(const fs::path& target)
    : target_(resolve(target)),
      path_(fmt::format("{}.{:08x}.tmp", target_.string(), std::random_device{}())) {}

Draft::~Draft() {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  const Draft draft(path);
  write(draft.path());
  draft.publish();
}

}  // namespace qapx::io
