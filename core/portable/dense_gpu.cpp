// DenseAlgebra on a GPU. The functions are declared here, so that a build needs neither library.
#include "qapx/core/portable/detail/shared_library.hpp"
#include "qapx/core/portable/detail/vendor.hpp"

#if defined(KOKKOS_ENABLE_CUDA)
#include <library_types.h>

namespace qapx::detail {
namespace {

using Handle = void*;
using Stride = long long;
constexpr int kLowerTriangle = 0;  // CUBLAS_FILL_MODE_LOWER
constexpr int kSumsInSingle = 68;  // CUBLAS_COMPUTE_32F
constexpr int kSumsInDouble = 70;  // CUBLAS_COMPUTE_64F
constexpr int kAnyAlgorithm = -1;  // CUBLAS_GEMM_DEFAULT

struct Libraries {
  SharedLibrary blas{"libcublas.so.12", "libcublas.so.13"};
  SharedLibrary solver{"libcusolver.so.11", "libcusolver.so.12"};
  int (*open_blas)(Handle*) = blas["cublasCreate_v2"];
  int (*close_blas)(Handle) = blas["cublasDestroy_v2"];
  int (*blas_stream)(Handle, cudaStream_t) = blas["cublasSetStream_v2"];
  int (*gemm)(Handle, int, int, int, int, int, const void*, const void*, cudaDataType, int, Stride,
              const void*, cudaDataType, int, Stride, const void*, void*, cudaDataType, int, Stride,
              int, int, int) = blas["cublasGemmStridedBatchedEx"];
  int (*open_solver)(Handle*) = solver["cusolverDnCreate"];
  int (*close_solver)(Handle) = solver["cusolverDnDestroy"];
  int (*solver_stream)(Handle, cudaStream_t) = solver["cusolverDnSetStream"];
  int (*potrf_room)(Handle, int, int, double*, int, int*) = solver["cusolverDnDpotrf_bufferSize"];
  int (*potrf)(Handle, int, int, double*, int, double*, int, int*) = solver["cusolverDnDpotrf"];
  int (*potrf_batch)(Handle, int, int, double**, int, int*,
                     int) = solver["cusolverDnDpotrfBatched"];
};

const Libraries& libraries() {
  static const Libraries loaded;
  return loaded;
}

void check(int status, const char* call) {
  if (status != 0) throw std::runtime_error(call + (" gave status " + std::to_string(status)));
}

cudaDataType type_of(const Squares& matrices) {
  if (matrices.precision == Precision::half) return CUDA_R_16F;
  return matrices.precision == Precision::single ? CUDA_R_32F : CUDA_R_64F;
}

}  // namespace

struct DenseAlgebra::Session {
  explicit Session(const Device& on) : device(on) {
    device.make_current();
    const cudaStream_t stream = vendor::stream_of(device.instance().space);
    check(call.open_blas(&blas), "cublasCreate");
    check(call.blas_stream(blas, stream), "cublasSetStream");
    check(call.open_solver(&solver), "cusolverDnCreate");
    check(call.solver_stream(solver, stream), "cusolverDnSetStream");
  }

  ~Session() {
    call.close_solver(solver);
    call.close_blas(blas);
  }

  const Libraries& call = libraries();
  Device device;
  Handle blas = nullptr;
  Handle solver = nullptr;
};

DenseAlgebra::DenseAlgebra(const Device& device, int /*threads*/)
    : session_(std::make_shared<Session>(device)) {}

void DenseAlgebra::multiply(int order, int count, const Product& p) const {
  const bool full = p.result.precision == Precision::full;
  const float narrow[] = {static_cast<float>(p.factor), static_cast<float>(p.keep)};
  const Stride stride = Stride{order} * order;
  session_->device.make_current();
  check(
      session_->call.gemm(session_->blas, p.transpose_left, p.transpose_right, order, order, order,
                          full ? static_cast<const void*>(&p.factor) : &narrow[0], p.left.values,
                          type_of(p.left), order, stride, p.right.values, type_of(p.right), order,
                          stride, full ? static_cast<const void*>(&p.keep) : &narrow[1],
                          p.result.values, type_of(p.result), order, stride, count,
                          full ? kSumsInDouble : kSumsInSingle, kAnyAlgorithm),
      "cublasGemmStridedBatchedEx");
}

void DenseAlgebra::cholesky(int order, int count, double* matrices) const {
  const auto& [call, device, blas, solver] = *session_;
  const Buffer<int> failures(device, "qapx::cholesky::failures", count);
  std::vector<double*> each(count);
  for (int k = 0; k < count; ++k) each[k] = matrices + Stride{order} * order * k;
  // The batched routine is the faster one only for many small matrices.
  if (count * 512 > order) {
    const Buffer<double*> table(device, "qapx::cholesky::table", each);
    device.make_current();
    check(call.potrf_batch(solver, kLowerTriangle, order, table.data(), order, failures.data(),
                           count),
          "cusolverDnDpotrfBatched");
    return;
  }
  int room = 0;
  check(call.potrf_room(solver, kLowerTriangle, order, matrices, order, &room), "cusolverDnDpotrf");
  const Buffer<double> work(device, "qapx::cholesky::work", room);
  device.make_current();
  for (double* const matrix : each) {
    check(call.potrf(solver, kLowerTriangle, order, matrix, order, work.data(), room,
                     failures.data()),
          "cusolverDnDpotrf");
  }
}

void DenseAlgebra::keep_positive_part(int /*order*/, float* /*matrix*/) const {
  throw std::logic_error("a GPU finds the positive part by matrix products");
}

}  // namespace qapx::detail

#elif defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)

namespace qapx::detail {

DenseAlgebra::DenseAlgebra(const Device& /*device*/, int /*threads*/) {
  throw LibraryMissing("qapx has no dense linear algebra for this back end");
}

// No object exists to call these on.
void DenseAlgebra::multiply(int, int, const Product&) const {}
void DenseAlgebra::cholesky(int, int, double*) const {}
void DenseAlgebra::keep_positive_part(int, float*) const {}

}  // namespace qapx::detail
#endif
