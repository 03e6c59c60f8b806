// The reader of every table: CSV, TSV, semicolons with decimal commas, or columns between blanks.
//
//   const Table table = Table::read(path);
//   const auto header = table.find_header({"seconds"});
//   if (!header) throw InputError("{}: no column named 'seconds'", table.name());
//   const int seconds = *header->column({"seconds"});
//   table.for_each_record(*header, [&](const Row& row) { use(table.number(row, seconds)); });
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "qapx/core/error.hpp"
#include "qapx/core/number.hpp"
#include "qapx/io/text/numeral.hpp"

namespace qapx::io {

/// Alternative names of one column, in the form of `fold_name`.
using ColumnNames = std::initializer_list<std::string_view>;

class RowSplitter;

struct Row {
  std::size_t index = 0;           ///< In the table.
  std::size_t line = 0;            ///< In the file, from 1.
  std::vector<std::string> cells;  ///< Unquoted and trimmed. The last is not empty.

  [[nodiscard]] int width() const { return static_cast<int>(cells.size()); }

  /// The cell, or "" beyond the row's end.
  [[nodiscard]] std::string_view operator[](int column) const {
    return column < width() ? std::string_view(cells[column]) : std::string_view();
  }

  /// The first cell that holds one of `names`, in any letter case.
  [[nodiscard]] std::optional<int> column(ColumnNames names) const;
};

/// The rows of a file, but for empty ones and comments ("# ..."). It keeps the text and splits a
/// row when asked, so that a table takes little more memory than its file.
class Table {
 public:
  /// `text` is the result of `decode_text`, and `name` is the file that messages name.
  Table(std::string text, std::string name);
  static Table read(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] Row row(std::size_t index) const;

  // For tables in which blank cells count.

  /// Columns at the left that are empty in every row, and that `row` leaves out.
  [[nodiscard]] int margin() const { return margin_; }
  [[nodiscard]] std::size_t line(std::size_t index) const { return rows_.at(index).line; }
  /// The lines that hold nothing but separators.
  [[nodiscard]] std::span<const std::size_t> blank_lines() const { return blank_lines_; }
  /// A splitter that gives a row's cells as they are written, including the margin.
  [[nodiscard]] RowSplitter splitter() const;
  std::span<const std::string_view> split(std::size_t index, RowSplitter& splitter) const;
  [[nodiscard]] int written_width(std::size_t index) const;

  /// The cell, or " " if it was written as a single space. That is a label in keyboard layouts.
  [[nodiscard]] std::string_view label(const Row& row, int column) const;

  /// The index of the first row below any title, for tables whose header has no fixed names.
  [[nodiscard]] std::size_t start() const;

  /// The row near the top that has a column called one of `names`. Throws if it has two.
  [[nodiscard]] std::optional<Row> find_header(ColumnNames names) const;

  /// Visits the rows below `header`. Throws at one that is wider than the header.
  void for_each_record(const Row& header, const std::function<void(const Row&)>& visit) const;

  /// The number in a cell, in this table's notation. Throws with the cause if there is none.
  [[nodiscard]] Number number(const Row& row, int column) const;
  [[nodiscard]] std::optional<Number> value(std::string_view cell) const {
    return parse_number(cell, notation_);
  }
  [[nodiscard]] bool is_number(std::string_view cell) const;

  /// A cell that holds 1 or 0, true or false, yes or no. Throws if it holds anything else.
  [[nodiscard]] bool boolean(const Row& row, int column) const;

  /// The error "FILE:LINE: column N: message", for the caller to throw.
  [[nodiscard]] InputError error(const Row& row, int column, std::string_view message) const;
  [[nodiscard]] InputError error(const Row& row, std::string_view message) const;

 private:
  struct Position {
    std::size_t offset;
    std::size_t line;
  };

  void index_rows(Position from);

  std::string text_;
  std::string name_;
  char separator_ = ',';
  Notation notation_;
  int margin_ = 0;
  std::vector<Position> rows_;
  std::vector<std::size_t> blank_lines_;
};

}  // namespace qapx::io
