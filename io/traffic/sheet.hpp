// Long tables of results, whose cells are computed as they are written.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "qapx/core/run_record.hpp"
#include "qapx/core/traffic/network.hpp"

namespace qapx::io {

struct Sheet {
  template <class T>
  using Cells = std::function<T(std::size_t row)>;

  struct Field {
    std::string name;
    /// NaN stands for an empty cell.
    std::variant<Cells<std::int64_t>, Cells<double>, Cells<std::string>> cells;
  };

  void whole(std::string name, Cells<std::int64_t> cells) {
    fields.push_back({std::move(name), std::move(cells)});
  }
  void real(std::string name, Cells<double> cells) {
    fields.push_back({std::move(name), std::move(cells)});
  }
  void text(std::string name, Cells<std::string> cells) {
    fields.push_back({std::move(name), std::move(cells)});
  }

  std::size_t rows = 0;
  std::vector<Field> fields = {};
  Cells<std::vector<traffic::Point>> line = {};  ///< Each row's geometry on a map.
};

/// Whether the name ends in .geojson, or .geojson.gz.
bool is_geojson(const std::filesystem::path& path);

/// As GeoJSON if the name says so, else as CSV; gzipped if it ends in .gz.
void write_sheet(const std::filesystem::path& path, const Sheet& sheet);

Columns to_columns(const Sheet& sheet);

}  // namespace qapx::io
