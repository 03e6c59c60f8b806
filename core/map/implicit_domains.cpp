// Domains of machines that are too large for a table of distances.
#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "qapx/core/map/domains.hpp"
#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/sparse/detail/kd_tree.hpp"

namespace qapx::map {

/// Halves the parts of a hierarchy in order, level by level. If a table gives the distances between
/// the outermost parts, the top of the tree follows the domains of that table.
class Domains::OfHierarchy final : public Implicit {
 public:
  OfHierarchy(const qap::Distances& distances, Domains& all)
      : tree_(std::get<qap::Hierarchy>(distances)), distance_(distances) {
    const std::vector<int> order = qap::detail::hierarchy_order(tree_);
    const std::vector<Part> outermost = parts_of(order, 0);
    if (!tree_.between.empty()) {
      Matrix<double> used(std::ssize(outermost), std::ssize(outermost));
      for (int a = 0; a < used.rows(); ++a) {
        for (int b = 0; b < used.rows(); ++b) {
          used(a, b) = a == b ? 0 : distance_(outermost[a].front(), outermost[b].front());
        }
      }
      outer_.emplace(qap::Distances(std::move(used)));
      add_outer(all, outermost, kRoot, -1);
    } else {
      add(all, outermost, 0, kRoot, -1);
    }
    for (int domain = all.size() - 1; domain >= 0; --domain) {
      if (all[domain].is_leaf()) continue;
      const auto [one, other] = all[domain].halves;
      const double share = 1.0 * all.slots(one) / all.slots(domain);
      nodes_[domain].within =
          share * mean(all, domain, one) + (1 - share) * mean(all, domain, other);
    }
  }

  [[nodiscard]] double mean(const Domains& all, int one, int other) const override {
    if (one == other) return nodes_[one].within;
    if (one > other) std::swap(one, other);
    if (all[other].first < all[one].last) {  // The first holds the second.
      const auto [left, right] = all[one].halves;
      return (all.slots(left) * mean(all, left, other) +
              all.slots(right) * mean(all, right, other)) /
             all.slots(one);
    }
    const Node& a = nodes_[one];
    const Node& b = nodes_[other];
    if (a.outer != b.outer) return outer_->mean_distance(a.outer, b.outer);
    return distance_(a.location, b.location) + distance_(b.location, a.location);
  }

 private:
  using Part = std::span<const int>;

  struct Node {
    int location;  ///< Any location in the domain.
    int outer;     ///< The smallest domain of the table that holds it.
    double within = 0;
  };

  [[nodiscard]] std::vector<Part> parts_of(Part whole, int level) const {
    std::vector<Part> parts;
    for (auto first = whole.begin(); first != whole.end(); first += std::ssize(parts.back())) {
      const auto differs = [&](int l) {
        return tree_.parts(l, level) != tree_.parts(*first, level);
      };
      parts.emplace_back(first, std::find_if(first, whole.end(), differs));
    }
    return parts;
  }

  int add(Domains& all, std::span<const Part> parts, int level, int outer, int parent) {
    if (parts.size() == 1 && level + 1 < tree_.parts.columns()) {
      return add(all, parts_of(parts.front(), level + 1), level + 1, outer, parent);
    }
    const Part first = parts.front();
    nodes_.push_back({first.front(), outer, 2 * tree_.costs.back()});
    if (parts.size() == 1) return all.add_leaf(first, parent);
    const std::size_t half = parts.size() / 2;
    return all.add_halves(parent, [&](int side, int domain) {
      return add(all, side == 0 ? parts.first(half) : parts.subspan(half), level, outer, domain);
    });
  }

  int add_outer(Domains& all, std::span<const Part> parts, int outer, int parent) {
    const Domain& own = (*outer_)[outer];
    const Leaf& leaf = outer_->leaves()[own.first];
    if (own.is_leaf())
      return add(all, parts.subspan(leaf.first_slot, leaf.slots), 0, outer, parent);
    nodes_.push_back({parts[leaf.first_slot].front(), outer});
    return all.add_halves(parent, [&](int side, int domain) {
      return add_outer(all, parts, own.halves[side], domain);
    });
  }

  const qap::Hierarchy& tree_;
  qap::detail::DistanceFunction distance_;
  std::optional<Domains> outer_;
  std::vector<Node> nodes_;
};

/// Points are halved as in a k-d tree. Mean distances follow from the domains' centres and spreads.
class Domains::OfPoints final : public Implicit {
  using KdTree = qap::detail::KdTree;

 public:
  OfPoints(const qap::Coordinates& places, Domains& all)
      : manhattan_(places.metric == qap::Metric::manhattan) {
    const KdTree cells(qap::detail::as_points(places.points));
    add(all, cells, cells.root(), -1);
  }

  [[nodiscard]] double mean(const Domains&, int one, int other) const override {
    constexpr float kSpreadWeight = 0.7F;  // It makes the mean within a box about right.
    double sum = 0;
    for (int axis = 0; axis < qap::detail::kAxes; ++axis) {
      const Moments& a = moments_[one][axis];
      const Moments& b = moments_[other][axis];
      const double gap = a.mean - b.mean;
      const double square = gap * gap + kSpreadWeight * (a.variance + b.variance);
      sum += manhattan_ ? std::sqrt(square) : square;
    }
    return 2 * (manhattan_ ? sum : std::sqrt(sum));
  }

 private:
  struct Moments {
    float mean;
    float variance;
  };

  int add(Domains& all, const KdTree& cells, const KdTree::Node& node, int parent) {
    const KdTree::Item& first = cells.items()[node.begin];
    moments_.push_back({{{first.at[0], 0}, {first.at[1], 0}, {first.at[2], 0}}});
    if (node.is_leaf()) return all.add_leaf(std::span(&first.number, 1), parent);
    const int domain = all.add_halves(
        parent, [&](int side, int own) { return add(all, cells, cells.half(node, side), own); });
    const auto [one, other] = all[domain].halves;
    const float share = static_cast<float>(all.slots(one)) / static_cast<float>(all.slots(domain));
    for (int axis = 0; axis < qap::detail::kAxes; ++axis) {
      const Moments& a = moments_[one][axis];
      const Moments& b = moments_[other][axis];
      const float gap = a.mean - b.mean;
      moments_[domain][axis] = {b.mean + share * gap, std::lerp(b.variance, a.variance, share) +
                                                          share * (1 - share) * gap * gap};
    }
    return domain;
  }

  bool manhattan_;
  std::vector<std::array<Moments, qap::detail::kAxes>> moments_;
};

Domains::Domains(const qap::Distances& distances) {
  if (const auto* places = std::get_if<qap::Coordinates>(&distances)) {
    implicit_ = std::make_shared<OfPoints>(*places, *this);
  } else if (std::holds_alternative<qap::Hierarchy>(distances)) {
    implicit_ = std::make_shared<OfHierarchy>(distances, *this);
  } else {
    take_table(std::get<Matrix<double>>(distances));
  }
}

}  // namespace qapx::map
