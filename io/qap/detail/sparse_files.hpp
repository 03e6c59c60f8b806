// An instance, sparse where that pays, from separate files of flows, distances and linear costs.
#pragma once

#include <filesystem>
#include <optional>

#include "qapx/core/qap/model/sparse_instance.hpp"
#include "qapx/io/qap/edge_table.hpp"
#include "qapx/io/qap/names.hpp"

namespace qapx::io::detail {

/// A file of flows or distances. A table is read at once, since it may be a pipe.
struct MatrixFile {
  /// `is_list` says that the file is known to list edges or points. If a `column` of amounts is
  /// named, the file is read as a graph.
  MatrixFile(const std::filesystem::path& file, bool is_list,
             std::optional<std::string> column = {});

  std::filesystem::path path;
  bool listed;
  std::optional<Table> table;  ///< Empty if the file has a format that only graphs have.
  std::optional<std::string> weight;
  /// The comment that declares the table undirected, if any.
  std::optional<std::string> undirected;
};

bool holds_points(const MatrixFile& file);

struct Corridors {
  bool one_way = false;
  std::vector<std::string> stops{};  ///< The vertices that are locations. By default all are.
};

/// How files of flows and distances are read.
struct MatrixReading {
  /// These read a matrix or a list, for at most kMaxSize facilities or locations. In a list,
  /// numbers up to `positions` are positions, which count from 0 or 1.
  [[nodiscard]] SquareMatrix read_flows(const MatrixFile& file, int positions) const;
  [[nodiscard]] SquareMatrix read_distances(const MatrixFile& file) const;

  std::optional<qap::Metric> metric;
  bool undirected = false;  ///< Whether each listed edge stands for both directions.
  bool maximize = false;
  Warn warn;
  Warn note = warn;
  bool sharing = false;  ///< Whether there may be more facilities than locations.
};

struct InstanceFiles : MatrixReading {
  /// Whether the instance has to be read as a sparse one, or would have more than `largest_dense`
  /// locations and only lists in its files.
  [[nodiscard]] bool is_sparse(int largest_dense) const;
  [[nodiscard]] bool has_flow_matrix() const;

  [[nodiscard]] qap::SparseInstance read_sparse() const;
  [[nodiscard]] qap::Instance read_dense() const;  ///< For at most kMaxSize locations.

  MatrixFile distance;
  MatrixFile flow;
  std::optional<Table> linear;
  std::optional<Corridors> corridors{};  ///< Set if the distances are shortest paths in a graph.
};

/// A matrix from the file `name`, in the order of the `count` things that `names` knows. It must
/// have all of them, unless it `may_omit` some, whose entries are then 0.
qap::Values aligned(const std::string& name, const SquareMatrix& matrix, const Names& names,
                    int count, bool may_omit);

}  // namespace qapx::io::detail
