// What the MPI library, the launcher and the host say about this process.
#pragma once

#include <cstddef>
#include <string>

#include <sched.h>

namespace qapx::parallel {

std::string mpi_library();

/// Whether MPI is given pointers into the memory of this build's GPUs: as QAPX_GPU_AWARE_MPI says,
/// or else if the library says that it takes them. Throws InputError for an unknown setting.
bool mpi_reaches_gpus();

/// The processes that the launcher has started, by its variables; 0 without one.
int launched_processes();

/// How many of the launched processes are on this host; 1 without a launcher.
int launched_here();

/// The threads that OMP_NUM_THREADS asks for; 0 without it.
int named_threads();

/// The logical cores that this process may run on.
cpu_set_t own_cores();

/// The same as text, such as "0-3,8".
std::string bound_cores();

/// The bytes that `ulimit -v` and `ulimit -d` allow this process; the largest size without them.
std::size_t process_memory_limit();

/// Whether the host has an NVIDIA or an AMD compute driver, whatever this build can use.
bool host_has_gpus();

}  // namespace qapx::parallel
