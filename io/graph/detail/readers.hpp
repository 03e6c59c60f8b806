// The reader of each graph format. They all fill a Part.
#pragma once

#include <string_view>

#include "qapx/io/graph/detail/part.hpp"

namespace qapx::io::detail {

/// How an edge list starts and what its ids are.
enum class ListKind { any, snap, labels, table };

void read_edge_table(TextShare& text, ListKind kind, Part& part);
void read_vertex_table(TextShare& text, Part& part);

bool is_our_list(std::string_view head);
bool is_matrix_market(std::string_view head);
bool is_dimacs(std::string_view head);
void read_matrix_market(TextShare& text, Part& part);
void read_dimacs(TextShare& text, Part& part);
void read_metis(TextShare& text, Part& part);
void read_adjacency(TextShare& text, Part& part);

// These take the whole text, which ends with '\n' and may be overread like a TextShare's.

bool is_pajek(std::string_view head);
bool is_gml(std::string_view head);
bool is_dense_market(std::string_view head);
/// Whether the text is an adjacency matrix. If it could also be an edge list, the user is told
/// through `part`.
bool is_adjacency_matrix(std::string_view head, const Part& part);
void read_pajek(std::string_view text, Part& part);
void read_gml(std::string_view text, Part& part);
void read_graphml(std::string_view text, Part& part);
void read_dense_market(std::string_view text, Part& part);
void read_adjacency_matrix(std::string_view text, Part& part);

bool is_graph_hdf5(const std::filesystem::path& path);
void read_hdf5(int index, int parts, Part& part);

}  // namespace qapx::io::detail
