// Series from text or HDF5, row by row and in bounded memory. A table may be wide or in long form.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "qapx/core/sst/rows.hpp"
#include "qapx/io/sst/mender.hpp"

namespace qapx::io {

struct SeriesSource {
  std::filesystem::path path;  ///< "-" is standard input.
  /// By name or by number from 1. Without any, all columns of numbers but the time.
  std::vector<std::string> streams;
  std::optional<std::string> time;     ///< Likewise, or "none".
  std::optional<std::string> dataset;  ///< Of an HDF5 file.
  std::function<void(const std::string&)> warn;
  /// Polled while a pipe's first row is awaited. If it returns true, the series is opened without
  /// streams.
  std::function<bool()> interrupted;
  /// The columns that tell the series of a table in long form apart, or "none". Without any, they
  /// are detected.
  std::vector<std::string> keys = {};
  /// Is told which columns were taken for what, where none was left out.
  std::function<void(const std::string&)> note = {};
};

struct SeriesLayout {
  std::optional<std::string> time;  ///< The name of that column, if there is one.
  std::vector<std::string> streams;
  /// Each stream has times of its own, so NaN is no sample and must not be filled in.
  bool sparse = false;
};

class SeriesReader {
 public:
  enum class Read { row, waiting, end };

  /// Returns once the first row has shown the columns. Throws InputError, as does `next`.
  static std::unique_ptr<SeriesReader> open(const SeriesSource& source);

  SeriesReader() = default;
  SeriesReader(const SeriesReader&) = delete;
  SeriesReader& operator=(const SeriesReader&) = delete;
  virtual ~SeriesReader() = default;

  [[nodiscard]] const SeriesLayout& layout() const { return layout_; }

  /// Waits about a tenth of a second at most.
  virtual Read next(sst::Record& record) = 0;

  /// The irregularities of sparse streams, counted within each stream. For other rows it returns
  /// nothing, and a Mender counts them.
  [[nodiscard]] virtual std::optional<Irregularities> irregularities() const {
    return std::nullopt;
  }

 protected:
  SeriesLayout layout_;
};

/// An HDF5 file with the row-major dataset `value`.
void write_hdf5_series(const std::filesystem::path& path, std::vector<double> values, int streams);

/// The place in `names` that `wanted`, the value of `option`, names or numbers.
int find_column(const SeriesSource& source, const std::vector<std::string>& names,
                const char* option, const std::string& wanted);

namespace detail {

std::unique_ptr<SeriesReader> open_text_series(const SeriesSource& source);

/// The column `leading` if its name hints at a time, or else the best hint. "T" is then a
/// temperature.
std::optional<int> find_time(const std::vector<std::string>& names, int leading = -1);

/// Throws InputError if `count` exceeds the limit on streams.
void require_stream_count(const SeriesSource& source, std::size_t count);

}  // namespace detail
}  // namespace qapx::io
