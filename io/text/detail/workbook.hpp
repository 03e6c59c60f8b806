// Sheets of Excel workbooks, through GDAL. "plant.xlsx:Flows" names one of several.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace qapx::io::detail {

struct SheetPath {
  std::filesystem::path workbook;
  std::optional<std::string> sheet;
};

/// Nothing unless the name is a workbook's.
std::optional<SheetPath> as_sheet(const std::filesystem::path& path);

/// The sheet as CSV, with a line for each of its rows. A formula gives its saved result.
std::string read_sheet(const SheetPath& path);

}  // namespace qapx::io::detail
