#pragma once

#include <vector>

#include "qapx/core/graph/kernels/sorting.hpp"

namespace qapx::graph::detail {

/// How often each id of a set has occurred.
struct Census {
  /// All counts are 0.
  Census(const Device& device, IdSet ids);

  /// Adds amounts[i], or 1 if there are none, to the count of ids[i].
  void add(const Buffer<Id>& ids, const Offset* amounts = nullptr) const;

  /// Sends the counts to the ids' owners, and returns the totals for this part's range of ids. The
  /// ids in `more` are included even if no part counted them. Collective.
  [[nodiscard]] Census send_to_owners(const Part& part, const std::vector<Id>& splitters,
                                      const Buffer<Id>& more) const;

  Device device;
  IdSet set;
  Buffer<Offset> counts;
};

}  // namespace qapx::graph::detail
