// What tables say of each location or each facility, beside flows and distances.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "qapx/io/qap/edge_table.hpp"

namespace qapx::io::detail {

inline const ColumnNames kCapacity{"capacity"};

/// Each member has an entry for each location, or is empty.
struct Sites {
  std::vector<double> capacities;
  std::vector<std::string> zones;
  Matrix<double> points;
};

/// Likewise for each facility.
struct Needs {
  std::vector<double> sizes;
  std::vector<std::optional<double>> move_costs;
  std::vector<std::string> allowed;  ///< Lists of locations and zones. An empty one allows all.
};

/// Reads the attributes from a table of coordinates, which has a row for each location in order.
Sites read_sites(const Table& points, const Warn& warn);

/// The labels in a table of locations, in its order.
std::vector<std::string> listed_locations(const Table& table);

/// Reads them from a table whose rows are matched to the instance's locations by label. Locations
/// without labels take the table's.
Sites read_sites(const Table& table, qap::Instance& instance, const Warn& warn);

/// The same for facilities. A table that lists all of them may add more, which have no flows.
Needs read_needs(const Table& table, qap::Instance& instance, const Warn& warn, const Warn& note);

}  // namespace qapx::io::detail
