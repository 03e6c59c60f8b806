#include "qapx/io/traffic/detail/counts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/roles.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::string_view kCountFlag = "--count-column";
constexpr Role kObservedRole{
    "count",
    "observed observed_count obs_count obs_volume ref_volume | count counts "
    "| volume flow vehicles"};
constexpr Role kCountedLinkRole{"link", "link link_id | id"};
constexpr std::size_t kWorstCounts = 15;
constexpr std::size_t kMostDots = 5000;

std::string place_of(const Count& count) {
  return count.from.empty() ? count.link : fmt::format("{} to {}", count.from, count.to);
}

/// The curve of the modelled volumes whose GEH against a count is `geh`: those above the count for
/// a `side` of 1, and below it for -1.
Series geh_bound(double geh, double side, double most, std::string name) {
  Series series{std::move(name), Mark::dashed, kGrey};
  for (int step = 0; step <= 40; ++step) {
    const double count = most * step * step / 1600;
    const double volume = count + geh * geh / 4 + side * geh * std::sqrt(count + geh * geh / 16);
    if (volume >= 0 && (side > 0 || count > 0)) series.data.push_back({count, volume});
  }
  return series;
}

}  // namespace

double Count::geh() const {
  return modelled == observed
             ? 0
             : std::abs(modelled - observed) / std::sqrt((modelled + observed) / 2);
}

Counts read_counts(const std::filesystem::path& path, const ColumnChoices& columns,
                   const Caution& warn) {
  const Table table = Table::read(path);
  Roles roles(table, columns, kCountFlag);
  if (!roles.find_header(kFromRole, kToRole) &&
      !roles.find_header(kCountedLinkRole, kObservedRole)) {
    throw table.error(table.row(table.start()),
                      fmt::format("no header with 'count', and 'from' and 'to' or 'link'; name "
                                  "others with {} ROLE=NAME",
                                  kCountFlag));
  }
  const auto from = roles.take(kFromRole);
  const auto to = roles.take(kToRole);
  const auto link = roles.take(kCountedLinkRole);
  const auto observed = roles.take(kObservedRole);
  roles.confirm_choices();
  if (!observed)
    roles.spot(roles.header()).fail("no column 'count'; name one with {} count=NAME", kCountFlag);

  Counts counts{table.name(), {}};
  std::size_t blanks = 0;
  table.for_each_record(roles.header(), [&](const Row& row) {
    const auto id = [&](auto column) { return std::string(unguarded(roles.cell(row, column))); };
    const std::optional<double> value = roles.amount(row, observed);
    if (value) counts.rows.push_back({row.line, id(link), id(from), id(to), *value});
    if (!value) ++blanks;
  });
  if (counts.rows.empty()) throw InputError("{}: there is no count", table.name());
  roles.report(warn);
  if (blanks > 0)
    warn(fmt::format("{}: {} rows have no count, and are left out", table.name(), blanks));
  return counts;
}

CountFit::CountFit(const Counts& counts, const TrafficRun& run, const Caution& warn)
    : name(run.name) {
  const LoggedLinks links(run.record);
  std::map<std::array<std::string_view, 3>, double> volumes;
  for (std::size_t k = 0; k < links.size(); ++k) {
    volumes[{links.ids[k], "", ""}] = links.vehicles[k];
    volumes[{links.ids[k], links.from[k], links.to[k]}] = links.vehicles[k];
    volumes[{"", links.from[k], links.to[k]}] += links.vehicles[k];
  }
  std::string first_stray;
  for (const Count& count : counts.rows) {
    auto found = volumes.find({count.link, count.from, count.to});
    if (found == volumes.end()) found = volumes.find({"", count.from, count.to});
    if (found != volumes.end()) {
      rows.emplace_back(count).modelled = found->second;
    } else if (first_stray.empty()) {
      first_stray = fmt::format("{}:{}: {} has no link {}", counts.file, count.line, name,
                                excerpt(place_of(count)));
    }
  }
  if (2 * rows.size() < counts.rows.size()) throw InputError("{}", first_stray);
  if (!first_stray.empty())
    warn(fmt::format("{}; {} such rows are left out", first_stray,
                     counts.rows.size() - rows.size()));

  std::ranges::stable_sort(rows, std::greater{}, &Count::geh);
  double observed = 0;
  for (const Count& count : rows) {
    observed += count.observed;
    ratio += count.modelled;
    relative_rmse += (count.modelled - count.observed) * (count.modelled - count.observed);
    mean_geh += count.geh();
    below_5 += count.geh() < 5 ? 1 : 0;
    below_10 += count.geh() < 10 ? 1 : 0;
  }
  const auto size = static_cast<double>(rows.size());
  for (double* const sum : {&mean_geh, &below_5, &below_10}) *sum /= size;
  relative_rmse = std::sqrt(relative_rmse * size) / observed;
  ratio /= observed;
}

void add_counts(Page& page, const CountFit& fit) {
  page.section("Counts: " + fit.name);
  page.add(DataTable{"The fit",
                     {"Counts", "GEH below 5 (%)", "GEH below 10 (%)", "Mean GEH", "RMSE (%)",
                      "Modelled / observed"},
                     {{std::ssize(fit.rows), 100 * fit.below_5, 100 * fit.below_10, fit.mean_geh,
                       100 * fit.relative_rmse, fit.ratio}}},
           fit.name + " fit");
  Series near{"GEH below 5", Mark::dots, 0};
  Series far{"5 or more", Mark::squares, 1};
  DataTable worst{"The worst fits", {"Link", "Observed", "Modelled", "GEH"}, {}};
  double most = 0;
  for (std::size_t k = 0; k < fit.rows.size(); ++k) {
    const Count& count = fit.rows[k];
    most = std::max(most, count.observed);
    if (k < kWorstCounts)
      worst.rows.push_back({place_of(count), count.observed, count.modelled, count.geh()});
    if (k < kWorstCounts || k % (fit.rows.size() / kMostDots + 1) == 0)
      (count.geh() < 5 ? near : far).data.push_back({count.observed, count.modelled});
  }
  page.add(Chart{"Volumes against counts",
                 {"Observed vehicles", Axis::Kind::from_zero},
                 {"Modelled vehicles", Axis::Kind::from_zero},
                 {{"", Mark::line, kGrey, {{0, 0}, {most, most}}},
                  geh_bound(5, 1, most, "GEH 5"),
                  geh_bound(5, -1, most, ""),
                  far,
                  near}},
           fit.name + " counts");
  page.add(worst, fit.name + " worst fits", Page::Width::half);
}

}  // namespace qapx::io::detail
