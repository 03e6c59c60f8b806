// Backtracking for a placement that meets the bound: every flow on a least distance or, in a
// matching, on a link. The next facility is always one with the most partners placed, so a wrong
// choice shows within a few steps. If colour refinement cannot tell the two graphs apart, a
// facility must go to a location of its colour.
#include <algorithm>
#include <deque>
#include <numeric>

#include "qapx/core/qap/sparse/detail/starts.hpp"

namespace qapx::qap::detail {
namespace {

/// Which pairs of locations may carry a flow.
class BestDistances {
 public:
  explicit BestDistances(const SparseProblem& problem)
      : problem_(problem), rows_(problem.is_matching() ? problem.links : problem.near) {
    for (int l = 0; l < problem.near.size(); ++l) {
      least_ = std::min(least_, problem.distance(l, problem.near[l].front()));
    }
    least_ += std::abs(least_) * kRounding;
    for (int l = 0; l < rows_.size(); ++l) {
      const auto joined = [&](int other) { return problem.is_matching() || joins(l, other); };
      degrees_.push_back(static_cast<int>(std::ranges::count_if(rows_[l], joined)));
    }
  }

  [[nodiscard]] const std::vector<int>& degrees() const { return degrees_; }
  [[nodiscard]] std::span<const int> around(int l) const { return rows_[l].first(degrees_[l]); }

  [[nodiscard]] bool joins(int from, int to) const {
    const float distance = problem_.distance(from, to);
    return problem_.is_matching() ? distance != 0 : distance <= least_;
  }

 private:
  static constexpr float kRounding = 1e-3F;  ///< The tolerance for grids with a fractional spacing.

  const SparseProblem& problem_;
  const Rows& rows_;
  float least_ = HUGE_VALF;
  std::vector<int> degrees_;
};

/// Maximum cardinality search, with ties in the order of arrival. Each connected part begins at
/// the first of `roots` in it.
std::vector<int> placing_order(const Rows& flows, const std::vector<int>& roots) {
  constexpr int kOrdered = -1;
  std::vector<int> order;
  std::vector<int> ties(flows.size());
  std::vector<std::deque<int>> waiting(1);
  for (const int root : roots) {
    if (ties[root] == kOrdered || flows.degree(root) == 0) continue;
    waiting[0].push_back(root);
    for (int top = 0; top >= 0;) {
      if (waiting[top].empty()) {
        --top;
        continue;
      }
      const int next = waiting[top].front();
      waiting[top].pop_front();
      if (ties[next] != top) continue;
      ties[next] = kOrdered;
      order.push_back(next);
      for (const int partner : flows[next]) {
        if (ties[partner] == kOrdered) continue;
        top = std::max(top, ++ties[partner]);
        if (top == std::ssize(waiting)) waiting.emplace_back();
        waiting[ties[partner]].push_back(partner);
      }
    }
  }
  return order;
}

class Backtracking {
 public:
  explicit Backtracking(const Trial& trial)
      : trial_(trial),
        problem_(trial.problem),
        best_(problem_),
        colours_(problem_.is_matching() ? refine_colours(problem_, trial.meter) : std::nullopt),
        p_(problem_.size(), kNobody),
        taken_(problem_.size()),
        by_kind_(problem_.size()) {
    trial.random.permute(by_kind_, problem_.size());
    std::ranges::stable_sort(by_kind_, {}, [&](int l) { return kind_of_location(l); });
    std::vector<int> roots(problem_.size());
    trial.random.permute(roots, problem_.size());
    // A pin has one location, a rare colour has few, and a low degree is a corner of a mesh.
    std::vector<std::size_t> choices(problem_.size());
    for (const int i : roots) {
      choices[i] = colours_ ? of_kind(i).size() : problem_.flows.degree(i);
    }
    for (const Pairing& pin : problem_.instance.pins) choices[pin.facility] = 0;
    std::ranges::stable_sort(roots, {}, [&](int i) { return choices[i]; });
    order_ = placing_order(problem_.flows, roots);
    trial.meter.spend(400.0 * problem_.size());
  }

