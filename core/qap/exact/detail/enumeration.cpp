#include "qapx/core/qap/exact/detail/enumeration.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "qapx/core/qap/model/detail/matching.hpp"
#include "qapx/core/qap/model/detail/symmetry.hpp"

namespace qapx::qap::detail {
namespace {

/// If exactly one matrix is symmetric, adds the other's transpose to it. That doubles every cost
/// and gives a better bound. Returns the factor by which the costs have grown.
Cost symmetrise(Problem& problem) {
  const bool flow_is = is_symmetric(problem.flow);
  if (flow_is == is_symmetric(problem.distance) || 2 * cost_bound(problem) > kMaxCost) return 1;
  add_transpose(flow_is ? problem.distance : problem.flow);
  for (Cost& entry : problem.linear.values()) entry *= 2;
  problem.constant *= 2;
  return 2;
}

/// The free facilities or locations of a node, and for each its sorted entries towards the others.
struct SortedRows {
  explicit SortedRows(int size) : ids(size), rows(size, size) {}

  template <class Order>
  void sort(const Matrix<Cost>& whole, Order order) {
    std::iota(ids.begin(), ids.end(), 0);
    rows = whole;
    for (const int i : ids) {
      std::swap(rows(i, i), rows(i, ids.back()));
      std::sort(&rows(i, 0), &rows(i, ids.back()), order);
    }
  }

  void copy_without(const SortedRows& parent, int gone, const Matrix<Cost>& whole) {
    const int size = rows.rows();
    for (int i = 0; i < size; ++i) {
      const int from = i + (i >= gone ? 1 : 0);
      ids[i] = parent.ids[from];
      const Cost dropped = whole(ids[i], parent.ids[gone]);
      const Cost* const source = &parent.rows(from, 0);
      for (int k = 0, passed = 0; k < size - 1; ++k) {
        passed |= source[k] == dropped ? 1 : 0;
        rows(i, k) = source[k + passed];
      }
    }
  }

  std::vector<int> ids;
  Matrix<Cost> rows;  ///< The last column is not used.
};

/// The node under way at one depth.
struct Level {
  explicit Level(int size)
      : flows(size), distances(size), linear(size, size), costs(size, size), matching(costs) {}

  SortedRows flows;
  SortedRows distances;
  Matrix<Cost> linear;
  Cost constant = 0;
  /// The bound's assignment costs, and after `may_improve` their reduced costs.
  Matrix<Cost> costs;
  Matching<Cost> matching;
  Cost bound = 0;
  Line line;
  std::vector<std::pair<Cost, int>> children;
};

class Enumeration {
 public:
  Enumeration(const Problem& problem, Cost cutoff, Cost step, Effort effort, const GiveUp& give_up)
      : problem_(problem),
        factor_(symmetrise(problem_)),
        cutoff_(cutoff * factor_),
        step_(step * factor_),
        effort_(effort),
        give_up_(give_up),
        facility_twins_(twins(problem, Side::facilities)),
        location_twins_(twins(problem, Side::locations)),
        facility_orbits_(orbits(problem, Side::facilities)),
        location_orbits_(orbits(problem, Side::locations)),
        levels_(problem.size() + 1),
        placed_(problem.size()) {}

  Enumerated run() {
    Level& top = level(problem_.size());
    top.flows.sort(problem_.flow, std::less());
    top.distances.sort(problem_.distance, std::greater());
    top.linear = problem_.linear;
    top.constant = problem_.constant;
    result_.finished = search(top, 1);
    result_.bound = top.bound / factor_;
    result_.line = top.line;
    return result_;
  }

 private:
  Level& level(int size) {
    if (!levels_[size]) levels_[size] = std::make_unique<Level>(size);
    return *levels_[size];
  }

  /// Whether it has finished the subtree, which counts as `share` of the whole.
  bool search(Level& node, double share) {
    if (!may_improve(node)) {
      done_ += share;
      return true;
    }
    choose_line(node);
    const int size = node.costs.rows();
    for (const auto& [rise, other] : node.children) {
      if (node.bound + rise > cutoff_) break;
      if (is_exhausted()) return false;
      Level& child = level(size - 1);
      descend(node, node.line.with(other), child);
      if (!search(child, share / static_cast<double>(node.children.size()))) return false;
    }
    return true;
  }

  bool is_exhausted() {
    constexpr double kBetweenQuestions = 1e-3;
    constexpr double kOptimism = 4;  // The first children are the largest.
    if (work_ > std::min(effort_.most, effort_.sure + kOptimism * done_ * effort_.most))
      return true;
    if (work_ < asked_at_ + kBetweenQuestions) return false;
    asked_at_ = work_;
    return give_up_();
  }

