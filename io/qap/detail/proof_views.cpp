#include "qapx/io/qap/detail/proof_views.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "qapx/io/stats/detail/column.hpp"
#include "qapx/io/stats/wording.hpp"

namespace qapx::io::detail {
namespace {

/// The charts and the table of one study.
class ProofSection {
 public:
  explicit ProofSection(const stats::Group& first) : name_(study_name(first)) {}

  /// The run of a resumed proof includes the earlier jobs, so the group's longest run is shown.
  void add(const stats::Group& group, std::int64_t number) {
    const RunRecord& run = *std::ranges::max_element(group.runs, {}, &RunRecord::seconds);
    const auto times = column(run, "proof", "seconds");
    const auto bounds = column(run, "proof", "bound");
    const auto costs = column(run, "proof", "cost");
    const auto nodes = column<std::int64_t>(run, "proof", "nodes");
    const std::size_t points = std::min({times.size(), bounds.size(), costs.size(), nodes.size()});
    if (points == 0 && group.job.workload != "bound") return;

    const auto colour = static_cast<int>(table_.rows.size());
    Series bound{fmt::format("#{} bound", number), Mark::steps, colour};
    Series cost{fmt::format("#{} cost", number), Mark::dashed, colour};
    Series gap{fmt::format("#{}", number), Mark::steps, colour};
    for (std::size_t k = 0; k < points; ++k) {
      bound.data.push_back({times[k], bounds[k]});
      cost.data.push_back({times[k], costs[k]});
      gap.data.push_back({times[k], 100 * std::abs(1 - bounds[k] / costs[k])});
    }
    std::vector<Cell> row{number, std::int64_t{group.job.ranks}, run.stop_reason, run.seconds};
    if (points == 0) {
      for (const auto [seconds, value] : run.trace) bound.data.push_back({seconds, value});
      bound.data.push_back({run.seconds, to_double(run.cost)});
      row.insert(row.end(), {to_string(run.cost), NAN, NAN, NAN});
    } else {
      row.insert(row.end(), {fmt::format("{:.15g}", bound.data.back().y), to_string(run.cost),
                             gap.data.back().y, nodes[points - 1]});
      course_.push_back(std::move(cost));
      gaps_.push_back(std::move(gap));
    }
    course_.push_back(std::move(bound));
    table_.rows.push_back(std::move(row));
  }

  void write(Page& page) const {
    if (table_.rows.empty()) return;
    const Axis time{"Time (s)", Axis::Kind::log10};
    page.section("Bounds: " + name_);
    page.add(
        Chart{(gaps_.empty() ? "Bound against time: " : "Bound and cost against time: ") + name_,
              time,
              {"Cost"},
              course_},
        name_ + " bound");
    if (!gaps_.empty()) {
      page.add(Chart{"Gap against time: " + name_, time, {"Gap (%)", Axis::Kind::from_zero}, gaps_},
               name_ + " gap");
    }
    page.add(table_, name_ + " bounds");
  }

 private:
  std::string name_;
  std::vector<Series> course_;
  std::vector<Series> gaps_;
  DataTable table_{"The longest run of each group",
                   {"#", "Ranks", "Stopped by", "Time (s)", "Bound", "Cost", "Gap (%)", "Nodes"},
                   {}};
};

}  // namespace

void add_proofs(Page& page, const std::vector<stats::Group>& groups) {
  for (auto group = groups.begin(); group != groups.end();) {
    ProofSection section(*group);
    for (const int study = group->study; group != groups.end() && group->study == study; ++group)
      section.add(*group, group - groups.begin() + 1);
    section.write(page);
  }
}

}  // namespace qapx::io::detail
