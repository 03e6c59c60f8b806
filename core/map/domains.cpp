#include "qapx/core/map/domains.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "qapx/core/map/bisection.hpp"

namespace qapx::map {
namespace {

using Lengths = Matrix<float>;  ///< The sums of both directions.

/// Links whose lengths differ by less than this factor belong to one level of the hierarchy.
/// Measured lengths are never exactly equal.
constexpr double kSameLevel = 1.25;
constexpr int kTries = 8;
constexpr int kMostSlotsForTries = 1024;  // On a larger machine, kTries splits take seconds.

template <class Value>
Lengths lengths_of(const Matrix<Value>& distance) {
  constexpr int kBlock = 32;  // Its columns stay in cache.
  const int n = distance.rows();
  Lengths lengths(n, n);
  for (int left = 0; left < n; left += kBlock) {
    for (int a = 0; a < n; ++a) {
      for (int b = left; b < std::min(n, left + kBlock); ++b) {
        lengths(a, b) = static_cast<float>(distance(a, b) + distance(b, a));
      }
    }
  }
  return lengths;
}

/// Finds the runs of consecutive slots that have the same distance to every other slot.
std::vector<Leaf> find_leaves(const Lengths& length) {
  std::vector<Leaf> leaves;
  for (int slot = 0; slot < length.rows(); ++slot) {
    bool twin = slot > 0;
    for (int k = 0; twin && k < length.rows(); ++k) {
      twin = k == slot || k == slot - 1 || length(slot, k) == length(slot - 1, k);
    }
    if (!twin) leaves.push_back({slot, 0});
    ++leaves.back().slots;
  }
  return leaves;
}

/// The components into which the leaves' minimum spanning tree falls without its longest links.
struct Clusters {
  std::vector<std::vector<int>> members;
  double gap = 0;  ///< The length of those links.
};

/// Prim's algorithm finishes one cluster before it takes a long link to the next.
Clusters find_clusters(const Lengths& length, const std::vector<Leaf>& leaves) {
  constexpr double kReached = std::numeric_limits<double>::infinity();
  std::vector<double> links(leaves.size(), std::numeric_limits<double>::max());
  std::vector<std::pair<int, double>> order;
  links[0] = 0;
  Clusters clusters;
  while (order.size() < leaves.size()) {
    const int next = static_cast<int>(std::ranges::min_element(links) - links.begin());
    order.emplace_back(next, links[next]);
    clusters.gap = std::max(clusters.gap, links[next]);
    links[next] = kReached;
    for (std::size_t k = 0; k < leaves.size(); ++k) {
      if (links[k] == kReached) continue;
      links[k] = std::min<double>(links[k], length(leaves[next].first_slot, leaves[k].first_slot));
    }
  }
  for (const auto& [leaf, link] : order) {
    if (clusters.members.empty() || link * kSameLevel >= clusters.gap) {
      clusters.members.emplace_back();
    }
    clusters.members.back().push_back(leaf);
  }
  return clusters;
}

/// Separates the clusters that are nearer to the first from those nearer to a neighbour of it, by
/// the neighbour that does so most evenly. A ring can be cut anywhere; this cuts all rings of a
/// torus at the same place, so that its domains line up.
Sides part_at_first(const Adjacency& graph, const auto& between) {
  Sides best;
  int least = std::numeric_limits<int>::max();
  for (const Edge& edge : graph[0]) {
    Sides sides(graph.size());
    for (int c = 0; c < graph.size(); ++c) sides[c] = between(edge.to, c) < between(0, c) ? 1 : 0;
    const int imbalance =
        std::abs(graph.size() - 2 * static_cast<int>(std::ranges::count(sides, 1)));
    if (imbalance >= least) continue;
    least = imbalance;
    best = std::move(sides);
  }
  return best;
}

/// Halves the clusters so that few neighbours are separated.
Sides halve(const Lengths& length, const std::vector<Leaf>& leaves, const Clusters& clusters,
            Random& random) {
  const int count = static_cast<int>(clusters.members.size());
  const auto adjoin = [&](int one, int other) {
    for (const int a : clusters.members[one]) {
      for (const int b : clusters.members[other]) {
        const double link = length(leaves[a].first_slot, leaves[b].first_slot);
        if (link <= clusters.gap * kSameLevel) return true;
      }
    }
    return false;
  };
  Bisection task{{}, std::vector<double>(count), count / 2, count / 2};
  Sides in_order(count);
  for (int one = 0; one < count; ++one) {
    for (int other = 0; other < count; ++other) {
      if (other != one && adjoin(one, other)) task.graph.add(other, 1);
    }
    task.graph.end_vertex();
    in_order[one] = one < count / 2 ? 0 : 1;
  }
  if (task.graph.arcs() == static_cast<std::size_t>(count) * (count - 1)) return in_order;
  const auto between = [&](int one, int other) {
    return length(leaves[clusters.members[one][0]].first_slot,
                  leaves[clusters.members[other][0]].first_slot);
  };
  return bisect(task, length.rows() <= kMostSlotsForTries ? kTries : 1,
                part_at_first(task.graph, between), random);
}

}  // namespace

Domains::Domains(const Matrix<qap::Cost>& distance) { take_table(distance); }

template <class Value>
void Domains::take_table(const Matrix<Value>& distance) {
  const Lengths length = lengths_of(distance);
  Random random(0);
  add_domain(length, find_leaves(length), -1, random);
  const int count = static_cast<int>(leaves_.size());
  between_ = Matrix<float>(count, count);
  sums_ = Matrix<double>(count + 1, count + 1);
  for (int i = 0; i < count; ++i) {
    const Leaf& from = leaves_[i];
    double row = 0;
    for (int j = 0; j < count; ++j) {
      const Leaf& to = leaves_[j];
      between_(i, j) = length(from.first_slot, to.first_slot + to.slots - 1);
      row += static_cast<double>(between_(i, j)) * from.slots * to.slots;
      sums_(i + 1, j + 1) = sums_(i, j + 1) + row;
    }
  }
}

template void Domains::take_table(const Matrix<double>&);

int Domains::add_domain(const Lengths& lengths, const std::vector<Leaf>& members, int parent,
                        Random& random) {
  if (members.size() == 1) return add_leaf(members[0].first_slot, members[0].slots, parent);
  const Clusters clusters = find_clusters(lengths, members);
  const Sides sides = halve(lengths, members, clusters, random);
  std::vector<Leaf> halves[2];
  for (std::size_t c = 0; c < sides.size(); ++c) {
    for (const int k : clusters.members[c]) halves[sides[c]].push_back(members[k]);
  }
  return add_halves(parent, [&](int side, int domain) {
    std::ranges::sort(halves[side], {}, &Leaf::first_slot);
    return add_domain(lengths, halves[side], domain, random);
  });
}

int Domains::add_leaf(int first_slot, int slots, int parent) {
  const auto leaf = static_cast<int>(leaves_.size());
  leaves_.push_back({first_slot, slots, size()});
  slots_before_.push_back(slots_before_.back() + slots);
  domains_.push_back({leaf, leaf + 1, parent});
  return leaves_.back().domain;
}

int Domains::add_leaf(std::span<const int> locations, int parent) {
  locations_.insert(locations_.end(), locations.begin(), locations.end());
  return add_leaf(slots_before_.back(), static_cast<int>(locations.size()), parent);
}

double Domains::mean_distance(int one, int other) const {
  if (implicit_) return implicit_->mean(*this, one, other);
  const Domain& a = domains_[one];
  const Domain& b = domains_[other];
  const double sum = sums_(a.last, b.last) - sums_(a.first, b.last) - sums_(a.last, b.first) +
                     sums_(a.first, b.first);
  return sum / slots(one) / slots(other);
}

}  // namespace qapx::map
