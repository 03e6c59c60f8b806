#include "qapx/io/text/detail/measure_column.hpp"

namespace qapx::io::detail {

MeasureColumn::MeasureColumn(const Table& table, const Row& header, int column,
                             const std::optional<Unit>& unit)
    : table_(table), column_(column), unit_(unit.value_or(Unit())), unit_given_(unit.has_value()) {
  bool settled = unit_given_;
  for (std::size_t k = header.index + 1; k < table.size(); ++k) {
    const std::optional<Quantity> quantity = parse_quantity(table.row(k)[column]);
    if (!quantity) continue;
    const bool plain = quantity->unit.name.empty();
    if (!plain) marks_.see(quantity->numeral);
    if (!settled) unit_ = quantity->unit;
    settled = settled || !plain || quantity->value({}) != 0.0;
    if (settled && (plain || marks_.any())) break;
  }
}

Number MeasureColumn::value(const Row& row) const {
  const std::string_view cell = row[column_];
  const std::optional<Number> plain = table_.value(cell);
  if (plain && (unit_given_ || unit_.name.empty())) return *plain;
  const std::optional<Quantity> quantity = parse_quantity(cell);
  if (!quantity) throw table_.error(row, column_, why_not_a_quantity(cell));
  std::optional<double> value = quantity->seconds;
  if (!value && marks_.any())
    value = quantity->value(marks_.notation(marks_.has_point() ? ',' : ';'));
  if (const auto number = value ? std::nullopt : table_.value(quantity->numeral))
    value = to_double(*number);
  if (!value) throw table_.error(row, column_, why_not_a_quantity(cell));
  if (unit_given_ && quantity->unit.name.empty()) return *value;
  if (const auto converted = convert(*value, quantity->unit, unit_)) return *converted;
  throw table_.error(row, column_, why_not_comparable(cell, quantity->unit, unit_));
}

}  // namespace qapx::io::detail
