// fmt, for the headers that a caller's GPU sources include. Under nvcc fmt 9 turns constexpr off,
// and then cannot be compiled as C++20.
#pragma once

#if defined(__NVCC__) && !defined(FMT_USE_CONSTEXPR)
#define FMT_USE_CONSTEXPR 1
#endif

#include <fmt/core.h>
