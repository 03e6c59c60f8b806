// The deltas of all swaps on one CPU core, with the interface and the results of search/tiles.hpp.
// The loops are compiled once for each instruction set, and picked at run time.
#pragma once

#include <cstddef>
#include <string_view>

#include "qapx/core/portable/team.hpp"
#include "qapx/core/qap/search/tables.hpp"
#include "qapx/core/qap/simd/detail/population.hpp"

namespace qapx::qap {

template <class Value>
struct LaneState {
  using Word = typename Swap<Value>::Word;
  /// Vectors in the workspace, each of `pitch` words after a margin of this many.
  static constexpr int kVectors = 10;
  static constexpr int kMargin = 16;

  Tables<Value> tables;
  PackedFlows packed;  ///< If small, in groups of two 16-bit entries; else of one.
  Word* words;
  Word* vectors;
};

template <class Value>
struct LaneLoops {
  void (*reset)(const LaneState<Value>&, const Gene* p);
  void (*add_facility)(const LaneState<Value>&, const Gene* p, int k);
  void (*toggle)(const LaneState<Value>&, Pair);
  Swap<Value> (*best)(const LaneState<Value>&);
  Swap<Value> (*apply)(const LaneState<Value>&, Gene* p, Pair move, Pair freed);
};

struct InstructionSet {
  const char* name;
  LaneLoops<std::int32_t> narrow;
  LaneLoops<std::int64_t> wide;
  detail::Breed<std::int32_t, std::uint8_t> breed_narrow = nullptr;
  detail::Breed<std::int64_t, std::uint16_t> breed_wide = nullptr;

  template <class Value>
  [[nodiscard]] const LaneLoops<Value>& loops() const {
    if constexpr (sizeof(Value) == 4) {
      return narrow;
    } else {
      return wide;
    }
  }

  /// A generation of the genetic algorithm.
  template <class Value>
  [[nodiscard]] auto breed() const {
    if constexpr (sizeof(Value) == 4) {
      return breed_narrow;
    } else {
      return breed_wide;
    }
  }
};

/// `name` is one of `instruction_set_names()`.
const InstructionSet& instruction_set(std::string_view name);

/// The widest, or the one that the environment variable QAPX_SIMD names.
const InstructionSet& chosen_instruction_set();

template <class ValueType>
class Lanes {
 public:
  using Value = ValueType;
  using Word = typename Swap<Value>::Word;

  struct Setup {
    Tables<Value> tables;
    PackedFlows packed;
    LaneLoops<Value> loops;
  };

  static std::size_t word_count(const Setup& setup) {
    const std::size_t n = setup.tables.n;
    return round_up<std::size_t>((n + 16) * (n + 16) / 2, 16);
  }

  Lanes(const Setup& setup, Word* words, Arena& workspace)
      : loops_(setup.loops),
        state_{setup.tables, setup.packed, words,
               workspace.take<Word>(State::kVectors * (setup.tables.pitch + State::kMargin))} {}

  void reset(Team<Alone>&, const Gene* p) { loops_.reset(state_, p); }
  void open(Team<Alone>&) {}
  void close(Team<Alone>&) {}

  void add_facilities(Team<Alone>&, const Gene* p, int begin, int end) {
    for (int k = begin; k < end; ++k) loops_.add_facility(state_, p, k);
  }

  void toggle(Team<Alone>&, Pair pair) { loops_.toggle(state_, pair); }
  Swap<Value> best(Team<Alone>&) { return loops_.best(state_); }

  Swap<Value> apply(Team<Alone>&, Gene* p, Pair move, Pair freed) {
    return loops_.apply(state_, p, move, freed);
  }

 private:
  using State = LaneState<Value>;

  const LaneLoops<Value>& loops_;
  State state_;
};

}  // namespace qapx::qap
