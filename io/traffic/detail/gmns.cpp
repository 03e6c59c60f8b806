#include "qapx/io/traffic/detail/gmns.hpp"

#include <algorithm>
#include <array>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/nodes.hpp"

namespace qapx::io::detail {

bool is_gmns(const Roles& roles) {
  return roles.has({"", "from_node_id to_node_id"}) &&
         roles.has({"", "free_speed free_speed* directed dir_flag allowed_uses number_of_lanes",
                    Dimension::speed});
}

bool excludes_cars(std::string_view uses) {
  constexpr std::array<std::string_view, 13> kOthers{
      "walk", "w",       "ped",  "pedestrian", "bike",    "b",    "bicycle",
      "bus",  "transit", "rail", "railway",    "aeroway", "truck"};
  std::string list = fold_name(uses);
  std::ranges::replace_if(
      list, [](char c) { return c == ';' || c == '|' || c == '_'; }, ',');
  std::string_view rest = list;
  std::vector<std::string> words;
  take_row(rest, kBlanksOrCommas, words);
  return !words.empty() && std::ranges::all_of(words, [&](const std::string& word) {
    return std::ranges::count(kOthers, word) > 0;
  });
}

void read_config_beside(const std::filesystem::path& links, LinkUnits& units) {
  const std::filesystem::path path = links.parent_path() / "config.csv";
  std::error_code ignored;
  if ((units.length && units.speed) || !std::filesystem::is_regular_file(path, ignored)) return;
  const Table table = Table::read(path);
  auto header = table.find_header({"long_length"});
  if (!header) header = table.find_header({"speed"});
  if (!header || header->index + 1 == table.size()) return;
  const Row row = table.row(header->index + 1);
  const auto fill = [&](std::optional<double>& unit, std::string_view name, Dimension dimension,
                        std::string_view kind) {
    const auto column = header->column({name});
    if (unit || !column || row[*column].empty()) return;
    unit = find_road_unit(dimension, row[*column]);
    if (unit) return;
    throw table.error(
        row, *column,
        fmt::format("{0} is no unit of {1}; give --{1}-unit", excerpt(row[*column]), kind));
  };
  fill(units.length, "long_length", Dimension::length, "length");
  fill(units.speed, "speed", Dimension::speed, "speed");
}

void read_nodes_beside(const std::filesystem::path& links, const ColumnChoices& choices,
                       NamedNetwork& roads, const Caution& warn) {
  std::filesystem::path path = links;
  std::string name = path.filename().string();
  const std::size_t at = name.rfind("link");
  path.replace_filename(at == std::string::npos ? "node.csv" : name.replace(at, 4, "node"));
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return;
  try {
    const NodeFile file = read_node_file(path, choices, warn);
    place_zones(file, roads);
    if (file.has_points) place_nodes(file, roads);
  } catch (const InputError& error) {
    warn(fmt::format("{}; the file is not used", error.what()));
  }
}

}  // namespace qapx::io::detail
