// The random choices that make one child of the genetic algorithm, on a GPU and on a CPU alike.
#pragma once

#include <cstdint>

#include "qapx/core/portable/intrinsics.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/search/params.hpp"

namespace qapx::qap::detail {

/// The child takes the partner's genes in [begin, end) by PMX. Then the genes `mutated` and
/// `mutated_with` change places. They are equal if the child has no mutation.
struct Mating {
  int partner;
  int begin;
  int end;
  int mutated;
  int mutated_with;
};

/// For individual `x` of a string of `n` genes. `key` is that of the generation.
QAPX_INLINE Mating draw_mating(const Params& params, int n, std::uint64_t key, int x) {
  Random random(subkey(key, x));
  const int partner = random.other_than(x, params.population);
  // With shared cuts all threads loop alike, so none waits for another's longer segment.
  Random cuts(params.crossover == Crossover::shared_pmx ? key : random.bits());
  const int one = cuts.below(n);
  const int other = cuts.other_than(one, n);
  Mating mating{partner, least(one, other), one + other - least(one, other), 0, 0};
  if (random.unit() < params.mutation) {
    mating.mutated = random.below(n);
    mating.mutated_with = random.other_than(mating.mutated, n);
  }
  return mating;
}

}  // namespace qapx::qap::detail
