// The columns of a table in long form, which change where another table follows in the same file.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "qapx/io/sst/detail/key_columns.hpp"

namespace qapx::io::detail {

/// The names of a row's key columns, with their cells.
using KeyCells = std::vector<std::pair<std::string, std::string>>;

class LongTable {
 public:
  /// `feed`, `source` and `patience` must outlive this. Throws InputError, as does `next`.
  LongTable(CellFeed& feed, const SeriesSource& source, SeriesHeader header, std::vector<int> keys,
            Patience& patience);

  /// Passes headers and annotations. Returns the feed's next row of samples, if it has come.
  const CellRow* next();

  [[nodiscard]] const SeriesHeader& header() const { return header_; }
  [[nodiscard]] const std::vector<int>& values() const { return values_; }
  [[nodiscard]] KeyCells key_of(const CellRow& row) const;
  /// A text that identifies the row's key, whatever the order of the columns in its table.
  [[nodiscard]] std::string identity_of(const CellRow& row) const;

 private:
  void choose_columns();
  [[nodiscard]] std::string_view key_cell(const CellRow& row, int column) const;

  CellFeed& feed_;
  const SeriesSource& source_;
  Patience& patience_;
  SeriesHeader header_;
  std::optional<CellRow> next_header_;  ///< While its first row is awaited.
  bool annotated_ = false;              ///< The next row that is no annotation is a header.
  std::vector<int> keys_;
  std::vector<int> sorted_keys_;  ///< By their names.
  std::vector<int> values_;
  std::set<std::string> told_;
};

/// Throws InputError, also from `next`.
std::unique_ptr<SeriesReader> open_long_series(std::unique_ptr<CellFeed> feed,
                                               const SeriesSource& source, SeriesHeader header,
                                               std::vector<int> keys, const Patience& patience);

}  // namespace qapx::io::detail
