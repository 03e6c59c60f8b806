// The sample moments that the steps of a segmentation share.
#pragma once

#include <cstddef>
#include <numeric>
#include <span>

namespace qapx::sst::detail {

inline double mean_of(std::span<const double> x) {
  return std::reduce(x.begin(), x.end()) / static_cast<double>(x.size());
}

/// The mean of `x` is taken to be 0.
inline double autocovariance(std::span<const double> x, std::size_t lag) {
  return std::inner_product(x.begin() + lag, x.end(), x.begin(), 0.0) /
         static_cast<double>(x.size());
}

}  // namespace qapx::sst::detail
