#include "qapx/core/sst/detail/partition.hpp"

#include <algorithm>
#include <cmath>

namespace qapx::sst::detail {
namespace {

constexpr std::size_t kLeastSegment = 4;

/// The sums of a stretch of samples.
class Stretch {
 public:
  void add(double value) {
    sum_ += value;
    squares_ += value * value;
    by_time_ += value * count_++;
  }

  [[nodiscard]] double slope() const {
    return covariation() * 12 / (count_ * (count_ * count_ - 1));
  }
  [[nodiscard]] double line_at(double k) const {
    return sum_ / count_ + slope() * (k - (count_ - 1) / 2);
  }

  [[nodiscard]] double cost(double slope_penalty) const {
    const double flat = squares_ - sum_ * sum_ / count_ + kVarianceFloor * count_;
    const double sloping = flat - slope() * covariation();
    const double cost = count_ * std::log(flat / count_);
    // As log(1 + y) <= y, this spares most stretches a second logarithm.
    if (count_ * (flat - sloping) <= slope_penalty * sloping) return cost;
    return std::min(cost, count_ * std::log(sloping / count_) + slope_penalty);
  }

 private:
  [[nodiscard]] double covariation() const { return by_time_ - sum_ * (count_ - 1) / 2; }

  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  double by_time_ = 0;
};

/// A place where the last segment may start.
struct Candidate {
  std::size_t start;
  double before;  ///< The least cost of the samples before it.
  Stretch stretch = {};
  double total = -HUGE_VAL;  ///< `before` plus the segment's cost, once it is long enough.
  bool was_best = false;
};

/// PELT prunes nothing where nothing changes. So old starts that never were the best are thinned
/// out too, to a spacing of a sixteenth of their age or less, and a series of n samples takes O(n
/// log n) time.
bool is_thinned(std::size_t start, std::size_t now) {
  const std::size_t spacing = start & (~start + 1);  // The highest power of two that divides it.
  return start > 0 && now - start > 32 * spacing;
}

}  // namespace

std::vector<std::size_t> partition(std::span<const double> x, double penalty) {
  std::vector<std::size_t> last_start(x.size() + 1);
  std::vector<Candidate> candidates{{0, 0}};
  for (std::size_t end = 1; end <= x.size(); ++end) {
    Candidate* best = nullptr;
    for (Candidate& candidate : candidates) {
      candidate.stretch.add(x[end - 1]);
      if (end - candidate.start < kLeastSegment) continue;
      candidate.total = candidate.before + candidate.stretch.cost(penalty / 3) + penalty;
      if (best == nullptr || candidate.total < best->total) best = &candidate;
    }
    if (best == nullptr) continue;
    best->was_best = true;
    last_start[end] = best->start;
    const double least = best->total;
    // The margin is wider than PELT's, to allow for the penalty of a slope and for the least length
    // of a segment.
    std::erase_if(candidates, [&](const Candidate& candidate) {
      return candidate.total > least + 2 * penalty + 16 ||
             (!candidate.was_best && is_thinned(candidate.start, end));
    });
    candidates.push_back({end, least});
  }
  std::vector<std::size_t> starts;
  for (std::size_t start = last_start.back(); start > 0; start = last_start[start]) {
    starts.push_back(start);
  }
  std::ranges::reverse(starts);
  return starts;
}

std::vector<double> residuals(std::span<const double> x, std::span<const std::size_t> starts) {
  std::vector<double> rest(x.begin(), x.end());
  for (std::size_t k = 0, begin = 0; k <= starts.size(); ++k) {
    const std::size_t end = k < starts.size() ? starts[k] : x.size();
    Stretch stretch;
    for (std::size_t t = begin; t < end; ++t) stretch.add(x[t]);
    for (std::size_t t = begin; t < end; ++t)
      rest[t] -= stretch.line_at(static_cast<double>(t - begin));
    begin = end;
  }
  return rest;
}

}  // namespace qapx::sst::detail
