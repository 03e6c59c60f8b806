// Good layouts that may yet become alternatives. The next best layout is either a local optimum,
// which a search may have met, or a neighbour of a better layout, so both kinds are kept here.
#pragma once

#include <functional>
#include <set>

#include "qapx/core/qap/constrained/detail/problem.hpp"

namespace qapx::qap::detail {

class Shortlist {
 public:
  /// The problem must outlive it, and may gain references meanwhile.
  Shortlist(const ConstrainedProblem& problem, std::size_t length)
      : problem_(problem), length_(length) {}

  /// Keeps the layout if it is feasible and among the best.
  void add(const Assignment& at);

  /// Adds layouts that differ from `centre` in at least `apart` facilities. If `apart` is at most
  /// 2, it tries every single move, as far as time allows. Otherwise it tries a few random
  /// rotations.
  void add_neighbours(const Layout& centre, int apart, const std::function<bool()>& give_up);

  /// The best layout that is still feasible.
  Layout best();

 private:
  void add_rotations(const Layout& centre, int apart, const std::function<bool()>& give_up);

  const ConstrainedProblem& problem_;
  std::size_t length_;
  std::set<Layout> layouts_;
};

}  // namespace qapx::qap::detail
