// What a column of a result comes to, found on its device so that the column can stay there.
#pragma once

#include <cstdint>
#include <vector>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph {

/// Of the finite values.
struct Reach {
  std::int64_t count = 0;
  double greatest = 0;
  double sum = 0;
};

Reach reach_of(const Device& device, const Buffer<double>& distances);

struct Leader {
  double score;
  std::size_t position;
};

/// Up to `count`, by falling score and then by position. NaN is no score.
std::vector<Leader> leaders_of(const Device& device, const Buffer<double>& scores,
                               std::size_t count);

struct GroupSize {
  Id group;
  std::int64_t members;
};

struct GroupCensus {
  std::int64_t founders = 0;      ///< Vertices whose ids name their groups.
  std::vector<GroupSize> others;  ///< In no order, and a group may come several times.
};

/// `groups` has a value for each own vertex, by rising id.
GroupCensus census_of(const Graph& graph, const Buffer<Id>& groups);

}  // namespace qapx::graph
