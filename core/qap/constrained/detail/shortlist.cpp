#include "qapx/core/qap/constrained/detail/shortlist.hpp"

#include <algorithm>

#include "qapx/core/portable/random.hpp"

namespace qapx::qap::detail {
namespace {

/// Fills `gains` with what each facility would cost at each location, with all others in place.
/// Returns the number of facilities that were done before `give_up` returned true.
int fill_gains(Matrix<double>& gains, const ConstrainedTables& tables, const Assignment& at,
               const std::function<bool()>& give_up) {
  for (int i = 0; i < tables.m; ++i) {
    if (i > 1 && give_up()) return i;
    std::copy_n(tables.linear + tables.cell(i, 0), tables.n, &gains(i, 0));
    for (int t = 0; t < tables.terms; ++t) {
      for (int j = 0; j < tables.m; ++j) {
        const double flow = tables.flow_row(t, j)[i];
        const double* const distances = tables.distance_row(t, at[j]);
        for (int l = 0; l < tables.n && flow != 0; ++l) gains(i, l) += flow * distances[l];
      }
    }
  }
  return tables.m;
}

}  // namespace

void Shortlist::add(const Assignment& at) {
  if (at.empty() || !problem_.is_feasible(at)) return;
  layouts_.insert({problem_.cost(at), at});
  if (layouts_.size() > length_) layouts_.erase(std::prev(layouts_.end()));
}

void Shortlist::add_rotations(const Layout& centre, int apart,
                              const std::function<bool()>& give_up) {
  constexpr int kTries = 16;
  const int m = problem_.shape.m;
  Random random(problem_.differences.size());
  std::vector<int> order(m);
  for (int tries = 0; tries < kTries && apart <= m && (tries == 0 || !give_up()); ++tries) {
    random.permute(order, m);
    Assignment at = centre.at;
    for (int k = 1; k < apart; ++k) std::swap(at[order[0]], at[order[k]]);
    add(at);
  }
}

void Shortlist::add_neighbours(const Layout& centre, int apart,
                               const std::function<bool()>& give_up) {
  if (apart > 2) return add_rotations(centre, apart, give_up);
  const ConstrainedTables tables = problem_.tables();
  Matrix<double> gains(tables.m, tables.n);
  const int known = fill_gains(gains, tables, centre.at, give_up);
  std::vector<std::int64_t> room = problem_.capacities;
  for (int i = 0; i < tables.m; ++i) room[centre.at[i]] -= tables.sizes[i];
  std::vector<std::pair<double, Move>> moves;
  for (int i = 0; i < known; ++i) {
    const int from = centre.at[i];
    for (int to = 0; to < tables.n; ++to) {
      if (to == from || room[to] < tables.sizes[i]) continue;
      moves.push_back({gains(i, to) - gains(i, from), {i, kNobody, from, to}});
    }
    for (int j = 0; j < i; ++j) {
      const Move swap{i, j, from, centre.at[j]};
      if (swap.to == from) continue;
      moves.emplace_back(gains(i, swap.to) - gains(i, from) + gains(j, from) - gains(j, swap.to) +
                             tables.swap_correction(swap),
                         swap);
    }
  }
  std::ranges::stable_sort(moves, {}, &std::pair<double, Move>::first);
  std::erase_if(layouts_, [&](const Layout& layout) { return layout.at == centre.at; });
  for (const auto& [change, move] : moves) {
    const bool full = layouts_.size() == length_;
    if ((full && centre.cost + change >= layouts_.rbegin()->cost) ||
        (!layouts_.empty() && give_up()))
      return;
    Assignment at = centre.at;
    at[move.facility] = move.to;
    if (move.partner != kNobody) at[move.partner] = move.from;
    add(at);
  }
}

Layout Shortlist::best() {
  while (!layouts_.empty() && !problem_.is_feasible(layouts_.begin()->at))
    layouts_.erase(layouts_.begin());
  return layouts_.empty() ? Layout() : *layouts_.begin();
}

}  // namespace qapx::qap::detail
