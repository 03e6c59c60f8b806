// Distances as shortest paths in a graph of corridors.
#pragma once

#include <span>

#include "qapx/core/qap/model/sparse_instance.hpp"

namespace qapx::qap::detail {

/// The lengths of the shortest paths between `stops`, along arcs whose lengths are not negative.
/// They are infinite where there is no path. Sums of short decimals are short decimals.
Matrix<double> shortest_paths(const SparseMatrix& arcs, std::span<const int> stops);

}  // namespace qapx::qap::detail
