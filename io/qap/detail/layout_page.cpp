// A layout as a page: its picture, its figures as tables, and the alternatives.
#include <algorithm>

#include "qapx/core/qap/model/detail/terms.hpp"
#include "qapx/io/qap/detail/layout_figures.hpp"
#include "qapx/io/report/page.hpp"

namespace qapx::io::detail {
namespace {

DataTable facility_table(const LayoutView& view, const LayoutFigures& figures) {
  const qap::Instance& base = view.instance.base;
  const qap::Assignment& origin = view.instance.origin;
  const std::vector<double> before =
      origin.empty() ? std::vector<double>() : qap::detail::cost_shares(view.instance, origin);
  DataTable table{
      "Facilities", {"Facility", "Location", "Moved from", "Cost", "Share (%)", "Cost before"}, {}};
  for (const int i : figures.by_share) {
    const bool moved = !origin.empty() && origin[i] != view.at[i];
    table.rows.push_back({base.facility_name(i), base.location_name(view.at[i]),
                          moved ? base.location_name(origin[i]) : "", figures.shares[i],
                          figures.percent(i), before.empty() ? NAN : before[i]});
  }
  return table;
}

DataTable flow_table(const LayoutView& view, const LayoutFigures& figures) {
  const qap::Instance& base = view.instance.base;
  DataTable table{
      "The heaviest flows, both ways together", {"Between", "And", "Flow", "Distance", "Cost"}, {}};
  for (const auto& [first, second, flow, cost] : figures.flows) {
    table.rows.push_back({base.facility_name(first), base.facility_name(second), flow,
                          qap::detail::real_at(base.distance, view.at[first], view.at[second]),
                          cost});
  }
  return table;
}

}  // namespace

std::string layout_page(const LayoutView& view) {
  constexpr std::size_t kMostDrawn = 9;
  const LayoutFigures figures(view);
  Page page("Layout of " + view.name, "Cost " + to_string(figures.cost));
  page.add_picture(layout_svg(view, figures), "layout");
  page.add(facility_table(view, figures), "facilities", Page::Width::half);
  page.add(flow_table(view, figures), "flows", Page::Width::half);
  if (view.others.empty()) return page.html();

  page.section("Alternatives");
  DataTable table{"The next best layouts", {"#", "Cost", "Difference", "Moves from the best"}, {}};
  for (const qap::Assignment& other : view.others) {
    const double cost = to_double(qap::objective(view.instance, other));
    table.rows.push_back({std::ssize(table.rows) + 2, cost, cost - to_double(figures.cost),
                          std::int64_t{qap::moves_between(view.at, other)}});
  }
  page.add(table, "alternatives");
  for (std::size_t k = 0;
       k < std::min(view.others.size(), kMostDrawn) && view.instance.locations() <= kMostBoxes;
       ++k) {
    const std::string name = fmt::format("Alternative {}", k + 2);
    page.add_picture(layout_svg({name, view.instance, view.others[k], view.points}), name);
  }
  return page.html();
}

}  // namespace qapx::io::detail
