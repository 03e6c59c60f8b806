// The tables that `qapx traffic` writes. A sheet refers to the arguments that made it.
#pragma once

#include <span>

#include "qapx/core/traffic/assignment.hpp"
#include "qapx/core/traffic/equilibrium.hpp"
#include "qapx/core/traffic/learning.hpp"
#include "qapx/core/traffic/simulation/simulation.hpp"
#include "qapx/io/traffic/id_list.hpp"
#include "qapx/io/traffic/sheet.hpp"

namespace qapx::io {

/// A scenario, with the input's own ids.
struct NamedScenario {
  traffic::Scenario scenario;
  IdList nodes;
  IdList links;
  std::vector<std::string> agents;  ///< For each flow, or for none.
};

/// The network's own columns, which read back as a network.
Sheet link_sheet(const NamedScenario& named);
Sheet node_sheet(const NamedScenario& named);

Sheet link_sheet(const NamedScenario& named, const traffic::Assignment& assignment);
Sheet route_sheet(const NamedScenario& named, const traffic::Assignment& assignment, bool paths);

Sheet link_sheet(const NamedScenario& named, const traffic::Journal& journal);
Sheet trip_sheet(const NamedScenario& named, const traffic::Journal& journal);
Sheet timeline_sheet(std::span<const traffic::Census> timeline);
Sheet day_sheet(std::span<const traffic::Day> days);

/// An equilibrium with its input. `named` has the same network, and no demand.
struct NamedEquilibrium {
  const NamedScenario& named;
  const traffic::StaticScenario& scenario;
  const traffic::Equilibrium& equilibrium;
};

Sheet link_sheet(const NamedEquilibrium& all);
/// A row for each flow of each class.
Sheet flow_sheet(const NamedEquilibrium& all);
/// A row for each class and pair of zones.
Sheet skim_sheet(const NamedEquilibrium& all);
Sheet convergence_sheet(std::span<const traffic::Convergence> history);

/// As JSON and the log spell it.
const char* name_of(traffic::Ending ending);

}  // namespace qapx::io
