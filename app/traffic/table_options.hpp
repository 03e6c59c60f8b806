// The options of `qapx traffic` that say how its tables are to be read.
#pragma once

#include <optional>

#include "qapx/app/command.hpp"
#include "qapx/io/traffic/read.hpp"

namespace qapx::app {

void add_table_options(po::options_description& options);

/// Parses the ROLE=NAME values of a repeatable option.
io::ColumnChoices column_choices(const Invocation& call, const char* option);

io::RoadOptions road_options_of(const Invocation& call, std::optional<double> time_unit);
io::TripOptions trip_options_of(const Invocation& call);

}  // namespace qapx::app
