// The names of a series' columns, and which of them is the time.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "qapx/io/sst/cell_feed.hpp"

namespace qapx::io::detail {

/// Such as "time", "timestamp", "date", InfluxDB's "_time" and Home Assistant's "last_changed".
bool names_instants(std::string_view name);

struct SeriesHeader {
  /// `written` may have no cells, and `first` is the first row of samples. Throws InputError.
  SeriesHeader(const CellFeed& feed, const SeriesSource& source, CellRow written,
               const CellRow& first);

  [[nodiscard]] std::optional<int> column(std::string_view name) const;
  [[nodiscard]] bool is_named(int column) const;
  [[nodiscard]] std::string time_name() const;

  /// Whether `other` is a header too, as where several tables follow each other.
  [[nodiscard]] bool is_header(const CellRow& other) const;

  /// The time of `other`, with its time of day if that has a column of its own.
  [[nodiscard]] std::string instant(const CellRow& other) const;

  /// Such as "time 'when', streams 'a', 'b'; left out: 'note'".
  [[nodiscard]] std::string describe(std::span<const int> keys, std::span<const int> streams,
                                     std::span<const int> left_out) const;

  CellRow row;
  std::int64_t width_line = 0;  ///< The line that gave the number of columns.
  std::vector<std::string> names;
  std::vector<int> filled;  ///< The columns that have a name or a first value.
  std::optional<int> time;
  /// `time` was chosen only because it is the first column, and holds text.
  bool time_is_label = false;
  std::optional<int> clock;  ///< The time of day, beside a time that is a date alone.
  /// A column, such as a row count, that lost the role of the time to a column of dates.
  std::optional<int> displaced;

 private:
  void choose_time(const CellFeed& feed, const CellRow& first);
};

}  // namespace qapx::io::detail
