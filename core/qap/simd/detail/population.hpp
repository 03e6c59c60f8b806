// A subpopulation of the genetic algorithm as one CPU core holds it.
#pragma once

#include <cstdint>

#include "qapx/core/portable/team.hpp"
#include "qapx/core/qap/search/detail/mating.hpp"
#include "qapx/core/qap/search/tables.hpp"
#include "qapx/core/qap/simd/detail/digits.hpp"

namespace qapx::qap::detail {

/// Permutations, each followed by its inverse. Both are padded to whole blocks, and the padding
/// holds zeros.
template <class Allele>
class Permutations {
 public:
  static constexpr int kBlock = 64;

  QAPX_INLINE Permutations(int n, int count, Arena& arena)
      : pitch_(round_up(n, kBlock)), alleles_(arena.take<Allele>(2 * pitch_ * count)) {}

  [[nodiscard]] QAPX_INLINE int pitch() const { return pitch_; }
  QAPX_INLINE Allele* operator[](int index) const { return alleles_ + 2 * pitch_ * index; }

 private:
  int pitch_;
  Allele* alleles_;
};

template <class Value, class Allele>
struct Population {
  QAPX_INLINE Population(const Tables<Value>& tables, int size, Arena& arena)
      : tables(tables),
        parents(tables.n, size, arena),
        children(tables.n, size, arena),
        distance_change(arena.take<Value>(tables.pitch)),
        costs(arena.take<Cost>(size)),
        matings(arena.take<Mating>(size)),
        replaced(arena.take<int>(size)),
        holder(arena.take<int>(1)) {}

  Tables<Value> tables;
  Digits digits;
  Permutations<Allele> parents;
  Permutations<Allele> children;
  Value* distance_change;  ///< The difference of a swap's two rows of distances.
  Cost* costs;             ///< Of the parents.
  Mating* matings;
  int* replaced;  ///< Lists the parents whose children are better.
  int* holder;    ///< The walker whose parents and costs these are, as of its last launch.
};

/// Breeds one generation, whose random numbers have `key`, and returns its lowest cost.
template <class Value, class Allele>
using Breed = Cost (*)(const Population<Value, Allele>&, const Params&, std::uint64_t key);

}  // namespace qapx::qap::detail