  std::optional<Partial> run() && {
    double steps = trial_.effort * (2e5 + 16.0 * static_cast<double>(problem_.flows.to.size()));
    std::vector<std::uint32_t> tried(order_.size() + 1);
    for (std::size_t depth = 0; depth < order_.size();) {
      const int i = order_[depth];
      if (p_[i] != kNobody) taken_[std::exchange(p_[i], kNobody)] = 0;
      const std::span<const int> options = options_of(i);
      // Each depth starts at another option. If all started at the first, interchangeable
      // facilities would each have to skip all the locations that the earlier ones took.
      const std::size_t first =
          options.size() > kFewOptions && (colours_ || is_anchored(i)) ? depth : 0;
      const std::uint32_t before = tried[depth];
      while (p_[i] == kNobody && tried[depth] < options.size()) {
        if (const int l = options[(first + tried[depth]++) % options.size()]; fits(i, l))
          taken_[p_[i] = l] = 1;
      }
      const double work = 1 + tried[depth] - before + problem_.flows.degree(i);
      steps -= work;
      if (steps < 0 || !trial_.meter.spend(12 * work)) return std::nullopt;
      if (p_[i] != kNobody) {
        tried[++depth] = 0;
      } else if (depth-- == 0) {
        return std::nullopt;
      }
    }
    return std::move(p_);
  }

 private:
  static constexpr std::size_t kFewOptions = 32;

  [[nodiscard]] bool is_anchored(int i) const {
    return std::ranges::any_of(problem_.flows[i], [&](int j) { return p_[j] != kNobody; });
  }

  [[nodiscard]] std::uint64_t kind_of_location(int l) const {
    return colours_ ? colours_->locations[l] : best_.degrees()[l];
  }

  /// The locations of the facility's colour, or else those with enough neighbours, fewest first.
  [[nodiscard]] std::span<const int> of_kind(int i) const {
    const auto kind = [&](int l) { return kind_of_location(l); };
    if (colours_) return std::ranges::equal_range(by_kind_, colours_->facilities[i], {}, kind);
    const std::uint64_t degree = problem_.flows.degree(i);
    return {std::ranges::lower_bound(by_kind_, degree, {}, kind), by_kind_.end()};
  }

  [[nodiscard]] std::span<const int> options_of(int i) const {
    std::optional<std::span<const int>> fewest;
    for (const int j : problem_.flows[i]) {
      if (p_[j] == kNobody) continue;
      if (!fewest || best_.around(p_[j]).size() < fewest->size()) fewest = best_.around(p_[j]);
    }
    return fewest ? *fewest : of_kind(i);
  }

  [[nodiscard]] bool fits(int i, int l) const {
    const Rows& flows = problem_.flows;
    if (taken_[l] != 0 || best_.degrees()[l] < flows.degree(i)) return false;
    if (colours_ && colours_->facilities[i] != colours_->locations[l]) return false;
    const auto carries = [&](float flow, int from, int to) {
      if (colours_) return problem_.distance(from, to) == colours_->unit * flow;
      return flow == 0 || best_.joins(from, to);
    };
    for (const auto arc : flows.arcs(i)) {
      const int there = p_[flows.to[arc]];
      if (there == kNobody) continue;
      if (!carries(flows.out[arc], l, there)) return false;
      if (!flows.in.empty() && !carries(flows.in[arc], there, l)) return false;
    }
    return problem_.allows(i, l);
  }

  const Trial& trial_;
  const SparseProblem& problem_;
  BestDistances best_;
  std::optional<Colouring> colours_;
  Partial p_;
  std::vector<std::uint8_t> taken_;
  std::vector<int> by_kind_;  ///< The locations, sorted by `kind_of_location`.
  std::vector<int> order_;
};

}  // namespace

bool may_embed(const SparseProblem& problem) {
  if (problem.flows.empty() || (!problem.is_matching() && problem.near.empty())) return false;
  // For each d, there must be at least as many locations as facilities of degree d or more.
  const BestDistances best(problem);
  std::vector<int> surplus(problem.size());
  for (int k = 0; k < problem.size(); ++k) {
    ++surplus[best.degrees()[k]];
    --surplus[problem.flows.degree(k)];
  }
  std::partial_sum(surplus.rbegin(), surplus.rend(), surplus.rbegin());
  return std::ranges::min(surplus) >= 0;
}

std::optional<Partial> embed(const Trial& trial) { return Backtracking(trial).run(); }

}  // namespace qapx::qap::detail
