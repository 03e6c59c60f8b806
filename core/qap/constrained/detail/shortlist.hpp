// Good layouts that may yet become alternatives. The next best layout is either a local optimum,
// which a search may have met, or next to one that is better still, so both kinds are kept here.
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

  /// The same for layouts that differ from `centre` in so many facilities, or in two: all of those
  /// that time allows if one move reaches them, and else a few at random.
  void add_neighbours(const Layout& centre, int apart, const std::function<bool()>& give_up);

  /// The best that is still feasible.
  Layout best();

 private:
  void add_rotations(const Layout& centre, int apart, const std::function<bool()>& give_up);

  const ConstrainedProblem& problem_;
  std::size_t length_;
  std::set<Layout> layouts_;
};

}  // namespace qapx::qap::detail
