#include "qapx/io/qap/detail/layout_figures.hpp"

#include <algorithm>
#include <numeric>

namespace qapx::io::detail {

LayoutFigures::LayoutFigures(const LayoutView& view)
    : cost(qap::objective(view.instance, view.at)),
      shares(qap::detail::cost_shares(view.instance, view.at)),
      by_share(shares.size()),
      flows(qap::detail::heaviest_flows(view.instance, view.at,
                                        std::clamp<std::size_t>(shares.size() * 5 / 4, 6, 200))) {
  for (const double share : shares) total += std::abs(share);
  std::iota(by_share.begin(), by_share.end(), 0);
  std::ranges::stable_sort(by_share, std::greater(), [&](int i) { return std::abs(shares[i]); });
  const qap::Assignment& origin = view.instance.origin;
  if (origin.empty()) return;
  moves = qap::moves_between(origin, view.at);
  saving = describe_moves(moves, qap::objective(view.instance, origin), cost,
                          view.instance.base.maximize);
}

std::string describe_moves(int moves, const Number& before, const Number& after, bool maximize) {
  if (moves == 0) return "nothing moves from the start";
  const double gain = (maximize ? -1 : 1) * (to_double(before) - to_double(after));
  const char* const verb = gain < 0 ? (maximize ? "lose" : "add") : (maximize ? "gain" : "save");
  const std::string share =
      to_double(before) == 0 ? ""
                             : fmt::format(" ({:.1f}%)", 100 * std::abs(gain / to_double(before)));
  return fmt::format("{} move{} {}{} {}{} against the start's {}", moves, moves == 1 ? "" : "s",
                     verb, moves == 1 ? "s" : "", figure(std::abs(gain)), share,
                     figure(to_double(before)));
}

}  // namespace qapx::io::detail
