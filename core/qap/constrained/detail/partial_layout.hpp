// The state of a backtracking search: some facilities are placed, and forward checking keeps track
// of where each of the others may still go.
#pragma once

#include <vector>

#include "qapx/core/qap/constrained/detail/problem.hpp"

namespace qapx::qap::detail {

class PartialLayout {
 public:
  /// The problem must outlive the layout.
  explicit PartialLayout(const ConstrainedProblem& problem);

  void place(int facility, int location);
  void remove(int facility);

  /// Whether the remaining room, the limit on moves and the required differences from the
  /// references still allow a complete layout. `fits` is valid only after this has returned true,
  /// and until the layout changes.
  bool is_viable();

  [[nodiscard]] bool fits(int facility, int location) const {
    return has_place(facility, location) &&
           (spare_moves_ > 0 || location == origin(facility) || must_move(facility));
  }

  /// The location of each facility, or kNobody if it is not placed.
  [[nodiscard]] const Assignment& at() const { return at_; }
  [[nodiscard]] const std::vector<int>& unplaced() const { return unplaced_; }
  /// How many moves are still allowed, beyond those that the constraints force.
  [[nodiscard]] int spare_moves() const { return spare_moves_; }
  /// An upper bound on the number of unplaced facilities that fit the location together.
  [[nodiscard]] int slots(int location) const;

  /// The location from which the facility's move counts, or kNobody if moves are not limited.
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
  std::vector<int> objections_;  ///< For each cell, how many bans and separations exclude it.
  std::vector<std::int64_t> room_;
  /// For each reference layout, how many placed facilities differ from it.
  std::vector<int> differences_;
  std::int64_t smallest_ = 0;  ///< The least size of an unplaced facility.
  int spare_moves_ = 0;
};

}  // namespace qapx::qap::detail
