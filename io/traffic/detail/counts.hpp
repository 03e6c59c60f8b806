// Observed counts, and how well a run's volumes fit them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "qapx/io/report/page.hpp"
#include "qapx/io/traffic/detail/logged_links.hpp"
#include "qapx/io/traffic/read.hpp"

namespace qapx::io::detail {

/// An observed count. It names its link by an id, by its ends, or by both.
struct Count {
  std::size_t line = 0;
  std::string link{};
  std::string from{};
  std::string to{};
  double observed = 0;
  double modelled = 0;

  /// The GEH statistic of Geoffrey E. Havers, for volumes in vehicles an hour.
  [[nodiscard]] double geh() const;
};

struct Counts {
  std::string file;
  std::vector<Count> rows;
};

Counts read_counts(const std::filesystem::path& path, const ColumnChoices& columns,
                   const Caution& warn);

struct CountFit {
  /// A count between two nodes covers all links between them in its direction, unless it has the id
  /// of one. Counts on links that the run lacks are left out with a warning. If that is most of
  /// them, it throws.
  CountFit(const Counts& counts, const TrafficRun& run, const Caution& warn);

  std::string name;         ///< Of the run.
  std::vector<Count> rows;  ///< By falling GEH.
  double mean_geh = 0;
  double below_5 = 0;  ///< The share of the counts whose GEH is below 5.
  double below_10 = 0;
  double relative_rmse = 0;  ///< The root mean square error over the mean count.
  double ratio = 0;          ///< All modelled vehicles divided by all observed ones.
};

void add_counts(Page& page, const CountFit& fit);

}  // namespace qapx::io::detail
