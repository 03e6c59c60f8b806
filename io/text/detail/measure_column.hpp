// A column of a table whose numbers may have units.
#pragma once

#include <optional>

#include "qapx/io/text/detail/quantity.hpp"
#include "qapx/io/text/table.hpp"

namespace qapx::io::detail {

class MeasureColumn {
 public:
  /// Values are converted to `unit`, which plain numbers are taken to have. Without one, the first
  /// cell that is not a plain 0 decides the unit. `table` must outlive this.
  MeasureColumn(const Table& table, const Row& header, int column, const std::optional<Unit>& unit);

  [[nodiscard]] const Unit& unit() const { return unit_; }

  /// Throws InputError with the cause if the cell has none.
  [[nodiscard]] Number value(const Row& row) const;

 private:
  const Table& table_;
  int column_;
  Unit unit_;
  bool unit_given_;
  /// The decimal marks of the cells with units, which the table does not take for numbers.
  DecimalMarks marks_;
};

}  // namespace qapx::io::detail
