// The series of qapx generate.
#pragma once

#include "qapx/app/command.hpp"

namespace qapx::app {

void add_series_generator_options(po::options_description& options);
void generate_series(const Invocation& call);

}  // namespace qapx::app
