#include "qapx/parallel/environment.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/core.h>
#include <mpi.h>
#include <sys/resource.h>
#include <unistd.h>
#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include "qapx/core/error.hpp"
#include "qapx/core/portable/detail/peer_access.hpp"

namespace qapx::parallel {
namespace {

/// The number that the first of these variables to be set begins with, or 0.
int first_number(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* text = std::getenv(name))
      return static_cast<int>(std::strtol(text, nullptr, 10));
  }
  return 0;
}

/// Only an answer about the running job counts. Open MPI 4 says yes whenever it was built for CUDA,
/// even over a transport that then crashes.
bool mpi_says_gpu_aware() {
  [[maybe_unused]] const bool cuda = backend() == "Cuda";
  [[maybe_unused]] const bool hip = backend() == "HIP";
#if defined(OMPI_HAVE_MPI_EXT_CUDA) && defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_MAJOR_VERSION >= 5
  return (cuda && MPIX_Query_cuda_support() == 1) || (hip && MPIX_Query_rocm_support() == 1);
#elif defined(MPIX_GPU_SUPPORT_CUDA) && defined(MPIX_GPU_SUPPORT_HIP)  // MPICH 4
  int supported = 0;
  if (cuda || hip) {
    MPIX_GPU_query_support(cuda ? MPIX_GPU_SUPPORT_CUDA : MPIX_GPU_SUPPORT_HIP, &supported);
  }
  return supported != 0;
#else
  return false;
#endif
}

}  // namespace

std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string whole = text.data();
  return whole.substr(0, whole.find_first_of(",\n"));
}

bool mpi_reaches_gpus() {
  const char* const setting = std::getenv("QAPX_GPU_AWARE_MPI");
  const std::string_view choice = setting != nullptr && *setting != '\0' ? setting : "auto";
  if (choice == "no" || choice == "0") return false;
  if (choice == "yes" || choice == "1") return backend_is_gpu();
  if (choice != "auto") throw InputError("QAPX_GPU_AWARE_MPI={}: give yes, no or auto", choice);
  return backend_is_gpu() && !qapx::detail::allocates_asynchronously() && mpi_says_gpu_aware();
}

int launched_processes() {
  return first_number({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

int launched_here() {
  return std::max(1, first_number({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                   "SLURM_STEP_TASKS_PER_NODE"}));
}

int named_threads() { return std::max(0, first_number({"OMP_NUM_THREADS"})); }

cpu_set_t own_cores() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  if (::sched_getaffinity(0, sizeof cores, &cores) != 0) CPU_SET(0, &cores);
  return cores;
}

std::string bound_cores() {
  const cpu_set_t cores = own_cores();
  std::string text;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &cores)) continue;
    const int first = core;
    while (core + 1 < CPU_SETSIZE && CPU_ISSET(core + 1, &cores)) ++core;
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (core > first) text += fmt::format("-{}", core);
  }
  return text;
}

std::size_t process_memory_limit() {
  rlimit space{RLIM_INFINITY, RLIM_INFINITY};
  rlimit data = space;
  ::getrlimit(RLIMIT_AS, &space);
  ::getrlimit(RLIMIT_DATA, &data);
  return std::min(space.rlim_cur, data.rlim_cur);
}

bool host_has_gpus() {
  return ::access("/dev/nvidiactl", F_OK) == 0 || ::access("/dev/kfd", F_OK) == 0;
}

}  // namespace qapx::parallel
