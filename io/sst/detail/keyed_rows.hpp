// The rows of several series, each in its own order, merged by their times.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "qapx/core/sst/rows.hpp"

namespace qapx::io::detail {

class KeyedRows {
 public:
  /// Adds a row to the series `key`, which counts from 0. If times are empty, the n-th rows of all
  /// series are merged.
  void add_row(int key, std::string_view time);
  /// Adds a value to that row. `column` counts from 0 over all series.
  void add_value(int column, double value) { values_.push_back({value, column}); }

  /// The rows and the values that are held.
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  [[nodiscard]] std::size_t values() const { return values_.size(); }
  /// The series that have rows.
  [[nodiscard]] std::size_t series() const { return heads_.size(); }

  /// Takes the next row of each series that has the earliest time, or the latest if times fall.
  /// A value goes to the place that `places` gives its column, unless that is negative. Returns
  /// false, and forgets all rows, once all are taken. No row may be added in between.
  bool take(const std::vector<int>& places, sst::Record& record);

 private:
  static constexpr std::uint32_t kNoRow = -1;

  struct Row {
    double instant;
    std::size_t text;  ///< Where its time starts in `texts_`.
    std::uint32_t first_value;
    std::uint32_t next = kNoRow;  ///< The next row of its series.
  };

  struct Value {
    double value;
    int column;
  };

  std::deque<Row> rows_;
  std::deque<Value> values_;
  std::string texts_;                 ///< Each time ends in a zero byte.
  std::vector<std::uint32_t> lasts_;  ///< The last row of each series.
  std::vector<std::uint32_t> heads_;  ///< The next row of each; a heap once rows are taken.
  std::unordered_map<std::string, double> unparsed_;
  std::int64_t rises_ = 0;  ///< Steps forward within a series, less those back.
  bool taking_ = false;
};

}  // namespace qapx::io::detail
