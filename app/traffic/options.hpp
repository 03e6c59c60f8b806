// The options of `qapx traffic`, checked. Every rank parses them, and fails alike.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "qapx/app/command.hpp"
#include "qapx/app/traffic/detail/equilibrium_options.hpp"
#include "qapx/core/traffic/simulation/scenario.hpp"
#include "qapx/io/traffic/read.hpp"
#include "qapx/io/view/server.hpp"

namespace qapx::app {

/// A --close, whose link has yet to be looked up.
struct NamedClosure {
  std::string link;
  traffic::Time from = 0;
  traffic::Time until = traffic::kNever;
};

struct TrafficOptions {
  explicit TrafficOptions(const Invocation& call);

  bool simulates = false;
  std::string network;
  std::optional<int> grid_side;
  std::optional<std::string> nodes;
  std::optional<std::string> trips;
  std::optional<double> time_unit;
  std::optional<std::int64_t> scale_to;
  std::optional<std::int64_t> agents;
  std::optional<std::string> planner;
  traffic::Draws draws;
  traffic::Conduct conduct;
  std::vector<NamedClosure> closures;
  traffic::PlanSettings planning;
  std::optional<std::string> output;
  std::optional<std::string> links;
  std::optional<std::string> log;
  bool paths = false;
  std::optional<io::ViewSettings> view;
  double view_speed = 60;
  io::RoadOptions road_options;
  io::TripOptions trip_options;
  std::optional<detail::AssignOptions> assign;        ///< Set if the action is `assign`.
  std::optional<traffic::LearningSettings> learning;  ///< If a simulation has --iterations.
  detail::Checkpointing checkpointing;
};

void add_traffic_options(po::options_description& options);

/// The side of a generated grid, from its text. Throws InputError.
int parse_grid_side(std::string_view text);

}  // namespace qapx::app
