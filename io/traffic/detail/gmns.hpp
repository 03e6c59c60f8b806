// What a table of links in the General Modeling Network Specification has beyond others.
#pragma once

#include <filesystem>
#include <string_view>

#include "qapx/io/traffic/detail/link_units.hpp"
#include "qapx/io/traffic/detail/roles.hpp"

namespace qapx::io::detail {

/// Whether the header has columns that only GMNS has.
bool is_gmns(const Roles& roles);

/// Whether a list of allowed uses excludes cars. An unknown use does not, since it may be a group
/// that includes them.
bool excludes_cars(std::string_view uses);

/// Fills the gaps in `units` from the config.csv beside the file of `links`, if there is one.
void read_config_beside(const std::filesystem::path& links, LinkUnits& units);

/// Sets zones and points from the node.csv beside the links. The user did not name that file, so a
/// fault in it is only a warning.
void read_nodes_beside(const std::filesystem::path& links, const ColumnChoices& choices,
                       NamedNetwork& roads, const Caution& warn);

}  // namespace qapx::io::detail
