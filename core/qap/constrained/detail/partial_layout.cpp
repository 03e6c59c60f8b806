#include "qapx/core/qap/constrained/detail/partial_layout.hpp"

#include <algorithm>
#include <numeric>

namespace qapx::qap::detail {

PartialLayout::PartialLayout(const ConstrainedProblem& problem)
    : tables_(problem.tables()),
      at_(tables_.m, kNobody),
      unplaced_(tables_.m),
      objections_(problem.banned.begin(), problem.banned.end()),
      room_(problem.capacities),
      differences_(tables_.reference_count) {
  std::iota(unplaced_.begin(), unplaced_.end(), 0);
}

void PartialLayout::place(int facility, int location) {
  at_[facility] = location;
  std::erase(unplaced_, facility);
  count(facility, 1);
}

void PartialLayout::remove(int facility) {
  count(facility, -1);
  unplaced_.insert(std::ranges::lower_bound(unplaced_, facility), facility);
  at_[facility] = kNobody;
}

void PartialLayout::count(int facility, int sign) {
  const int location = at_[facility];
  room_[location] -= sign * tables_.sizes[facility];
  for (int k = tables_.tether_starts[facility]; k < tables_.tether_starts[facility + 1]; ++k) {
    const Tether& tether = tables_.tethers[k];
    for (int l = 0; l < tables_.n; ++l) {
      if (tables_.breach(tether, location, l) > 0)
        objections_[tables_.cell(tether.other, l)] += sign;
    }
  }
  for (int r = 0; r < tables_.reference_count; ++r) {
    if (tables_.reference(r)[facility] != location) differences_[r] += sign;
  }
}

bool PartialLayout::is_viable() {
  const auto open = static_cast<int>(unplaced_.size());
  for (int r = 0; r < tables_.reference_count; ++r) {
    if (differences_[r] + open < tables_.differences[r].least) return false;
  }
  spare_moves_ = tables_.limits_moves ? tables_.differences[0].most - differences_[0] : kMaxSize;
  std::int64_t needed = 0;
  smallest_ = INT64_MAX;
  for (const int facility : unplaced_) {
    if (tables_.limits_moves && must_move(facility)) --spare_moves_;
    needed += tables_.sizes[facility];
    smallest_ = std::min(smallest_, tables_.sizes[facility]);
  }
  int places = 0;
  for (int l = 0; l < tables_.n; ++l) {
    const int count = slots(l);
    places += count;
    if (count > 0) needed -= room_[l];
  }
  return spare_moves_ >= 0 && needed <= 0 && places >= open;
}

int PartialLayout::slots(int location) const {
  const std::int64_t open = std::ssize(unplaced_);
  if (smallest_ == 0) return static_cast<int>(open);
  return static_cast<int>(
      std::min(open, smallest_ == 1 ? room_[location] : room_[location] / smallest_));
}

}  // namespace qapx::qap::detail
