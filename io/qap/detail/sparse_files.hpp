// An instance, sparse where that pays, from separate files of flows, distances and linear costs.
#pragma once

#include <filesystem>
#include <optional>

#include "qapx/core/qap/model/sparse_instance.hpp"
#include "qapx/io/qap/edge_table.hpp"

namespace qapx::io::detail {

/// A file of flows or distances. A table is read at once, since it may be a pipe.
struct MatrixFile {
  /// `is_list` if it is known to hold edges, or points.
  MatrixFile(const std::filesystem::path& file, bool is_list);

  std::filesystem::path path;
  bool listed;
  std::optional<Table> table;  ///< Empty for a format of graphs alone.
};

struct InstanceFiles {
  /// Whether the instance has to be sparse, or would have more than `largest_dense` locations and
  /// only lists in its files.
  [[nodiscard]] bool is_sparse(int largest_dense) const;

  [[nodiscard]] qap::SparseInstance read_sparse() const;
  [[nodiscard]] qap::Instance read_dense() const;  ///< Unless it has to be sparse.

  MatrixFile distance;
  MatrixFile flow;
  std::optional<Table> linear;
  std::optional<qap::Metric> metric;
  bool undirected = false;  ///< Whether each listed edge stands for both directions.
  bool maximize = false;
  Warn warn;
};

}  // namespace qapx::io::detail
