// Summaries of a result's column. They are computed on the device, so the column can stay there.
#pragma once

#include <cstdint>
#include <vector>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph {

/// The count, maximum and sum of a column's finite values.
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

/// The `count` highest scores, in descending order with ties by position. NaNs are skipped.
std::vector<Leader> leaders_of(const Device& device, const Buffer<double>& scores,
                               std::size_t count);

struct GroupSize {
  Id group;
  std::int64_t members;
};

struct GroupCensus {
  std::int64_t founders = 0;      ///< The number of vertices whose own id is their group's.
  std::vector<GroupSize> others;  ///< Counts of the other members. A group may occur several times.
};

/// `groups` has a value for each own vertex, by rising id.
GroupCensus census_of(const Graph& graph, const Buffer<Id>& groups);

}  // namespace qapx::graph
