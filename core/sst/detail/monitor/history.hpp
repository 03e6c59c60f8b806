// The arrays of a monitor, and the scalar functions that its parts share.
#pragma once

#include <cmath>
#include <cstdint>

#include "qapx/core/portable/intrinsics.hpp"

namespace qapx::sst::detail {

/// `value`, but at most `bound` from 0.
QAPX_INLINE double clip(double value, double bound) {
  return greatest(-bound, least(value, bound));
}

QAPX_INLINE int rounded(double positive) { return static_cast<int>(::rint(positive)); }

/// Turns a mean absolute deviation into the standard deviation of Gaussian noise.
inline constexpr double kDeviationPerMeanError = 1.25;

/// One stream's entries of an array. On a GPU the streams are interleaved, so that neighbouring
/// threads read neighbouring words.
struct Column {
  double* first;
  unsigned stride;  ///< 32 bits suffice: a device's streams have under 2^32 entries in all.

  QAPX_INLINE double& operator[](unsigned k) const { return first[k * stride]; }
  [[nodiscard]] QAPX_INLINE Column from(unsigned k) const { return {&(*this)[k], stride}; }
};

/// The latest values of a sequence, by their numbers in it.
struct Ring {
  Column entries;
  int size;             ///< A power of two.
  unsigned origin = 0;  ///< The index in `entries` of number 0, modulo `size`.

  QAPX_INLINE double& operator[](std::int64_t k) const {
    return entries[(origin + static_cast<unsigned>(k)) & (size - 1)];
  }
  [[nodiscard]] QAPX_INLINE Ring from(std::int64_t k) const {
    return {entries, size, origin + static_cast<unsigned>(k)};
  }
};

/// The highest less the lowest of `count` values from `first` on.
QAPX_INLINE double range_of(const Ring& values, std::int64_t first, int count) {
  double low = values[first];
  double high = low;
  for (int k = 1; k < count; ++k) {
    low = least(low, values[first + k]);
    high = greatest(high, values[first + k]);
  }
  return high - low;
}

/// How far back the onset of a change is sought.
inline constexpr int kRecentSamples = 128;
/// A search for a period averages the samples into at most so many blocks.
inline constexpr int kMostBlocks = 512;

struct History {
  Ring samples;
  Ring adjusted;  ///< The recent samples less their season.
  Ring rows;      ///< The row of each recent sample. A sparse stream skips rows.
  Column blocks;  ///< This and `by_lag` are scratch space for PeriodSearch.
  Column by_lag;

  static constexpr int kOtherEntries = 2 * kRecentSamples + kMostBlocks + kMostBlocks / 2 + 2;

  /// `memory` has `kept` + kOtherEntries entries.
  QAPX_INLINE History(const Column& memory, int kept)
      : samples{memory.from(kOtherEntries), kept},
        adjusted{memory, kRecentSamples},
        rows{memory.from(kRecentSamples), kRecentSamples},
        blocks(memory.from(2 * kRecentSamples)),
        by_lag(blocks.from(kMostBlocks)) {}
};

}  // namespace qapx::sst::detail
