#include <algorithm>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "qapx/io/file.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/nodes.hpp"
#include "qapx/io/traffic/detail/roles.hpp"

namespace qapx::io::detail {
namespace {

constexpr Role kNodeRole{"node", "node node_id nodeid | id | osmid"};
constexpr Role kXRole{"x", "x x_coord xcoord x_coordinate | lon lng long longitude | easting"};
constexpr Role kYRole{"y", "y y_coord ycoord y_coordinate | lat latitude | northing"};
constexpr Role kZoneRole{"zone", "zone_id | zone | taz"};

std::string_view take_node_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// TNTP ends a row with a semicolon, which is no separator.
bool has_row_end(std::string_view line) {
  return trim(line).ends_with(';') && std::ranges::count(line, ';') == 1;
}

bool has_tntp_marks(std::string_view text) {
  const std::string_view first = take_node_line(text);
  return first.starts_with('~') || first.starts_with('<') || has_row_end(first) ||
         has_row_end(take_node_line(text));
}

/// TNTP's rows as a table, without comments, metadata and semicolons. Any run of blanks separates
/// two cells, if that gives all rows the same width.
std::string tntp_as_table(std::string_view text) {
  std::string plain;
  std::string tabbed;
  std::vector<std::string> words;
  std::size_t width = 0;
  bool even = text.find('"') == std::string_view::npos;
  const auto has_separator = [](const std::string& word) {
    return word.ends_with(',') || word.ends_with(';');
  };
  while (!text.empty()) {
    std::string_view line = take_node_line(text);
    if (trim(line).starts_with('~') || trim(line).starts_with('<')) line = {};
    if (has_row_end(line)) line = line.substr(0, line.find(';'));
    plain.append(line) += '\n';
    if (!even) continue;
    take_row(line, kBlanks, words);
    if (width == 0) width = words.size();
    even = (words.empty() || words.size() == width) && std::ranges::none_of(words, has_separator);
    tabbed += fmt::format("{}\n", fmt::join(words, "\t"));
  }
  return even ? tabbed : plain;
}

traffic::Point point_in(const Table& table, const Row& row, int x, int y) {
  return {to_double(table.number(row, x)), to_double(table.number(row, y))};
}

NodeFile parse_bare_nodes(const Table& table, const Caution& warn) {
  const Row first = table.row(0);
  if (first.width() != 3 || !table.is_number(first[1]) || !table.is_number(first[2])) {
    throw table.error(table.row(table.start()),
                      "no header with the columns 'node', 'x' and 'y'; name others with "
                      "--node-column, as in x=NAME");
  }
  NodeFile file{table.name()};
  for (std::size_t k = 0; k < table.size(); ++k) {
    const Row row = table.row(k);
    if (row.width() != 3)
      throw table.error(row, fmt::format("{} cells; a row has a node, x and y", row.width()));
    file.entries.push_back({std::string(unguarded(row[0])), point_in(table, row, 1, 2)});
  }
  warn(fmt::format("{}: there is no header, so the columns are taken for node, x and y",
                   table.name()));
  return file;
}

NodeFile parse_node_table(const Table& table, const ColumnChoices& choices, const Caution& warn) {
  Roles roles(table, choices, "--node-column");
  if (!roles.find_header(kNodeRole, kXRole) && !roles.find_header(kNodeRole, kZoneRole))
    return parse_bare_nodes(table, warn);
  const auto id = roles.take(kNodeRole);
  const auto x = roles.take(kXRole);
  const auto y = roles.take(kYRole);
  const auto zone = roles.take(kZoneRole);
  const auto type = roles.take({"type", "node_type"});
  roles.confirm_choices();
  if (x.has_value() != y.has_value()) {
    roles.spot(roles.header())
        .fail("there is no column '{0}'; name it with --node-column {0}=NAME", x ? "y" : "x");
  }
  NodeFile file{table.name(), {}, x.has_value()};
  table.for_each_record(roles.header(), [&](const Row& row) {
    const auto coordinate = [&](std::optional<int> column) {
      roles.cell(row, column);
      return column ? to_double(table.number(row, *column)) : 0;
    };
    const std::string_view area = without_zero_fraction(unguarded(roles.cell(row, zone)));
    file.entries.push_back({std::string(unguarded(roles.cell(row, id))),
                            {coordinate(x), coordinate(y)},
                            std::string(area),
                            !area.empty() && fold_name(roles.cell(row, type)) == "centroid"});
  });
  roles.report(warn);
  return file;
}

NodeFile parse_geojson(const std::string& text, const std::string& name) {
  using nlohmann::json;
  NodeFile file{name};
  std::size_t number = 0;
  try {
    const json document = json::parse(text);
    for (const json& feature : document.at("features")) {
      ++number;
      const json& where = feature.at("geometry").at("coordinates");
      const json& id = feature.contains("/properties/id"_json_pointer)
                           ? feature.at("properties").at("id")
                           : feature.at("id");
      file.entries.push_back(
          {id.is_string() ? id.get<std::string>() : fmt::format("{}", id.get<double>()),
           {where.at(0).get<double>(), where.at(1).get<double>()}});
    }
  } catch (const json::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte);
    const std::size_t line = std::ranges::count(before, '\n') + 1;
    Spot{name, line}.fail("this is not valid JSON");
  } catch (const json::exception&) {
    if (number == 0) throw InputError("{}: this is no GeoJSON collection of features", name);
    throw InputError("{}: feature {} is not a point with an id", name, number);
  }
  return file;
}

}  // namespace

NodeFile read_node_file(const std::filesystem::path& path, const ColumnChoices& choices,
                        const Caution& warn) {
  std::string text = read_text(path);
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first != std::string::npos && text[first] == '{') return parse_geojson(text, path.string());
  if (extension_of(path) == ".tntp" || has_tntp_marks(text)) text = tntp_as_table(text);
  return parse_node_table({std::move(text), path.string()}, choices, warn);
}

std::string_view without_zero_fraction(std::string_view id) {
  const std::string_view whole = id.substr(0, id.find('.'));
  return id.substr(whole.size()) == ".0" && parse_digits(whole) ? whole : id;
}

}  // namespace qapx::io::detail
