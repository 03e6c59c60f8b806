// The environment of a trial, which is a program of its own and no rank of the tuner's job.
#pragma once

#include <map>
#include <string>

namespace qapx::io::detail {

using Environment = std::map<std::string, std::string>;

Environment own_environment();

/// Removes the variables by which MPI would take a process for a rank. In a Slurm step it also
/// removes those by which mpirun would spread over the allocation, whose nodes the step occupies.
Environment without_launcher(Environment environment);

}  // namespace qapx::io::detail
