// Dense linear algebra in a device's memory: cuBLAS and cuSOLVER on a GPU, OpenBLAS on a CPU.
//
// The libraries are loaded on first use. Most jobs never need them, and linking them would make
// every start map a gigabyte or spawn a thread for each core.
#pragma once

#include <memory>
#include <stdexcept>

#include "qapx/core/portable/device.hpp"

namespace qapx::detail {

class LibraryMissing : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `half` stands for single precision on a CPU.
enum class Precision { half, single, full };

/// Square, column-major matrices that lie one after another.
struct Squares {
  void* values;
  Precision precision;
};

struct Product {
  Squares left;
  Squares right;  ///< Of the same precision.
  Squares result;
  double factor = 1;
  double keep = 0;  ///< A factor on what the result held before.
  bool transpose_left = false;
  bool transpose_right = false;
};

/// A handle on the libraries. Each thread needs its own. On a GPU the calls are asynchronous.
class DenseAlgebra {
 public:
  /// Throws LibraryMissing. On a CPU the library uses `threads` threads while any DenseAlgebra
  /// exists.
  DenseAlgebra(const Device& device, int threads);

  /// Sums are kept in single precision or better.
  void multiply(int order, int count, const Product& product) const;

  /// Replaces each lower triangle by its Cholesky factor. The result is undefined for a matrix that
  /// is not positive definite, and the upper triangle may be overwritten.
  void cholesky(int order, int count, double* matrices) const;

  /// Replaces a symmetric matrix by the nearest positive semidefinite one, through its eigenvalues.
  /// For CPUs alone.
  void keep_positive_part(int order, float* matrix) const;

 private:
  struct Session;
  std::shared_ptr<Session> session_;
};

}  // namespace qapx::detail
