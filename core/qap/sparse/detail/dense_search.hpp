// The dense searches, as members of the portfolio.
#pragma once

#include <optional>
#include <utility>

#include "qapx/core/qap/model/formulation.hpp"
#include "qapx/core/qap/search/pool.hpp"
#include "qapx/core/qap/sparse/detail/meter.hpp"

namespace qapx::qap::detail {

struct DenseForm {
  explicit DenseForm(Instance instance)
      : formulation(std::move(instance)), model(formulation.problem()) {}

  Formulation formulation;
  Model model;
};

/// As many searches as a device runs at once, by the algorithm that suits the problem.
class DenseSearch {
 public:
  /// The form has two useful swaps or more, and outlives the search.
  DenseSearch(const Device& device, const DenseForm& form);

  /// Begins afresh. `start` is a permutation of the form's problem, or empty.
  void restart(std::uint64_t seed, const Permutation& start, Cost target = kNoTarget);

  /// Runs 2 n `effort` more iterations, and returns the best permutation so far. It takes at most
  /// `share` of the time that the meter has left.
  std::optional<Permutation> run(double effort, Meter& meter, double share = 1);

  [[nodiscard]] std::int64_t evaluations() const { return evaluations_; }

 private:
  const DenseForm& form_;
  Params params_;
  Pool pool_;
  double iteration_operations_;
  Cost target_ = kNoTarget;
  std::int64_t iterations_ = 0;
  std::int64_t evaluations_ = 0;
};

/// A problem whose facilities fall into clusters with nearly equal flows, and whose locations fall
/// into clusters of the same sizes with nearly equal distances. Single swaps cannot move a cluster,
/// but a search of the coarse problem can.
class Clustering {
 public:
  static constexpr int kLargestProblem = 1200;

  /// Whether a sample of rows has near twins in both matrices. It takes O(n^2) time.
  static bool is_likely(const Problem& problem);

  /// Finds the finest clustering, if there is one, in O(n^3) time.
  static std::optional<Clustering> find(const Problem& problem);

  [[nodiscard]] Instance coarse(const Problem& problem) const;

  /// Expands an assignment of clusters to one of facilities. The result is empty if it pairs two
  /// clusters of different sizes.
  [[nodiscard]] Permutation refine(const Assignment& clusters) const;

 private:
  using Clusters = std::vector<std::vector<int>>;

  Clusters facilities_;
  Clusters locations_;
};

}  // namespace qapx::qap::detail
