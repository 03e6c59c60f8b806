// Annotations for code that kernels share with plain host code, which does not include Kokkos.
#pragma once

#if defined(__HIPCC__)
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#define QAPX_INLINE __host__ __device__ inline __attribute__((always_inline))
#else
#define QAPX_INLINE inline __attribute__((always_inline))
#endif

// QAPX_UNROLL unrolls a loop of constant length, so that the arrays it indexes can live in a GPU's
// registers. QAPX_ROLLED keeps a loop that runs once or twice from being unrolled.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define QAPX_UNROLL _Pragma("unroll")
#define QAPX_PRAGMA(text) _Pragma(#text)
#define QAPX_UNROLL_BY(count) QAPX_PRAGMA(unroll count)
#else
#define QAPX_UNROLL
#define QAPX_UNROLL_BY(count)
#endif
#define QAPX_ROLLED QAPX_UNROLL_BY(1)
