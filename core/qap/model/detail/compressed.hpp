// A sparse matrix by rows and in other forms, and the distances of a sparse instance without a
// table of them all.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "qapx/core/qap/model/sparse_instance.hpp"

namespace qapx::qap::detail {

/// Compressed sparse rows. Each row's columns are sorted, and no value is 0.
class Compressed {
 public:
  Compressed() = default;
  explicit Compressed(const SparseMatrix& matrix, bool transposed = false);

  [[nodiscard]] std::size_t size() const { return columns_.size(); }
  [[nodiscard]] std::span<const int> columns(int row) const {
    return {columns_.data() + starts_[row], columns_.data() + starts_[row + 1]};
  }
  [[nodiscard]] std::span<const double> values(int row) const {
    return {values_.data() + starts_[row], values_.data() + starts_[row + 1]};
  }

  /// 0 where there is no entry.
  [[nodiscard]] double operator()(int row, int column) const;

  bool operator==(const Compressed&) const = default;

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<int> columns_;
  std::vector<double> values_;
};

SparseMatrix nonzeros(const Values& values);
Values filled(const SparseMatrix& matrix);
Values whole_where_possible(Matrix<double> reals);
Matrix<double> as_reals(const Values& values);

Values all_distances(const Distances& given);

/// `to_dense`, without its checks and its groups.
Instance densified(const SparseInstance& instance);

/// Adds an entry (j, i) for each entry (i, j) off the diagonal.
SparseMatrix mirrored(SparseMatrix matrix);

/// Moves each entry (i, j) below the diagonal to (j, i).
SparseMatrix folded(SparseMatrix matrix);

/// The distance from one location to another, in double precision.
class DistanceFunction {
 public:
  /// `distances` must outlive it.
  explicit DistanceFunction(const Distances& distances);

  [[nodiscard]] double operator()(int from, int to) const;

 private:
  const Distances& distances_;
  Compressed graph_;
};

/// The locations, sorted so that those of each part are consecutive.
std::vector<int> hierarchy_order(const Hierarchy& tree);

}  // namespace qapx::qap::detail
