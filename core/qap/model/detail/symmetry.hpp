// Comparing and combining the two triangles of a square matrix.
#pragma once

#include <algorithm>

#include "qapx/core/matrix.hpp"

namespace qapx::qap::detail {

/// Whether holds(i, j) for all j < i < n. It goes tile by tile, so that columns stay in cache.
template <class Predicate>
bool all_pairs(int n, const Predicate& holds) {
  constexpr int kTile = 8;
  for (int top = 0; top < n; top += kTile) {
    for (int j = 0; j < std::min(n, top + kTile); ++j) {
      for (int i = std::max(top, j + 1); i < std::min(n, top + kTile); ++i) {
        if (!holds(i, j)) return false;
      }
    }
  }
  return true;
}

template <class T>
bool is_symmetric(const Matrix<T>& m) {
  return all_pairs(m.rows(), [&](int i, int j) { return m(i, j) == m(j, i); });
}

/// Adds the transpose to the matrix, but leaves the diagonal as it is.
template <class T>
void add_transpose(Matrix<T>& m) {
  all_pairs(m.rows(), [&](int i, int j) {
    m(i, j) = m(j, i) = m(i, j) + m(j, i);
    return true;
  });
}

/// Whether one side of the diagonal is all zeros, and the other is not.
template <class T>
bool is_triangular(const Matrix<T>& m) {
  return all_pairs(m.rows(), [&](int i, int j) { return m(i, j) == 0; }) !=
         all_pairs(m.rows(), [&](int i, int j) { return m(j, i) == 0; });
}

}  // namespace qapx::qap::detail
