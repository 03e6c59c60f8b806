// Places ranks by dual recursive bisection: the machine and the ranks are halved together, and each
// rank is drawn towards the half that is nearer to its partners elsewhere. The same step then
// improves the placement, by clearing a few domains that exchange traffic and filling them anew.
#pragma once

#include <cstdint>
#include <functional>

#include "qapx/core/map/bisection.hpp"
#include "qapx/core/map/domains.hpp"

namespace qapx::map {

class Mapper {
 public:
  /// The problem's first `ranks` facilities are ranks, and any others have no flow. No entry is
  /// negative, and there is no linear term. The problem must outlive the mapper.
  Mapper(const qap::Problem& problem, int ranks);

  /// The same for an instance whose distances are no sparse matrix. Its pins, bans and groups are
  /// ignored.
  explicit Mapper(const qap::SparseInstance& instance);

  /// A permutation that costs at most what `start` does. Ends after `steps` steps, when `stop` says
  /// so, or after many restarts without an improvement.
  [[nodiscard]] qap::Permutation improve(const qap::Permutation& start, std::uint64_t seed,
                                         std::int64_t steps,
                                         const std::function<bool()>& stop) const;

 private:
  class Search;

  std::function<Number(const qap::Permutation&)> cost_;
  Adjacency traffic_;  ///< Each edge has the sum of both directions.
  Domains domains_;
};

}  // namespace qapx::map
