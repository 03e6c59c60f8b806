// What kind of file a path names, and atomic replacement through a draft, so that a crash or a full
// disk never spoils the old file.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace qapx::io {

/// Whether `path` is a pipe, a device or an `inherited_output`.
bool is_stream(const std::filesystem::path& path);

/// Whether the input `path` can be read just once. "-" is standard input.
bool is_pipe(const std::filesystem::path& path);

/// The open descriptor that "-", /dev/stdout, /dev/stderr or /dev/fd/N stands for.
std::optional<int> inherited_output(const std::filesystem::path& path);
bool is_standard_output(const std::filesystem::path& path);

bool is_hdf5_name(const std::filesystem::path& path);
bool is_gzip_name(const std::filesystem::path& path);
std::filesystem::path without_gz(const std::filesystem::path& path);

/// The extension that tells the format, in lower case: ".csv" for "a.CSV" and for "a.csv.gz".
std::string extension_of(const std::filesystem::path& path);

/// A new descriptor that reads `path`, or standard input for "-". Throws InputError.
int open_input(const std::filesystem::path& path, int flags = 0);

/// Throws InputError with the cause in `errno`.
[[noreturn]] void fail_to_read(const std::filesystem::path& path);

/// Throws std::system_error with the cause in `errno`.
[[noreturn]] void fail_to_write(const std::filesystem::path& path);

/// The absolute path of the file that `path` names, with symbolic links followed.
std::filesystem::path resolve(const std::filesystem::path& path);

/// Throws InputError unless `path` can be created or replaced. Call it before the work starts.
void require_writable(const std::filesystem::path& path);

/// Syncs the finished file `draft` and renames it over `target`, whose permissions are kept.
void publish_file(const std::filesystem::path& draft, const std::filesystem::path& target);

/// The name of a new file beside `target`. That file is removed unless it is published.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& target);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void publish() const { publish_file(path_, target_); }

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
};

/// Has `write` fill a new file beside `path`, then publishes it. A symbolic link is followed.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path&)>& write);

}  // namespace qapx::io
