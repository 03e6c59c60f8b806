// What a GIM-V program is (Kang, Tsourakakis and Faloutsos, PEGASUS):
//
//   value'[i] = assign(i, value[i], combineAll over arcs j -> i of combine2(weight,
//   send(value[j])))
//
// docs/graph-programs.md lists a program's members. The functions here supply the optional ones.
#pragma once

#include <type_traits>
#include <utility>

#include "qapx/core/graph/graph.hpp"
#include "qapx/core/portable/intrinsics.hpp"

namespace qapx::graph {

/// Promises that a program makes, each of which allows a faster plan.
struct Traits {
  bool weighted = false;    ///< combine2 looks at its weight.
  bool idempotent = false;  ///< combineAll(a, a) is a, so a message may arrive twice.
  bool monotone = false;    ///< assign is combineAll, and better values send better messages.
  /// For an idempotent, monotone program: the priority counts hops, so the first message that
  /// reaches a vertex is final.
  bool breadth_first = false;
  /// For an idempotent, monotone program: values are distinct ids, and the least passes unchanged
  /// along and against the arcs.
  bool spreads = false;
  /// It converges to the same values when it starts from its result on another graph, with zero for
  /// new vertices.
  bool forgets = false;
  bool both_ways = false;  ///< An iteration is a step along the arcs, and then one against them.
  /// Directions are ignored. Without weights, an arc then weighs 2 if edges lead both ways. It is
  /// for programs that reduce or intersect.
  bool symmetric = false;
  /// `reduce` takes the place of combine2, combineAll and assign: see neighbours.hpp. Here
  /// `monotone` promises that values reach the same fixed point in any order.
  bool reduces = false;
  bool frequencies = false;  ///< `reduce` asks for the most frequent value.
  /// There is no iteration: each triangle credits its corners, and `conclude` makes the values.
  bool intersects = false;
};

class Vertex {
 public:
  QAPX_INLINE Vertex(Index index, const Id* ids, const double* out_weights)
      : index_(index), ids_(ids), out_weights_(out_weights) {}

  [[nodiscard]] QAPX_INLINE Index index() const { return index_; }
  [[nodiscard]] QAPX_INLINE Id id() const { return ids_[index_]; }

  /// The summed weight of its outgoing arcs, which without weights is their number.
  [[nodiscard]] QAPX_INLINE double out_weight() const { return out_weights_[index_]; }

 private:
  Index index_;
  const Id* ids_;
  const double* out_weights_;
};

/// The vertices of a part, as kernels see them.
struct VertexTable {
  const Id* ids;
  const double* out_weights;

  VertexTable(const Graph& graph, const Matrix& matrix)
      : ids(graph.vertices.ids.data()), out_weights(matrix.out_weights.data()) {}

  QAPX_INLINE Vertex operator[](Index index) const { return {index, ids, out_weights}; }
};

template <class P>
using ValueOf = typename P::Value;

template <class P>
using MessageOf = decltype(P::identity());

template <class P>
concept Sends = requires {
  &P::send;
};
template <class P>
concept Assigns = requires {
  &P::assign;
};
template <class P>
concept Tallies = requires {
  &P::tally;
};
template <class P>
concept Advances = requires {
  &P::advance;
};
template <class P>
concept Restores = requires {
  &P::restore;
};
template <class P>
concept HasStopTest = requires {
  &P::residual;
};
template <class P>
concept HasPriority = requires {
  &P::priority;
};

template <class P>
concept Disturbs = requires {
  &P::disturbs;
};

/// Whether values can be improved in any order, by atomic operations.
template <class P>
concept Relaxes = P::kTraits.idempotent&& P::kTraits.monotone&& std::is_arithmetic_v<ValueOf<P>> &&
                  sizeof(ValueOf<P>) >= 4 && !Sends<P> && !Tallies<P>;

template <class P>
inline constexpr int kSumsOf = 1;
template <Tallies P>
inline constexpr int kSumsOf<P> = P::kSums;

template <class P>
constexpr Needs needs_of() {
  constexpr Traits kTraits = P::kTraits;
  if (kTraits.reduces || kTraits.intersects) {
    const bool symmetric = kTraits.symmetric || kTraits.intersects;
    return {.push = kTraits.reduces, .symmetric = symmetric, .mutual = symmetric};
  }
  constexpr bool kPushes = Relaxes<P> && !kTraits.spreads;
  return {.pull = !kPushes || kTraits.breadth_first,
          .push = kPushes,
          .backward = kTraits.both_ways,
          .symmetric = kTraits.spreads,
          .add_weights = !kTraits.idempotent};
}

template <class P>
QAPX_INLINE MessageOf<P> send(const P& program, Vertex vertex, const ValueOf<P>& value) {
  if constexpr (Sends<P>) {
    return program.send(vertex, value);
  } else {
    return value;
  }
}

template <class P>
QAPX_INLINE ValueOf<P> assign(const P& program, Vertex vertex, const ValueOf<P>& old,
                              const MessageOf<P>& combined) {
  if constexpr (Assigns<P>) {
    return program.assign(vertex, old, combined);
  } else {
    return program.combineAll(old, combined);
  }
}

template <class P>
QAPX_INLINE void tally(const P& program, Vertex vertex, const ValueOf<P>& old,
                       const ValueOf<P>& now, double* sums) {
  if constexpr (Tallies<P>) {
    program.tally(vertex, old, now, sums);
  } else {
    sums[0] += old == now ? 0 : 1;
  }
}

template <class P>
double residual(const P& program, const double* sums) {
  if constexpr (HasStopTest<P>) {
    return program.residual(sums);
  } else {
    return sums[0];
  }
}

template <class P>
QAPX_INLINE double priority(const P& program, ValueOf<P> value) {
  if constexpr (HasPriority<P>) {
    return program.priority(value);
  } else {
    return 0;
  }
}

template <class P>
QAPX_INLINE bool disturbs(const P& program, ValueOf<P> before, ValueOf<P> now, ValueOf<P> own) {
  if constexpr (Disturbs<P>) {
    return program.disturbs(before, now, own);
  } else {
    return true;
  }
}

/// The values of a batch of runs that share one pass over the arcs.
template <class T, int N>
struct Lanes {
  alignas(N * sizeof(T) % 16 == 0 ? 16 : sizeof(T)) T at[N];

  template <class Function>
  QAPX_INLINE static Lanes each(const Function& function) {
    Lanes lanes;
    QAPX_UNROLL
    for (int k = 0; k < N; ++k) lanes.at[k] = static_cast<T>(function(k));
    return lanes;
  }

  QAPX_INLINE bool operator==(const Lanes& other) const {
    bool same = true;
    QAPX_UNROLL
    for (int k = 0; k < N; ++k) same &= at[k] == other.at[k];
    return same;
  }
};

}  // namespace qapx::graph
