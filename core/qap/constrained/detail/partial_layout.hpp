// The state of a backtracking search: some facilities are placed, and forward checking keeps track
// of where each of the others may still go.
#pragma once

#include <vector>

#include "qapx/core/qap/constrained/detail/problem.hpp"

namespace qapx::qap::detail {

class PartialLayout {
 public:
  /// The problem must outlive it.
  explicit PartialLayout(const ConstrainedProblem& problem);

  void place(int facility, int location);
  void remove(int facility);

  /// Whether counts of room, of moves and of differences still allow a whole layout. `fits` may be
  /// asked after a yes, until the next change.
  bool is_viable();

  [[nodiscard]] bool fits(int facility, int location) const {
    return has_place(facility, location) &&
           (spare_moves_ > 0 || location == origin(facility) || must_move(facility));
  }

  /// kNobody for a facility that is not placed.
  [[nodiscard]] const Assignment& at() const { return at_; }
  [[nodiscard]] const std::vector<int>& unplaced() const { return unplaced_; }
  /// The moves that may still be made beyond those that have to be.
  [[nodiscard]] int spare_moves() const { return spare_moves_; }
  /// At most so many of the unplaced facilities fit the location together.
  [[nodiscard]] int slots(int location) const;

  /// kNobody unless moves are limited.
  [[nodiscard]] int origin(int facility) const {
    return tables_.limits_moves ? tables_.references[facility] : kNobody;
  }

 private:
  [[nodiscard]] bool has_place(int facility, int location) const {
    return objections_[tables_.cell(facility, location)] == 0 &&
           tables_.sizes[facility] <= room_[location];
  }
  [[nodiscard]] bool must_move(int facility) const {
    return !has_place(facility, origin(facility));
  }
  /// Adds the effects of a placed facility, or takes them back if `sign` is -1.
  void count(int facility, int sign);

  ConstrainedTables tables_;
  Assignment at_;
  std::vector<int> unplaced_;
  std::vector<int> objections_;  ///< The bans and separations against each cell.
  std::vector<std::int64_t> room_;
  std::vector<int> differences_;  ///< Of the placed facilities from each reference.
  std::int64_t smallest_ = 0;     ///< Of the unplaced facilities' sizes.
  int spare_moves_ = 0;
};

}  // namespace qapx::qap::detail
