#include "qapx/io/traffic/detail/changes.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "qapx/io/stats/detail/comparison.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::size_t kListedLinks = 15;

TrafficTotals totals_of(const TrafficRun& run, const LoggedLinks& links) {
  const auto weighted_sum = [&](std::span<const double> values) {
    double sum = values.size() == links.size() ? 0 : NAN;
    for (std::size_t link = 0; link < std::min(values.size(), links.size()); ++link) {
      if (links.vehicles[link] > 0) sum += links.vehicles[link] * values[link];
    }
    return sum;
  };
  // A simulated trip's time includes its wait for the first link.
  const double seconds = run.group.job.algorithm == "simulate" ? to_double(run.record.cost)
                                                               : weighted_sum(links.seconds);
  return {counted_trips(run.group).value_or(NAN), seconds / 3600, weighted_sum(links.lengths)};
}

DataTable totals_table(const Changes& changes) {
  DataTable table{"Totals", {"Measure", "Before", "After", "Change", "Change (%)"}, {}};
  const auto add = [&](std::string name, double before, double after) {
    if (std::isfinite(before + after) && (before != 0 || after != 0))
      table.rows.push_back(
          {std::move(name), before, after, after - before, 100 * (after / before - 1)});
  };
  const TrafficTotals& before = changes.before;
  const TrafficTotals& after = changes.after;
  add("Trips made", before.trips, after.trips);
  add("Vehicle hours", before.vehicle_hours, after.vehicle_hours);
  add("Vehicle distance (the network's unit)", before.vehicle_distance, after.vehicle_distance);
  add("Mean trip (min)", 60 * before.vehicle_hours / before.trips,
      60 * after.vehicle_hours / after.trips);
  const std::string& algorithm = changes.first.group.job.algorithm;
  if (algorithm != "simulate" && algorithm == changes.second.group.job.algorithm) {
    add("Total cost (the network's unit)", to_double(changes.first.record.cost),
        to_double(changes.second.record.cost));
  }
  return table;
}

/// The links from `next` on, while their change has that sign.
template <class Iterator>
DataTable link_table(std::string title, Iterator next, const Iterator& end, double sign) {
  DataTable table{std::move(title), {"Link", "From", "To", "Before", "After", "Change"}, {}};
  for (; next != end; ++next) {
    const LinkChange& link = *next;
    if (table.rows.size() == kListedLinks || sign * link.change() <= 0) break;
    table.rows.push_back(
        {link.note.empty() ? std::string(link.id) : fmt::format("{} ({})", link.id, link.note),
         std::string(link.from), std::string(link.to), link.before, link.after, link.change()});
  }
  return table;
}

}  // namespace

std::optional<Changes> Changes::between(const TrafficRun& before, const TrafficRun& after) {
  const LoggedLinks old_links(before.record);
  const LoggedLinks new_links(after.record);
  const std::vector<std::uint32_t> old_of = new_links.positions_in(old_links);
  const std::size_t shared = old_of.size() - std::ranges::count(old_of, traffic::kNone);
  if (2 * shared <= std::min(old_links.size(), new_links.size())) return std::nullopt;

  Changes changes{before, after, totals_of(before, old_links), totals_of(after, new_links), {}};
  for (std::size_t k = 0; k < old_links.size(); ++k) {
    changes.links.push_back({old_links.ids[k], old_links.from[k], old_links.to[k],
                             old_links.vehicles[k], 0, "removed"});
  }
  for (std::size_t k = 0; k < new_links.size(); ++k) {
    const bool is_new = old_of[k] == traffic::kNone;
    LinkChange& link = is_new ? changes.links.emplace_back() : changes.links[old_of[k]];
    link = {new_links.ids[k], new_links.from[k],     new_links.to[k],
            link.before,      new_links.vehicles[k], is_new ? "new" : ""};
  }
  std::erase_if(changes.links,
                [](const LinkChange& link) { return !std::isfinite(link.change()); });
  std::ranges::stable_sort(changes.links, {}, &LinkChange::change);
  return changes;
}

void add_changes(Page& page, const Changes& changes) {
  const std::string& name = changes.second.name;
  page.section(fmt::format("What changed from {} to {}", changes.first.name, name));
  page.add(totals_table(changes), name + " totals");
  page.add_picture(change_map(changes), name + " map of changes");
  page.add(link_table("The links that gain most vehicles", changes.links.rbegin(),
                      changes.links.rend(), 1),
           name + " gains", Page::Width::half);
  page.add(link_table("The links that lose most vehicles", changes.links.begin(),
                      changes.links.end(), -1),
           name + " losses", Page::Width::half);
}

}  // namespace qapx::io::detail
