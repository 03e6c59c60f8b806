#include "qapx/io/tune/detail/environment.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include <unistd.h>

namespace qapx::io::detail {
namespace {

/// A final * stands for any ending.
void remove_variables(Environment& environment, std::initializer_list<std::string_view> patterns) {
  std::erase_if(environment, [&](const auto& variable) {
    const std::string& name = variable.first;
    return std::ranges::any_of(patterns, [&](std::string_view pattern) {
      return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                    : name == pattern;
    });
  });
}

}  // namespace

Environment own_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

Environment without_launcher(Environment environment) {
  remove_variables(environment, {"PMI_*", "PMIX_*"});
  // Open MPI 4 and 5.
  remove_variables(environment, {"ORTE_*", "PRTE_LAUNCHED", "OMPI_COMM_WORLD_*", "OMPI_WORLD_*",
                                 "OMPI_UNIVERSE_*", "OMPI_APP_CTX_*", "OMPI_NUM_APP_*",
                                 "OMPI_FIRST_*", "OMPI_COMMAND", "OMPI_ARGV", "OMPI_FILE_LOCATION",
                                 "OMPI_MCA_ess*", "OMPI_MCA_orte*", "OMPI_MCA_pmix",
                                 "OMPI_MCA_initial_wdir", "OMPI_MCA_num_procs"});
  // MPICH and its relatives.
  remove_variables(environment, {"HYDI_*", "MPI_LOCALNRANKS", "MPI_LOCALRANKID", "MV2_COMM_WORLD_*",
                                 "MPIR_CVAR_CH3_INTERFACE_HOSTNAME"});
  if (!environment.contains("SLURM_STEP_ID") && !environment.contains("SLURM_STEPID")) {
    return environment;
  }
  // The step and its task.
  remove_variables(environment,
                   {"SLURM_STEP*", "SLURM_PROCID", "SLURM_GTIDS", "SLURM_NTASKS*", "SLURM_NPROCS",
                    "SLURM_MPI_TYPE", "SLURM_PMI*", "SLURM_SRUN_COMM_*", "I_MPI_PMI_LIBRARY"});
  // The allocation, under the names that mpirun reads. SLURM_JOB_ID and its like stay for srun.
  remove_variables(environment,
                   {"SLURM_JOBID", "SLURM_NODELIST", "SLURM_NNODES", "SLURM_TASKS_PER_NODE"});
  return environment;
}

}  // namespace qapx::io::detail
