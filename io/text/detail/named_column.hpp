// The column of a table that an option names.
#pragma once

#include <string_view>

#include "qapx/io/text/table.hpp"

namespace qapx::io::detail {

/// The header that has the column `wanted`, the value of `option`. Throws InputError.
Row header_with(const Table& table, std::string_view option, std::string_view wanted);

/// The place of that column in `header`. Throws InputError.
int named_column(const Table& table, const Row& header, std::string_view option,
                 std::string_view wanted);

}  // namespace qapx::io::detail
