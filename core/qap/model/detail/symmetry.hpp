#pragma once

#include "qapx/core/matrix.hpp"

namespace qapx::qap::detail {

template <class T>
bool is_symmetric(const Matrix<T>& m) {
  for (int i = 0; i < m.rows(); ++i) {
    for (int j = 0; j < i; ++j) {
      if (m(i, j) != m(j, i)) return false;
    }
  }
  return true;
}

}  // namespace qapx::qap::detail
