#include "qapx/io/text/detail/workbook.hpp"

#include <iomanip>
#include <memory>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

#include "qapx/core/error.hpp"
#include "qapx/core/portable/detail/shared_library.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

/// GDAL brings a hundred libraries with it, so it is loaded only for a workbook.
struct Gdal {
  using Handle = void*;
  using Names = const char* const*;
  using Handler = void (*)(int, int, const char*);
  static constexpr unsigned kVector = 4;
  static constexpr int kFailure = 3;

  qapx::detail::SharedLibrary library{"libgdal.so",    "libgdal.so.38", "libgdal.so.37",
                                      "libgdal.so.36", "libgdal.so.35", "libgdal.so.34",
                                      "libgdal.so.33", "libgdal.so.32", "libgdal.so.30"};
  void (*register_xlsx)() = library["RegisterOGRXLSX"];
  void (*set_option)(const char*, const char*) = library["CPLSetThreadLocalConfigOption"];
  Handler quiet = library["CPLQuietErrorHandler"];
  Handler (*set_handler)(Handler) = library["CPLSetErrorHandler"];
  void (*reset_error)() = library["CPLErrorReset"];
  int (*error_type)() = library["CPLGetLastErrorType"];
  const char* (*error_text)() = library["CPLGetLastErrorMsg"];
  Handle (*open)(const char*, unsigned, Names, Names, Names) = library["GDALOpenEx"];
  void (*close)(Handle) = library["GDALClose"];
  int (*sheet_count)(Handle) = library["GDALDatasetGetLayerCount"];
  Handle (*sheet)(Handle, int) = library["GDALDatasetGetLayer"];
  const char* (*sheet_name)(Handle) = library["OGR_L_GetName"];
  long long (*row_count)(Handle, int) = library["OGR_L_GetFeatureCount"];
  Handle (*next_row)(Handle) = library["OGR_L_GetNextFeature"];
  void (*free_row)(Handle) = library["OGR_F_Destroy"];
  int (*cell_count)(Handle) = library["OGR_F_GetFieldCount"];
  const char* (*cell)(Handle, int) = library["OGR_F_GetFieldAsString"];
};

std::string as_csv(const Gdal& gdal, Gdal::Handle sheet) {
  std::ostringstream text;
  while (const Gdal::Handle row = gdal.next_row(sheet)) {
    for (int k = 0; k < gdal.cell_count(row); ++k) {
      if (k > 0) text << ',';
      if (const std::string_view cell = gdal.cell(row, k); !cell.empty())
        text << std::quoted(cell, '"', '"');
    }
    text << '\n';
    gdal.free_row(row);
  }
  return std::move(text).str();
}

}  // namespace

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

std::string read_sheet(const SheetPath& path) try {
  constexpr std::uintmax_t kMostBytes = 64 << 20;
  const std::string name = path.workbook.string();
  ::close(open_input(path.workbook));
  if (std::error_code unknown; std::filesystem::file_size(path.workbook, unknown) > kMostBytes)
    throw InputError("{}: a workbook must be a file of at most 64 MiB; save the sheet as CSV",
                     name);

  static const Gdal gdal;
  gdal.register_xlsx();
  gdal.set_handler(gdal.quiet);
  gdal.set_option("OGR_XLSX_HEADERS", "DISABLE");
  gdal.set_option("OGR_XLSX_FIELD_TYPES", "STRING");
  gdal.reset_error();
  constexpr const char* kDrivers[]{"XLSX", nullptr};
  const std::unique_ptr<void, void (*)(void*)> book(
      gdal.open(std::filesystem::absolute(path.workbook).c_str(), Gdal::kVector, kDrivers, nullptr,
                nullptr),
      gdal.close);
  std::vector<std::string> names;
  Gdal::Handle chosen = nullptr;
  for (int k = 0; book && k < gdal.sheet_count(book.get()); ++k) {
    const Gdal::Handle sheet = gdal.sheet(book.get(), k);
    const std::string title = gdal.sheet_name(sheet);
    if ((!path.sheet || path.sheet == title) && gdal.row_count(sheet, 1) == 0) continue;
    names.push_back(title);
    if (path.sheet.value_or(title) == title) chosen = sheet;
  }
  if (!book || gdal.error_type() >= Gdal::kFailure)
    throw InputError("{}: the workbook cannot be read; save the sheet as CSV. {}", name,
                     gdal.error_text());
  if (names.empty()) throw InputError("{}: the workbook is empty", name);
  if (chosen == nullptr || (!path.sheet && names.size() > 1))
    throw InputError("{}: its sheets are {}; name one that has cells, as in {}:{}", name,
                     fmt::join(names, ", "), name, names.front());
  return as_csv(gdal, chosen);
} catch (const qapx::detail::LibraryMissing& missing) {
  throw InputError("{}: a workbook needs GDAL, but {}; or save the sheet as CSV",
                   path.workbook.string(), missing.what());
}

}  // namespace qapx::io::detail
