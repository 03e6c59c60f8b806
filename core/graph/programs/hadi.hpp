// HADI: after h hops, each vertex holds a sketch of the set of vertices within h hops of it. The
// sketches are HyperLogLog counters, where the original has Flajolet and Martin's.
#pragma once

#include <cstdint>
#include <vector>

#include "qapx/core/graph/program.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/portable/warp.hpp"

namespace qapx::graph {

/// An effective radius or diameter is the distance that covers this share.
inline constexpr double kEffectiveShare = 0.9;

struct Hadi {
  static constexpr int kRegisters = 64;
  using Sketch = Lanes<std::uint64_t, kRegisters / 8>;  // Each register is one byte.

  struct Value {
    Sketch sketch;
    float count;
    float radius;
  };
  static constexpr Traits kTraits{.idempotent = true};
  static constexpr int kSums = 2;  // Changed sketches, and pairs within reach.

  std::uint64_t key;
  /// Receives the number of pairs within reach after each hop, on the host.
  std::vector<double>* pairs;
  /// The final values of an earlier run with the same key. Radii are computed only if it is set.
  const Value* outcome = nullptr;
  int hop = 0;

  QAPX_INLINE Value start(Vertex v) const {
    const std::uint64_t hash = subkey(key, v.id());
    const int chosen = hash % kRegisters;
    const std::uint64_t level = 1 + lowest_bit(hash >> 32 | 1U << 31);
    const Sketch sketch =
        Sketch::each([&](int k) { return k == chosen / 8 ? level << 8 * (chosen % 8) : 0; });
    return {sketch, estimate(sketch), 0};
  }
  QAPX_INLINE static Sketch send(Vertex, const Value& value) { return value.sketch; }
  QAPX_INLINE static Sketch combine2(double, const Sketch& sketch) { return sketch; }
  QAPX_INLINE static Sketch identity() { return {}; }

  /// The greater of each pair of bytes, which are below 128.
  QAPX_INLINE static Sketch combineAll(const Sketch& a, const Sketch& b) {
    return Sketch::each([&](int k) {
      constexpr std::uint64_t kHigh = 0x8080808080808080;
      const std::uint64_t a_wins = ((a.at[k] | kHigh) - b.at[k]) & kHigh;
      const std::uint64_t mask = a_wins - (a_wins >> 7);
      return (a.at[k] & mask) | (b.at[k] & ~mask);
    });
  }

  QAPX_INLINE Value assign(Vertex v, const Value& old, const Sketch& combined) const {
    Value now{combineAll(old.sketch, combined), old.count, old.radius};
    if (now.sketch == old.sketch) return old;
    now.count = estimate(now.sketch);
    const float wanted = outcome != nullptr ? kEffectiveShare * outcome[v.index()].count : 0;
    if (old.count < wanted && wanted <= now.count) {
      now.radius = hop - (now.count - wanted) / (now.count - old.count);
    }
    return now;
  }

  QAPX_INLINE static void tally(Vertex, const Value& old, const Value& now, double* sums) {
    sums[0] += old.sketch == now.sketch ? 0 : 1;
    sums[1] += now.count;
  }
  void advance(const double* sums) {
    pairs->push_back(sums[1]);
    ++hop;
  }

  /// Ertl's estimator, which has no jump at small counts: a series covers the empty registers.
  QAPX_INLINE static float estimate(const Sketch& sketch) {
    float weight = 0;
    int empty = 0;
    QAPX_UNROLL
    for (const std::uint64_t word : sketch.at) {
      for (int shift = 0; shift < 64; shift += 8) {
        const int level = word >> shift & 0xff;
        empty += level == 0 ? 1 : 0;
        weight += level == 0 ? 0 : static_cast<float>(std::uint32_t{1} << (32 - level)) * 0x1p-32F;
      }
    }
    float power = static_cast<float>(empty) / kRegisters;
    float series = power;
    for (int term = 0; term < 12; ++term) {
      power *= power;
      series += power * static_cast<float>(1 << term);
    }
    constexpr float kOverLog4 = 0.72134752F;
    return kOverLog4 * kRegisters * kRegisters / (weight + kRegisters * series);
  }
};

}  // namespace qapx::graph
