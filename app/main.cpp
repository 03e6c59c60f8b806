#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include "qapx/app/command_line.hpp"
#include "qapx/parallel/environment.hpp"

namespace {

constexpr const char* kNetworks = "OMPI_MCA_mtl";

/// If a standard stream is closed, one of MPI's sockets would get its descriptor. So /dev/null is
/// opened there, in the wrong direction, so that any use still fails.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// Without a launcher, Open MPI would fork a daemon that only MPI_Comm_spawn needs. It would also
/// make and remove one folder for all such processes of a user, which fails when two start at once.
void start_alone() {
  ::setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  ::setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
}

/// Keeps Open MPI from searching for Omni-Path and libfabric, which takes 0.2 s and is of no use to
/// a lone process. Returns whether it set the variable, which child programs should not inherit.
bool spare_networks() {
  for (const char* name : {kNetworks, "PMIX_RANK", "PMI_RANK", "PMI_FD", "ALPS_APP_PE"}) {
    if (std::getenv(name) != nullptr) return false;
  }
  return ::setenv(kNetworks, "^ofi,psm,psm2", 0) == 0;
}

/// MPI maps the machine with hwloc, which would start every OpenCL runtime. A runtime for CPUs
/// allocates a thread for each core, and aborts under a memory cap.
void spare_opencl() { ::setenv("HWLOC_COMPONENTS", "-opencl", 0); }

}  // namespace

int main(int argc, char** argv) {
  const qapx::Stopwatch process;
  fill_closed_streams();
  // A closed pipe, or a file beyond `ulimit -f`, becomes a write error with a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const bool alone = qapx::parallel::launched_processes() == 0;
  if (alone) start_alone();
  const bool spared = alone && spare_networks();
  spare_opencl();

  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  if (spared) ::unsetenv(kNetworks);
  qapx::app::Exit exit{};
  {
    const qapx::parallel::Communicator world(MPI_COMM_WORLD);
    exit = qapx::app::run_command_line(world, process, {argv + 1, argv + argc});
    // Once one rank has exited with an error, a launcher ends the others. It would then report its
    // own signal instead of this exit code.
    if (exit != qapx::app::Exit::done && world.size() > 1) std::signal(SIGTERM, SIG_IGN);
  }
  MPI_Finalize();
  return static_cast<int>(exit);
}
