// The members of the portfolio: which suit a problem, and one trial of each.
#pragma once

#include <mutex>
#include <string>

#include "qapx/core/map/mapper.hpp"
#include "qapx/core/qap/sparse/detail/annealing.hpp"
#include "qapx/core/qap/sparse/detail/board.hpp"
#include "qapx/core/qap/sparse/detail/dense_search.hpp"
#include "qapx/core/qap/sparse/detail/starts.hpp"

namespace qapx::qap::detail {

/// Throws InputError for an unknown name.
Member parse_member(std::string_view name);

/// What the searches of a rank have in common. The costly parts are built when one first asks.
class Portfolio {
 public:
  /// Keeps those of the `allowed` members that suit the problem. An empty list allows all.
  Portfolio(const SparseProblem& problem, std::span<const Member> allowed);

  [[nodiscard]] const SparseProblem& problem() const { return problem_; }
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }

  /// These two are null if there is no such form, or nothing to search in it.
  [[nodiscard]] const DenseForm* dense() const;
  [[nodiscard]] const DenseForm* coarse() const;

  [[nodiscard]] const Clustering& clustering() const { return *clustering_; }
  [[nodiscard]] const map::Mapper& mapper() const;

 private:
  [[nodiscard]] bool suits(Member member) const;

  const SparseProblem& problem_;
  std::vector<Member> members_;
  mutable std::once_flag dense_built_, coarse_built_, mapper_built_;
  mutable std::optional<DenseForm> dense_;
  mutable std::optional<Clustering> clustering_;
  mutable std::optional<DenseForm> coarse_;
  mutable std::optional<map::Mapper> mapper_;
};

/// The members on one device, for one search.
class Members {
 public:
  /// The members may take `memory` bytes. A dense search stops at `target`, a cost of the problem.
  Members(const Portfolio& portfolio, const Device& device, std::size_t memory, double target);

  /// The result of one trial, which may build on the `best` permutation so far.
  std::optional<Permutation> run(Member member, const Trial& trial, const Permutation& best);

  /// Whether more trials of a member would be in vain.
  [[nodiscard]] bool is_spent(Member member) const { return spent_[static_cast<int>(member)]; }

  /// Call this if the last trial of reannealing improved the cost. Later trials then draw their
  /// heat around that trial's.
  void keep_heat() { good_heat_ = last_heat_; }

  [[nodiscard]] std::int64_t evaluations() const;

 private:
  std::optional<Partial> construct(Member member, const Trial& trial, const Permutation& best);
  std::optional<Partial> search_densely(const Trial& trial, const Permutation& best);
  std::optional<Partial> search_clusters(const Trial& trial);
  std::optional<Partial> bisect(const Trial& trial, const Permutation& best);
  std::nullopt_t give_up(Member member);

  const Portfolio& portfolio_;
  Device device_;
  std::size_t memory_;
  double target_;
  std::vector<std::shared_ptr<void>> arrays_;
  SparseView view_;
  Annealer annealer_;
  std::optional<DenseSearch> dense_;
  std::optional<DenseSearch> coarse_;
  double dense_cost_ = HUGE_VAL;  ///< The best cost of `dense_` since its last restart.
  double good_heat_ = 0.01;
  double last_heat_ = 0;
  std::array<bool, kMemberNames.size()> spent_{};
};

}  // namespace qapx::qap::detail
