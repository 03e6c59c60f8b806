#include "qapx/io/traffic/sheet.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "qapx/io/text/text.hpp"
#include "qapx/io/text/text_output.hpp"

namespace qapx::io {
namespace {

struct CsvCell {
  TextOutput& out;

  void operator()(std::int64_t value) const { out.put_cell(static_cast<double>(value)); }
  void operator()(const std::string& value) const { out.put_cell(value, ",;\t"); }
  void operator()(double value) const {
    if (!std::isnan(value)) out.put_cell(value);
  }
};

struct JsonCell {
  TextOutput& out;

  void operator()(std::int64_t value) const { out.put_cell(static_cast<double>(value)); }
  void operator()(double value) const {
    std::isfinite(value) ? out.put_cell(value) : out.put("null");
  }
  void operator()(const std::string& value) const {
    out.put(nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
};

void write_csv(TextOutput& out, const Sheet& sheet) {
  const auto end_cell = [&](const Sheet::Field& field) {
    out.put(&field == &sheet.fields.back() ? '\n' : ',');
  };
  for (const Sheet::Field& field : sheet.fields) {
    out.put(field.name);
    end_cell(field);
  }
  for (std::size_t row = 0; row < sheet.rows; ++row) {
    for (const Sheet::Field& field : sheet.fields) {
      std::visit([&](const auto& cells) { CsvCell{out}(cells(row)); }, field.cells);
      end_cell(field);
    }
  }
}

void write_geojson(TextOutput& out, const Sheet& sheet) {
  out.put(R"({"type":"FeatureCollection","features":[)");
  for (std::size_t row = 0; row < sheet.rows; ++row) {
    out.put(row == 0 ? "\n" : ",\n");
    out.put(R"({"type":"Feature","geometry":{"type":"LineString","coordinates":)");
    char before = '[';
    for (const traffic::Point point : sheet.line(row)) {
      out.put(fmt::format("{}[{},{}]", std::exchange(before, ','), point.x, point.y));
    }
    out.put(R"(]},"properties":)");
    before = '{';
    for (const Sheet::Field& field : sheet.fields) {
      out.put(fmt::format(R"({}"{}":)", std::exchange(before, ','), field.name));
      std::visit([&](const auto& cells) { JsonCell{out}(cells(row)); }, field.cells);
    }
    out.put("}}");
  }
  out.put("\n]}\n");
}

}  // namespace

bool is_geojson(const std::filesystem::path& path) { return extension_of(path) == ".geojson"; }

void write_sheet(const std::filesystem::path& path, const Sheet& sheet) {
  TextOutput out(path);
  (is_geojson(path) ? write_geojson : write_csv)(out, sheet);
  out.close();
}

Columns to_columns(const Sheet& sheet) {
  Columns columns;
  for (const Sheet::Field& field : sheet.fields) {
    std::visit(
        [&]<class T>(const Sheet::Cells<T>& cells) {
          std::vector<T> values(sheet.rows);
          for (std::size_t row = 0; row < sheet.rows; ++row) values[row] = cells(row);
          columns[field.name] = std::move(values);
        },
        field.cells);
  }
  return columns;
}

}  // namespace qapx::io
