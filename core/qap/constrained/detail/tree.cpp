#include "qapx/core/qap/constrained/detail/tree.hpp"

#include <algorithm>
#include <numeric>

#include "qapx/core/qap/model/detail/matching.hpp"

namespace qapx::qap::detail {
namespace {

template <class Order>
std::vector<int> order_in_rows(const std::vector<double>& table, int width, Order order) {
  std::vector<int> columns(table.size());
  for (std::size_t row = 0; row < table.size(); row += width) {
    const std::span own = std::span(columns).subspan(row, width);
    std::iota(own.begin(), own.end(), 0);
    std::ranges::sort(own, order, [&](int column) { return table[row + column]; });
  }
  return columns;
}

}  // namespace

LayoutTree::LayoutTree(const ConstrainedProblem& problem, Incumbent& incumbent,
                       const std::function<bool()>& give_up)
    : problem_(problem),
      tables_(problem.tables()),
      incumbent_(incumbent),
      give_up_(give_up),
      layout_(problem),
      flow_order_(order_in_rows(problem.flows, tables_.m, std::greater())),
      distance_order_(order_in_rows(problem.distances, tables_.n, std::less())),
      slots_(tables_.n),
      bounds_(tables_.m, tables_.n) {}

std::optional<std::deque<Branch>> LayoutTree::split(std::size_t count) {
  std::deque<Branch> open(1);
  // The limit on nodes ends a long chain of forced steps.
  for (std::size_t done = 0; !open.empty() && open.size() < count && done < count; ++done) {
    if (give_up_()) return std::nullopt;
    const Branch parent = std::move(open.front());
    open.pop_front();
    for (const auto& [bound, step] : expand(go_to(parent), parent.bound)) {
      open.push_back({parent.placed, bound});
      open.back().placed.push_back(step);
    }
  }
  return open;
}

bool LayoutTree::explore(const Branch& branch) { return descend(go_to(branch), branch.bound); }

double LayoutTree::cutoff() const {
  return std::min(incumbent_.cost(), tables_.ceiling) - tables_.margin;
}

double LayoutTree::go_to(const Branch& branch) {
  for (int facility = 0; facility < tables_.m; ++facility) {
    if (layout_.at()[facility] != kNobody) layout_.remove(facility);
  }
  double cost = 0;
  for (const Pairing& step : branch.placed) cost += place(step);
  return cost;
}

double LayoutTree::place(Pairing step) {
  double added = tables_.linear[tables_.cell(step.facility, step.location)];
  for (int j = 0; j < tables_.m; ++j) {
    const int there = layout_.at()[j];
    if (there != kNobody) added += tables_.pair_cost(step.facility, j, step.location, there);
  }
  layout_.place(step.facility, step.location);
  return added;
}

bool LayoutTree::descend(double cost, double bound) {
  if (bound >= cutoff()) return true;
  if (give_up_()) return false;
  for (const Child& child : expand(cost, bound)) {
    if (child.bound >= cutoff()) break;
    const bool complete = descend(cost + place(child.step), child.bound);
    layout_.remove(child.step.facility);
    if (!complete) return false;
  }
  return true;
}

std::vector<LayoutTree::Child> LayoutTree::expand(double cost, double bound) {
  ++nodes_;
  if (!layout_.is_viable()) return {};
  const std::vector<int>& open = layout_.unplaced();
  const auto count = static_cast<int>(open.size());
  if (count == 0) {
    if (cost < cutoff()) incumbent_.offer({problem_.cost(layout_.at()), layout_.at()});
    return {};
  }
  // The bound ignores a limit on moves. When few moves are left, that limit prunes far more, so the
  // bound is skipped.
  const bool bounded = 3 * layout_.spare_moves() >= count;
  if (bounded) {
    estimate_cells();
    solve_assignment(cost);
  }
  const double limit = cutoff();
  std::vector<Child> fewest;
  std::vector<Child> children;
  double highest = 0;
  for (int row = 0; row < count; ++row) {
    children.clear();
    double sum = 0;
    for (int l = 0; l < tables_.n; ++l) {
      const double own = bounded ? std::max(bound, bounds_(row, l)) : bound;
      if (own >= limit || !layout_.fits(open[row], l)) continue;
      children.push_back({own, {open[row], l}});
      sum += own;
    }
    if (children.size() < 2) return children;
    if (row > 0 && std::pair(children.size(), -sum) >= std::pair(fewest.size(), -highest)) continue;
    std::swap(fewest, children);
    highest = sum;
  }
  std::ranges::stable_sort(fewest, {}, &Child::bound);
  return fewest;
}

void LayoutTree::estimate_cells() {
  const std::vector<int>& open = layout_.unplaced();
  for (int l = 0; l < tables_.n; ++l) slots_[l] = layout_.slots(l);
  for (int row = 0; row < std::ssize(open); ++row) {
    double* const cells = &bounds_(row, 0);
    std::copy_n(tables_.linear + tables_.cell(open[row], 0), tables_.n, cells);
    for (int j = 0; j < tables_.m; ++j) {
      for (int t = 0; t < tables_.terms && layout_.at()[j] != kNobody; ++t) {
        const double flow = tables_.flow_row(t, j)[open[row]];
        const double* const distances = tables_.distance_row(t, layout_.at()[j]);
        for (int l = 0; l < tables_.n && flow != 0; ++l) cells[l] += flow * distances[l];
      }
    }
  }
  for (int t = 0; t < tables_.terms; ++t) add_unplaced_flows(t);
}

void LayoutTree::add_unplaced_flows(int term) {
  const std::vector<int>& open = layout_.unplaced();
  const int others = static_cast<int>(open.size()) - 1;
  std::vector<double> flows;
  flows.reserve(open.size() * others);
  for (const int i : open) {
    for (const int j : std::span(&flow_order_[(term * tables_.m + i) * tables_.m], tables_.m)) {
      if (j != i && layout_.at()[j] == kNobody) flows.push_back(tables_.flow_row(term, i)[j]);
    }
  }
  std::vector<double> distances;
  for (int l = 0; l < tables_.n; ++l) {
    if (slots_[l] == 0) continue;
    distances.clear();
    for (const int k : std::span(&distance_order_[(term * tables_.n + l) * tables_.n], tables_.n)) {
      for (int slot = k == l ? 1 : 0; slot < slots_[k]; ++slot)
        distances.push_back(tables_.distance_row(term, l)[k]);
    }
    // The greatest flows take the shortest distances, and negative ones the longest.
    const double* const longest = distances.data() + distances.size() - others;
    for (int row = 0; row <= others; ++row) {
      const double* const own = flows.data() + row * others;
      double sum = 0;
      for (int k = 0; k < others; ++k) sum += own[k] * (own[k] > 0 ? distances[k] : longest[k]);
      bounds_(row, l) += sum / 2;  // The pair's other end counts the other half.
    }
  }
}

void LayoutTree::solve_assignment(double cost) {
  const std::vector<int>& open = layout_.unplaced();
  const auto count = static_cast<int>(open.size());
  for (int row = 0; row < count; ++row) {
    double least_cell = HUGE_VAL;
    for (int l = 0; l < tables_.n; ++l) {
      if (!layout_.fits(open[row], l)) bounds_(row, l) = HUGE_VAL;
      least_cell = std::min(least_cell, bounds_(row, l));
    }
    if (least_cell == HUGE_VAL) return;  // The caller finds that it has no children.
    for (int l = 0; l < tables_.n; ++l) bounds_(row, l) -= least_cell;
    cost += least_cell;
  }
  // A cell that reaches the cutoff on its own is in effect forbidden. Capping costs there keeps the
  // sums small and exact.
  const double barred = std::max(0.0, cutoff() + tables_.margin - cost);
  std::vector<int> location_of;
  for (int l = 0; l < tables_.n; ++l) location_of.insert(location_of.end(), slots_[l], l);
  Matrix<double> costs(count, static_cast<int>(location_of.size()));
  for (int row = 0; row < count; ++row) {
    for (int slot = 0; slot < costs.columns(); ++slot)
      costs(row, slot) = std::min(barred, bounds_(row, location_of[slot]));
  }
  Matching matching(costs);
  matching.solve();
  for (int row = 0; row < count; ++row) cost += costs(row, matching.columns()[row]);

  const std::vector<double>& prices = matching.prices();
  for (int row = 0; row < count; ++row) {
    const int own = matching.columns()[row];
    const double base = cost - (costs(row, own) - prices[own]);
    std::fill_n(&bounds_(row, 0), tables_.n, HUGE_VAL);
    for (int slot = 0; slot < costs.columns(); ++slot) {
      double& bound = bounds_(row, location_of[slot]);
      bound = std::min(bound, base + costs(row, slot) - prices[slot]);
    }
  }
}

}  // namespace qapx::qap::detail