  /// Bounds the node, and tries the permutation that the bound suggests.
  bool may_improve(Level& node) {
    const int size = node.costs.rows();
    ++result_.nodes;
    work_ += 1e-9 * (100 + size * size * (12 + 0.6 * size));
    for (int i = 0; i < size; ++i) {
      const Cost* const flows = &node.flows.rows(i, 0);
      // Rising flows meet falling distances. Leading zeros, of which there are often many, add
      // nothing.
      const auto first = std::find_if(flows, flows + size - 1, [](Cost f) { return f != 0; });
      for (int a = 0; a < size; ++a) {
        node.costs(i, a) =
            std::inner_product(first, flows + size - 1,
                               &node.distances.rows(a, 0) + (first - flows), node.linear(i, a));
      }
    }
    node.matching.solve();
    const Permutation& columns = node.matching.columns();
    const std::vector<Cost>& prices = node.matching.prices();
    node.bound = node.constant;
    for (int i = 0; i < size; ++i) node.bound += node.costs(i, columns[i]);
    if (node.bound > cutoff_) return false;

    Cost total = node.constant;
    for (int i = 0; i < size; ++i) {
      const Cost own = node.costs(i, columns[i]) - prices[columns[i]];
      for (int a = 0; a < size; ++a) node.costs(i, a) -= prices[a] + own;
      placed_[node.flows.ids[i]] = node.distances.ids[columns[i]];
      total += node.linear(i, columns[i]);
    }
    for (const int i : node.flows.ids) {
      for (const int k : node.flows.ids)
        total += problem_.flow(i, k) * problem_.distance(placed_[i], placed_[k]);
    }
    if (total <= cutoff_) {
      result_.found = true;
      result_.best = placed_;
      cutoff_ = total - step_;
    }
    return node.bound <= cutoff_;
  }

  /// Chooses the line with the fewest children that the bound does not prune. Ties go to the one
  /// whose children have the highest bounds.
  void choose_line(Level& node) {
    const int size = node.costs.rows();
    const Cost room = cutoff_ - node.bound;
    const auto rise = [&](Line line, int other) {
      const auto [i, a] = line.with(other);
      return node.costs(i, a);
    };
    std::pair<int, double> best{size + 1, 0};
    for (const Side side : {Side::facilities, Side::locations}) {
      const bool rows = side == Side::facilities;
      const std::vector<int>& others = rows ? node.distances.ids : node.flows.ids;
      // Below the top, only symmetries that exchange two twins are sure to hold.
      const std::vector<int>& twin = size == problem_.size()
                                         ? (rows ? location_orbits_ : facility_orbits_)
                                         : (rows ? location_twins_ : facility_twins_);
      distinct_.clear();
      for (int k = 0; k < size; ++k) {
        const auto same = [&](int j) { return twin[others[j]] == twin[others[k]]; };
        if (twin[others[k]] == others[k] || std::ranges::none_of(distinct_, same))
          distinct_.push_back(k);
      }
      for (Line line{side, 0}; line.index < size; ++line.index) {
        std::pair<int, double> score{0, 0};
        for (const int other : distinct_) {
          const Cost more = rise(line, other);
          score.first += more <= room ? 1 : 0;
          score.second -= static_cast<double>(more <= room ? more : 0);
        }
        if (score >= best) continue;
        best = score;
        node.line = line;
        node.children.clear();
        for (const int other : distinct_) {
          if (rise(line, other) <= room) node.children.emplace_back(rise(line, other), other);
        }
      }
    }
    std::ranges::sort(node.children);
  }

  void descend(const Level& node, Pairing pairing, Level& child) {
    const auto [row, column] = pairing;
    const int facility = node.flows.ids[row];
    const int location = node.distances.ids[column];
    placed_[facility] = location;
    child.flows.copy_without(node.flows, row, problem_.flow);
    child.distances.copy_without(node.distances, column, problem_.distance);
    child.constant = node.constant + node.linear(row, column);
    for (int i = 0; i < child.linear.rows(); ++i) {
      const Cost sent = problem_.flow(child.flows.ids[i], facility);
      const Cost received = problem_.flow(facility, child.flows.ids[i]);
      const Cost* const before = &node.linear(i + (i >= row ? 1 : 0), 0);
      for (int a = 0; a < child.linear.rows(); ++a) {
        const int site = child.distances.ids[a];
        child.linear(i, a) = before[a + (a >= column ? 1 : 0)] +
                             sent * problem_.distance(site, location) +
                             received * problem_.distance(location, site);
      }
    }
  }

  Problem problem_;
  Cost factor_;
  Cost cutoff_;
  Cost step_;
  Effort effort_;
  const GiveUp& give_up_;
  std::vector<int> facility_twins_;
  std::vector<int> location_twins_;
  std::vector<int> facility_orbits_;
  std::vector<int> location_orbits_;
  std::vector<std::unique_ptr<Level>> levels_;  ///< By the number of free facilities.
  Permutation placed_;
  std::vector<int> distinct_;
  double work_ = 0;
  double asked_at_ = 0;
  double done_ = 0;
  Enumerated result_;
};

}  // namespace

Enumerated enumerate(const Problem& problem, Cost cutoff, Cost step, Effort effort,
                     const GiveUp& give_up) {
  return Enumeration(problem, cutoff, step, effort, give_up).run();
}

}  // namespace qapx::qap::detail
