#include "qapx/io/text/detail/named_column.hpp"

#include <algorithm>

#include "qapx/io/text/detail/column_uses.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {

Row header_with(const Table& table, std::string_view option, std::string_view wanted) {
  const std::optional<Row> found = table.find_header({fold_name(wanted)});
  Row header = found ? *found : table.row(std::min(table.start(), table.size() - 1));
  named_column(table, header, option, wanted);
  return header;
}

int named_column(const Table& table, const Row& header, std::string_view option,
                 std::string_view wanted) {
  const auto exact = std::ranges::find(header.cells, wanted);
  if (exact != header.cells.end()) return static_cast<int>(exact - header.cells.begin());
  if (const auto column = header.column({fold_name(wanted)})) return *column;
  const ColumnUses uses(header.cells);
  throw table.error(header, fmt::format("--{} {}: there is no such column among {}", option,
                                        excerpt(wanted), uses.list(uses.left_out())));
}

}  // namespace qapx::io::detail
