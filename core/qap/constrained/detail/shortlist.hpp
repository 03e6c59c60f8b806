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

  /// The same for all that are one move away.
  void add_neighbours(const Layout& centre, const std::function<bool()>& give_up);

  /// The best that is still feasible.
  Layout best();

 private:
  const ConstrainedProblem& problem_;
  std::size_t length_;
  std::set<Layout> layouts_;
};

}  // namespace qapx::qap::detail
