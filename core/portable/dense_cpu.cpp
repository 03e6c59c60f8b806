// DenseAlgebra on a CPU, through the Fortran names of BLAS and LAPACK.
#include <algorithm>
#include <cmath>
#include <mutex>
#include <vector>

#include <Kokkos_Macros.hpp>

#include "qapx/core/portable/detail/shared_library.hpp"

#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP) && !defined(KOKKOS_ENABLE_SYCL)
namespace qapx::detail {
namespace {

using Flag = const char*;
using Size = const int*;
using Length = std::size_t;  // Fortran takes the length of each flag as a hidden last argument.

template <class T>
using Gemm = void (*)(Flag, Flag, Size, Size, Size, const T*, const T*, Size, const T*, Size,
                      const T*, T*, Size, Length, Length);

struct OpenBlas {
  SharedLibrary library{"libopenblas.so.0"};
  Gemm<float> sgemm = library["sgemm_"];
  Gemm<double> dgemm = library["dgemm_"];
  void (*ssyrk)(Flag, Flag, Size, Size, const float*, const float*, Size, const float*, float*,
                Size, Length, Length) = library["ssyrk_"];
  void (*dpotrf)(Flag, Size, double*, Size, int*, Length) = library["dpotrf_"];
  void (*ssytrd)(Flag, Size, float*, Size, float*, float*, float*, float*, Size, int*,
                 Length) = library["ssytrd_"];
  void (*sstedc)(Flag, Size, float*, float*, float*, Size, float*, Size, int*, Size, int*,
                 Length) = library["sstedc_"];
  void (*sormtr)(Flag, Flag, Flag, Size, Size, const float*, Size, const float*, float*, Size,
                 float*, Size, int*, Length, Length, Length) = library["sormtr_"];
  int (*threads)() = library["openblas_get_num_threads"];
  void (*set_threads)(int) = library["openblas_set_num_threads"];

  // NumPy may use the same library, so the last user restores its thread count.
  std::mutex mutex{};
  int users = 0;
  int threads_before = 1;
};

OpenBlas& open_blas() {
  static OpenBlas loaded;
  return loaded;
}

template <class T>
void multiply_each(Gemm<T> gemm, int order, int count, const Product& p) {
  const auto factor = static_cast<T>(p.factor);
  const auto keep = static_cast<T>(p.keep);
  for (std::size_t k = 0; k < static_cast<std::size_t>(count); ++k) {
    const auto at = [&](const Squares& all) {
      return static_cast<T*>(all.values) + k * order * order;
    };
    gemm(p.transpose_left ? "T" : "N", p.transpose_right ? "T" : "N", &order, &order, &order,
         &factor, at(p.left), &order, at(p.right), &order, &keep, at(p.result), &order, 1, 1);
  }
}

}  // namespace

struct DenseAlgebra::Session {
  explicit Session(int threads) {
    const std::scoped_lock lock(call.mutex);
    if (call.users++ > 0) return;
    call.threads_before = call.threads();
    call.set_threads(threads);
  }

  ~Session() {
    const std::scoped_lock lock(call.mutex);
    if (--call.users == 0) call.set_threads(call.threads_before);
  }

  OpenBlas& call = open_blas();
  std::vector<float> reflectors;
  std::vector<float> vectors;
  std::vector<float> work;
};

DenseAlgebra::DenseAlgebra(const Device& /*device*/, int threads)
    : session_(std::make_shared<Session>(threads)) {}

void DenseAlgebra::multiply(int order, int count, const Product& product) const {
  if (product.result.precision == Precision::full) {
    multiply_each(session_->call.dgemm, order, count, product);
  } else {
    multiply_each(session_->call.sgemm, order, count, product);
  }
}

void DenseAlgebra::cholesky(int order, int count, double* matrices) const {
  for (std::size_t k = 0; k < static_cast<std::size_t>(count); ++k) {
    int failure = 0;
    session_->call.dpotrf("L", &order, matrices + k * order * order, &order, &failure, 1);
  }
}

// These are the steps of ssyevd, but only the eigenvectors of the rarer sign are transformed back.
void DenseAlgebra::keep_positive_part(int order, float* matrix) const {
  auto& [call, reflectors, vectors, work] = *session_;
  const std::size_t n = order;
  const int room = order * (order + 64) + 4160;
  const int index_room = 5 * order + 3;
  reflectors.assign(matrix, matrix + n * n);
  vectors.resize(n * n);
  work.resize(room);
  std::vector<float> values(n);
  std::vector<float> beside(n);
  std::vector<float> scales(n);
  std::vector<int> indices(index_room);
  int failure = 0;
  call.ssytrd("L", &order, reflectors.data(), &order, values.data(), beside.data(), scales.data(),
              work.data(), &room, &failure, 1);
  call.sstedc("I", &order, values.data(), beside.data(), vectors.data(), &order, work.data(), &room,
              indices.data(), &index_room, &failure, 1);
  if (failure != 0) return;

  const auto negatives = static_cast<int>(std::ranges::lower_bound(values, 0) - values.begin());
  const bool remove_negatives = 2 * negatives <= order;
  const int first = remove_negatives ? 0 : negatives;
  const int count = remove_negatives ? negatives : order - negatives;
  float* const chosen = vectors.data() + first * n;
  for (int k = 0; k < count; ++k) {
    const float root = std::sqrt(std::abs(values[first + k]));
    for (std::size_t row = 0; row < n; ++row) chosen[k * n + row] *= root;
  }
  call.sormtr("L", "L", "N", &order, &count, reflectors.data(), &order, scales.data(), chosen,
              &order, work.data(), &room, &failure, 1, 1, 1);
  const float one = 1;
  const float keep = remove_negatives ? 1 : 0;
  call.ssyrk("L", "N", &order, &count, &one, chosen, &order, &keep, matrix, &order, 1, 1);
  for (std::size_t column = 0; column < n; ++column) {
    for (std::size_t row = 0; row < column; ++row) {
      matrix[column * n + row] = matrix[row * n + column];
    }
  }
}

}  // namespace qapx::detail
#endif
