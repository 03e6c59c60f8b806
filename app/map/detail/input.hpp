// What rank 0 knows before the search: the machine, and the QAP that it makes with the traffic.
#pragma once

#include "qapx/app/command.hpp"
#include "qapx/core/map/machine.hpp"

namespace qapx::app {

void add_map_task_options(po::options_description& options);

namespace detail {

struct MapInput {
  map::Machine machine;
  qap::SparseInstance instance;  ///< Its facilities are the ranks, and its locations the slots.

  [[nodiscard]] int ranks() const { return instance.facilities(); }
};

/// Reads the input files, and checks that the output files can be written.
MapInput load_map_input(const Invocation& call);

}  // namespace detail
}  // namespace qapx::app
