// The machine's hierarchy as a binary tree, recovered from the distances alone. So one mapper
// serves trees, tori and measured matrices.
#pragma once

#include <vector>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/problem.hpp"

namespace qapx::map {

/// The leaves from `first` to before `last`.
struct Domain {
  int first = 0;
  int last = 0;
  int parent = -1;
  int halves[2]{-1, -1};

  [[nodiscard]] bool is_leaf() const { return halves[0] < 0; }
};

/// Slots that are interchangeable, such as those of a socket.
struct Leaf {
  int first_slot = 0;
  int slots = 0;
  int domain = 0;
};

class Domains {
 public:
  static constexpr int kRoot = 0;

  /// Distances are not negative. Those below are the sums of both directions.
  explicit Domains(const Matrix<qap::Cost>& distance);

  [[nodiscard]] int size() const { return static_cast<int>(domains_.size()); }
  [[nodiscard]] const Domain& operator[](int domain) const { return domains_[domain]; }
  [[nodiscard]] const std::vector<Leaf>& leaves() const { return leaves_; }
  [[nodiscard]] int slots(int domain) const {
    return slots_before_[domains_[domain].last] - slots_before_[domains_[domain].first];
  }

  /// Between two different slots of these leaves.
  [[nodiscard]] double leaf_distance(int one, int other) const { return between_(one, other); }

  /// Between the slots of two domains.
  [[nodiscard]] double mean_distance(int one, int other) const;

 private:
  int add_domain(const Matrix<qap::Cost>& distance, const std::vector<Leaf>& members, int parent,
                 Random& random);

  std::vector<Domain> domains_;
  std::vector<Leaf> leaves_;
  std::vector<int> slots_before_{0};  ///< Each leaf.
  Matrix<float> between_;
  Matrix<double> sums_;  ///< Of the distances between the slots before two leaves.
};

}  // namespace qapx::map
