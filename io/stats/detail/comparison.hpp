// What the runs achieved, as tables, sentences and charts: costs, gaps, and algorithms by instance.
#pragma once

#include <optional>
#include <string>

#include "qapx/core/stats/analysis.hpp"
#include "qapx/io/report/page.hpp"

namespace qapx::io::detail {

/// The trips that a run of traffic counts in its total, where the log tells.
std::optional<double> counted_trips(const stats::Group& group);

/// A row for each group that has costs.
DataTable cost_table(const stats::Analysis& analysis);

/// The table of run times, followed by the columns of `cost_table`.
DataTable summary_with_costs(const stats::Analysis& analysis);

/// The outcome of the rank test on two groups' costs.
std::string cost_verdict(const stats::Analysis& analysis, const stats::Contrast& contrast);

/// The league's table if it has several instances, or else that of the costs or of the times.
std::string analysis_latex(const stats::Analysis& analysis);

// The functions below require an analysis that has a league.

/// A row for each instance, with each algorithm's mean cost and gap, and then the means of those
/// gaps and of the ranks.
DataTable league_table(const stats::Analysis& analysis);
/// Empty for one algorithm.
std::string league_verdict(const stats::Analysis& analysis);
/// The table and the verdict.
std::string league_text(const stats::Analysis& analysis);

/// Adds the table, the verdict, the performance profiles, and each instance's curves of
/// convergence.
void add_league(Page& page, const stats::Analysis& analysis);

}  // namespace qapx::io::detail
