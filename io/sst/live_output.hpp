// Files that others read while they grow.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "qapx/core/sst/rows.hpp"
#include "qapx/io/file.hpp"

namespace qapx::io {

class LiveOutput {
 public:
  /// With `replace`, nothing shows at `path` before `publish`, unless it is a pipe or a device.
  enum class Mode { append, grow, replace };

  LiveOutput(const std::filesystem::path& path, Mode mode);

  /// Returns once readers can see `text`. Throws std::system_error.
  void write(std::string_view text);
  void publish();

 private:
  std::filesystem::path path_;
  std::unique_ptr<Draft> draft_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// The line of names above the lines of `append_csv`.
std::string csv_header(const std::string& time, std::span<const std::string> columns);

/// Adds a line for each row: its time, or else its number, and its share of `values`. NaN is an
/// empty cell. With `single`, values have the digits of single precision.
void append_csv(std::string& text, const sst::Rows& rows, bool timed,
                std::span<const double> values, bool single);

}  // namespace qapx::io
