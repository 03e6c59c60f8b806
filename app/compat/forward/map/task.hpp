// What rank 0 knows before the search: the traffic, the machine, and the QAP that they make.
#pragma once

#include "qapx/app/command.hpp"
#include "qapx/core/map/machine.hpp"
#include "qapx/core/qap/model/formulation.hpp"

namespace qapx::app {

struct MapTask {
  map::Machine machine;
  qap::Formulation formulation;  ///< Its facilities are the ranks, and its locations the slots.

  [[nodiscard]] int ranks() const { return formulation.instance().facilities(); }
};

void add_map_task_options(po::options_description& options);

/// Reads the input files, and checks that the output files can be written.
MapTask load_map_task(const Invocation& call);

}  // namespace qapx::app
