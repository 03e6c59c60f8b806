// --check-options, with which a script tries a command line before it waits for a cluster.
#pragma once

#include <cstdio>

#include <boost/program_options/value_semantic.hpp>

#include "qapx/app/command.hpp"

namespace qapx::app::detail {

inline void add_check_option(po::options_description& options) {
  options.add_options()("check-options", po::bool_switch(),
                        "only check the options; read no input and open no device");
}

/// jobs/slurm/submit expects this line, even under --json.
inline Exit confirm_options(const Invocation& call) {
  if (call.world.is_root()) std::puts("the options are valid");
  return Exit::done;
}

}  // namespace qapx::app::detail
