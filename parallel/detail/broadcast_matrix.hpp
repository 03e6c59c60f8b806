#pragma once

#include <array>

#include "qapx/core/matrix.hpp"
#include "qapx/parallel/communicator.hpp"

namespace qapx::parallel::detail {

/// Gives every rank the matrix of rank 0. All ranks throw if one has no memory for it.
template <class T>
void broadcast(const Communicator& ranks, Matrix<T>& matrix) {
  std::array shape{matrix.rows(), matrix.columns()};
  ranks.broadcast(shape);
  ranks.agree([&] {
    if (!ranks.is_root()) matrix = Matrix<T>(shape[0], shape[1]);
  });
  ranks.broadcast_span(matrix.values());
}

}  // namespace qapx::parallel::detail
