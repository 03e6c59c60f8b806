#include "qapx/io/traffic/detail/user_class.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "qapx/core/option_name.hpp"

namespace qapx::io::detail {

traffic::UserClass user_class(const ClassOptions& options, NamedDemand trips,
                              const NamedNetwork& roads, const Caution& warn) {
  const auto chosen = [&](std::optional<double> CostFactors::*factor) {
    if (options.factors.*factor) return options.factors.*factor;
    return trips.factors.*factor ? trips.factors.*factor : roads.factors.*factor;
  };
  const std::vector<traffic::Road>& links = roads.network.links;
  const std::string whom = options.name.empty() ? "" : " for " + options.name;
  const auto tolled = std::ranges::count_if(links, [](const auto& road) { return road.toll > 0; });
  if (tolled > 0 && !chosen(&CostFactors::toll)) {
    warn(
        fmt::format("the tolls of {} links count for nothing{}; give {}, the time that a unit of "
                    "toll is worth",
                    tolled, whom, option_name("toll_factor")));
  }
  if (tolled == 0 && options.factors.toll > 0)
    warn(fmt::format("the toll factor{} has no effect, as no link has a toll", whom));
  if (options.factors.distance > 0 &&
      std::ranges::count(links, 0.0, &traffic::Road::length) == std::ssize(links))
    warn(fmt::format("the distance factor{} has no effect, as no link has a length", whom));
  for (traffic::Flow& flow : trips.demand.flows) flow.count *= options.scale;
  return {options.name, std::move(trips.demand), chosen(&CostFactors::toll).value_or(0),
          chosen(&CostFactors::distance).value_or(0), options.pce};
}

}  // namespace qapx::io::detail
