// All that decides the course of a simulation.
#pragma once

#include <vector>

#include "qapx/core/traffic/demand.hpp"

namespace qapx::traffic {

struct Closure {
  Link link;
  Time from = 0;
  Time until = kNever;
};

struct Conduct {
  Time interval = 300;      ///< Seconds between plannings.
  double replan_share = 0;  ///< The share of the agents who plan again at every planning.
  /// The seconds that a vehicle waits at a full link before it forces its way in.
  Time patience = 30;
  Time until = kLastTime;
};

struct Scenario {
  Network network;
  Demand demand;
  Draws draws;
  Conduct conduct;
  std::vector<Closure> closures;
};

}  // namespace qapx::traffic
