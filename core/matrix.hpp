#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "qapx/core/detail/huge_pages.hpp"

namespace qapx {

/// A dense row-major matrix in host memory.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(int rows, int columns, T value = {})
      : rows_(rows), columns_(columns), values_(static_cast<std::size_t>(rows) * columns, value) {}

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] bool empty() const { return values_.empty(); }

  T& operator()(int row, int column) { return values_[offset(row) + column]; }
  const T& operator()(int row, int column) const { return values_[offset(row) + column]; }

  [[nodiscard]] std::span<const T> row(int index) const {
    return values().subspan(offset(index), columns_);
  }
  [[nodiscard]] std::span<T> values() { return values_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }

  bool operator==(const Matrix&) const = default;

 private:
  [[nodiscard]] std::size_t offset(int row) const {
    return static_cast<std::size_t>(row) * columns_;
  }

  int rows_ = 0;
  int columns_ = 0;
  std::vector<T, detail::HugePageAllocator<T>> values_;
};

}  // namespace qapx
