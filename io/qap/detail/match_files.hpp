// The tables that go with a pair of graphs: seeds, similarities, groups, and the matching itself.
#pragma once

#include <filesystem>
#include <map>
#include <span>

#include "qapx/core/qap/model/sparse_instance.hpp"
#include "qapx/io/qap/edge_table.hpp"
#include "qapx/io/qap/names.hpp"

namespace qapx::io::detail {

/// Rows of a vertex of A and one of B, each vertex at most once. A row without the second is
/// skipped. There may be a header; `warn`, if set, hears of one that could be a pair.
std::vector<qap::Pairing> read_vertex_pairs(const Table& table, const Names& a, const Names& b,
                                            const Warn& warn);

/// Rows of a vertex of A, one of B, and a number.
std::vector<qap::Entry> read_similarities(const Table& table, const Names& a, const Names& b);

/// The group of each of `count` vertices, from rows of a vertex and its group. A header may name
/// the `column` of the groups. `numbers` numbers their names. Rows of other vertices are skipped.
std::vector<int> read_groups(const Table& table, const Names& vertices,
                             std::span<const std::string> labels, int count,
                             const std::optional<std::string>& column,
                             std::map<std::string, int>& numbers);

}  // namespace qapx::io::detail
