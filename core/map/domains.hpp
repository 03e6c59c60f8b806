// The machine's hierarchy as a binary tree, recovered from the distances alone. So one mapper
// serves trees, tori and measured matrices.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/model/sparse_instance.hpp"
#include "qapx/core/qap/problem.hpp"

namespace qapx::map {

/// A node of the tree. It covers the leaves from `first` up to, but not including, `last`.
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

  /// No distance may be negative. The members below return the sum of both directions.
  explicit Domains(const Matrix<qap::Cost>& distance);

  /// For any distances but a sparse matrix. A hierarchy must outlive its domains.
  explicit Domains(const qap::Distances& distances);

  [[nodiscard]] int size() const { return static_cast<int>(domains_.size()); }
  [[nodiscard]] const Domain& operator[](int domain) const { return domains_[domain]; }
  [[nodiscard]] const std::vector<Leaf>& leaves() const { return leaves_; }
  [[nodiscard]] int slots(int domain) const {
    return slots_before_[domains_[domain].last] - slots_before_[domains_[domain].first];
  }

  /// A leaf's slots are consecutive, but its locations need not be.
  [[nodiscard]] int location(int slot) const { return implicit_ ? locations_[slot] : slot; }

  /// The distance between a slot of one leaf and a different slot of the other.
  [[nodiscard]] double leaf_distance(int one, int other) const {
    return implicit_ ? implicit_->mean(*this, leaves_[one].domain, leaves_[other].domain)
                     : between_(one, other);
  }

  /// The mean distance between the slots of two domains.
  [[nodiscard]] double mean_distance(int one, int other) const;

 private:
  struct Implicit {
    virtual ~Implicit() = default;
    [[nodiscard]] virtual double mean(const Domains& all, int one, int other) const = 0;
  };
  class OfHierarchy;
  class OfPoints;

  template <class Value>
  void take_table(const Matrix<Value>& distance);

  // These add a domain and return its index.
  int add_domain(const Matrix<float>& lengths, const std::vector<Leaf>& members, int parent,
                 Random& random);
  int add_leaf(int first_slot, int slots, int parent);
  int add_leaf(std::span<const int> locations, int parent);

  /// Adds an inner node. `add_half(side, domain)` must add one of its halves and return that.
  template <class AddHalf>
  int add_halves(int parent, const AddHalf& add_half) {
    const int domain = size();
    domains_.push_back({static_cast<int>(leaves_.size()), 0, parent});
    for (const int side : {0, 1}) {
      const int half = add_half(side, domain);
      domains_[domain].halves[side] = half;
    }
    domains_[domain].last = static_cast<int>(leaves_.size());
    return domain;
  }

  std::vector<Domain> domains_;
  std::vector<Leaf> leaves_;
  std::vector<int> slots_before_{0};  ///< The number of slots before each leaf.
  Matrix<float> between_;
  Matrix<double> sums_;  ///< Two-dimensional prefix sums of the slots' distances, by leaf.
  std::shared_ptr<const Implicit> implicit_;  ///< If set, it replaces `between_` and `sums_`.
  std::vector<int> locations_;
};

}  // namespace qapx::map
