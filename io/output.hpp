// The one way in which results reach a file, a pipe or standard output.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "qapx/io/file.hpp"

namespace qapx::io {

/// Its members throw std::system_error.
class Output {
 public:
  /// With `replace`, nothing shows at the path before `close`, unless it is a pipe or a device.
  enum class Mode { replace, grow, append };

  /// Once `stopping` returns true, a write waits only a few seconds for a pipe's reader.
  explicit Output(const std::filesystem::path& path, Mode mode = Mode::replace,
                  std::function<bool()> stopping = {});
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  /// Nothing stays buffered. For a name that ends in .gz, each call adds a whole gzip member, so
  /// that the file can be unpacked while it grows.
  void write(std::string_view text);
  void write_unpacked(std::string_view bytes);
  void close();

 private:
  void open(const std::filesystem::path& path, Mode mode);
  void await(const std::function<bool(int milliseconds)>& ready) const;

  std::string name_;
  bool packed_;
  bool written_ = false;
  std::function<bool()> stopping_;
  std::optional<Draft> draft_;
  int file_ = -1;
};

void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace qapx::io
