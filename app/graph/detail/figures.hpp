// An algorithm's figures of the whole graph, in the forms in which they are shown and kept.
#pragma once

#include <algorithm>
#include <cctype>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "qapx/app/graph/options.hpp"
#include "qapx/core/graph/monitor.hpp"
#include "qapx/core/run_record.hpp"

namespace qapx::app::detail {

inline void add_figures(Json& result, const graph::Figures& figures) {
  for (const auto& figure : figures) {
    std::visit([&](auto value) { result[figure.first] = value; }, figure.second);
  }
}

/// A table of one row.
inline Columns figure_columns(const graph::Figures& figures) {
  Columns columns;
  for (const auto& [name, figure] : figures) {
    columns[name] = std::visit([](auto value) { return Column(std::vector{value}); }, figure);
  }
  return columns;
}

/// The figures as labelled text: `average_clustering` gets the label "Average clustering".
inline std::map<std::string, std::string> figure_texts(const graph::Figures& figures) {
  std::map<std::string, std::string> texts;
  for (const auto& [key, figure] : figures) {
    std::string name = key;
    std::ranges::replace(name, '_', ' ');
    name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
    const auto* const count = std::get_if<std::int64_t>(&figure);
    texts[name] =
        count != nullptr ? std::to_string(*count) : fmt::format("{:.6g}", std::get<double>(figure));
  }
  return texts;
}

}  // namespace qapx::app::detail
