// Flows as a sparse list: each row has "from", "to" and, unless it is 1, the flow.
#pragma once

#include <functional>
#include <string_view>

#include "qapx/io/qap/matrix_table.hpp"

namespace qapx::io {

/// Receives a doubt about how a file was read.
using Warn = std::function<void(std::string_view)>;

/// Whether the names in its header, or labels in two columns, mark a table as an edge list.
bool is_marked_as_edges(const Table& table);

/// Edges are directed, and repeated ones add up. Facilities that are all numbers of at most
/// `locations` are positions, from 0 if 0 occurs; any others are labels, in order of appearance.
/// `note` hears which columns are taken, if their names are unknown.
SquareMatrix read_edges(const Table& table, int locations, const Warn& warn, const Warn& note = {});

}  // namespace qapx::io
