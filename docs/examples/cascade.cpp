// A program of your own that reduces its neighbours: Granovetter's threshold model. The source
// adopts an idea, and so does each vertex of whose incoming weight a third comes from adopters.
//
//   mpirun -n 4 qapx-example graph cascade friends.csv --source Ada -o adopters.tsv
#include "qapx/core/graph/run.hpp"

using namespace qapx::graph;

struct Cascade {
  using Value = int;
  static constexpr Traits kTraits{.weighted = true, .monotone = true, .reduces = true};

  Id source;

  QAPX_INLINE Value start(Vertex v) const { return v.id() == source ? 1 : 0; }

  QAPX_INLINE static Value reduce(Vertex, Value adopted, auto& neighbours) {
    const auto heard = [](Value theirs, double weight) { return theirs * weight; };
    const auto any = [](Value, double weight) { return weight; };
    const double in_favour = neighbours.fold(0.0, heard, qapx::Plus());
    const double all = neighbours.fold(0.0, any, qapx::Plus());
    return in_favour > 0 && 3 * in_favour >= all ? 1 : adopted;
  }

  // Those who have adopted need not look again.
  QAPX_INLINE static bool disturbs(Value, Value, Value own) { return own == 0; }
};

const bool kAdded = add_algorithm(algorithm_of<Cascade>("cascade", "Who adopts the source's idea"));
