// A file of nodes: a table, as in TNTP and GMNS, or GeoJSON.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "qapx/io/traffic/read.hpp"

namespace qapx::io::detail {

struct NodeFile {
  struct Entry {
    std::string id;
    traffic::Point point;
    std::string zone = {};
    bool centroid = false;
  };

  std::string name;
  std::vector<Entry> entries = {};
  bool has_points = true;  ///< A table may give zones alone.
};

NodeFile read_node_file(const std::filesystem::path& path, const ColumnChoices& choices,
                        const Caution& warn);

/// Sets the network's points. If the file lacks a node, it sets none and returns that node.
std::optional<traffic::Node> place_nodes(const NodeFile& file, NamedNetwork& roads);

/// Sets the network's zones.
void place_zones(const NodeFile& file, NamedNetwork& roads);

/// Both of these, for a file that the user has named. Throws if it lacks a node.
void apply_nodes(const NodeFile& file, NamedNetwork& roads);

/// "7" for "7.0", as a data frame writes the whole numbers of a column with gaps.
std::string_view without_zero_fraction(std::string_view id);

/// The node with that id, or else with that id without its ".0".
std::optional<traffic::Node> find_node(const NamedNetwork& roads, std::string_view id);

}  // namespace qapx::io::detail
