// Release 0.1's dense form of what `qapx map` reads.
#pragma once

#include "qapx/app/map/detail/input.hpp"
#include "qapx/core/qap/model/formulation.hpp"

namespace qapx::app {

struct MapTask {
  map::Machine machine;
  qap::Formulation formulation;  ///< Its facilities are the ranks, and its locations the slots.

  [[nodiscard]] int ranks() const { return formulation.instance().facilities(); }
};

/// Reads the input files, and checks that the output files can be written.
inline MapTask load_map_task(const Invocation& call) {
  detail::MapInput input = detail::load_map_input(call);
  return {std::move(input.machine), qap::Formulation(qap::to_dense(input.instance))};
}

}  // namespace qapx::app
