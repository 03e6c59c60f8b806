#include "qapx/io/text/detail/workbook.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/text/text.hpp"

#ifdef QAPX_HAS_ORCUS
#include <orcus/orcus_xlsx.hpp>
#include <orcus/spreadsheet/document.hpp>
#include <orcus/spreadsheet/factory.hpp>
#include <orcus/spreadsheet/sheet.hpp>
#include <unistd.h>
#endif

namespace qapx::io::detail {

std::optional<SheetPath> as_sheet(const std::filesystem::path& path) {
  const auto is_workbook = [](const std::filesystem::path& file) {
    const std::string extension = fold_name(file.extension().string());
    return extension == ".xlsx" || extension == ".xlsm";
  };
  if (is_workbook(path)) return SheetPath{path, std::nullopt};
  const std::string name = path.string();
  const std::size_t colon = name.rfind(':');  // Excel allows none in a sheet's name.
  if (colon == std::string::npos || !is_workbook(name.substr(0, colon))) return std::nullopt;
  return SheetPath{name.substr(0, colon), name.substr(colon + 1)};
}

#ifdef QAPX_HAS_ORCUS

std::string read_sheet(const SheetPath& path) {
  namespace ss = orcus::spreadsheet;
  constexpr std::uintmax_t kMostBytes = 64 << 20;
  constexpr double kMostCells = 2e7;
  const std::string name = path.workbook.string();
  ::close(open_input(path.workbook));
  if (std::error_code unknown; std::filesystem::file_size(path.workbook, unknown) > kMostBytes)
    throw InputError("{}: a workbook must be a file of at most 64 MiB; save the sheet as CSV",
                     name);

  ss::document document({1 << 20, 1 << 14});
  try {
    ss::import_factory factory(document);
    orcus::orcus_xlsx(&factory).read_file(name);
  } catch (const std::exception& error) {
    throw InputError("{}: the workbook cannot be read ({}); save the sheet as CSV", name,
                     error.what());
  }
  std::vector<std::string> filled;
  for (ss::sheet_t k = 0; k < static_cast<ss::sheet_t>(document.get_sheet_count()); ++k) {
    if (document.get_sheet(k)->get_data_range().valid())
      filled.emplace_back(document.get_sheet_name(k));
  }
  if (filled.empty()) throw InputError("{}: the workbook is empty", name);
  if (path.sheet ? std::ranges::count(filled, *path.sheet) == 0 : filled.size() > 1) {
    throw InputError("{}: its sheets with cells are {}; name one, as in {}:{}", name,
                     fmt::join(filled, ", "), name, filled.front());
  }
  const ss::sheet& sheet = *document.get_sheet(path.sheet.value_or(filled.front()));
  const auto corner = sheet.get_data_range().last;
  if ((corner.row + 1.0) * (corner.column + 1.0) > kMostCells)
    throw InputError("{}: the sheet spans more than the limit of 20 million cells", name);
  std::ostringstream text;
  sheet.dump_csv(text);
  return std::move(text).str();
}

#else

std::string read_sheet(const SheetPath& path) {
  throw InputError("{}: this build has no liborcus, and reads no workbook; save the sheet as CSV",
                   path.workbook.string());
}

#endif

}  // namespace qapx::io::detail
