// Construction for parts whose ranges of ids are given, as Vertices::splitters. It is collective.
#pragma once

#include <optional>
#include <vector>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph::detail {

/// If it has no value, the ranges are chosen to have equally many edge ends.
using Splitters = std::optional<std::vector<Id>>;

Vertices place_vertices(const Part& part, const Edges& edges, const Splitters& given);

Graph build_placed(const Part& part, Edges edges, const Needs& needs, const Splitters& splitters);

}  // namespace qapx::graph::detail
