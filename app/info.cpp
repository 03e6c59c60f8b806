// qapx info: how this program was built and started, and what is probably wrong with that.
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/commands.hpp"
#include "qapx/app/devices.hpp"
#include "qapx/app/outputs.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/qap/simd/lanes.hpp"
#include "qapx/core/version.hpp"
#include "qapx/io/features.hpp"
#include "qapx/io/output.hpp"
#include "qapx/parallel/environment.hpp"

namespace qapx::app {
namespace {

Json build_facts() {
  const io::Features features = io::features();
  return {{"version", version()},
          {"compiler", compiler()},
          {"optimised", is_optimised()},
          {"backend", backend()},
          {"kokkos", kokkos_version()},
          {"vector_kernels", qap::chosen_instruction_set().name},
          {"mpi", parallel::mpi_library()},
          {"gpu_aware_mpi", parallel::mpi_reaches_gpus()},
          {"hdf5", features.hdf5},
          {"view", features.view},
          {"openstreetmap", features.openstreetmap}};
}

/// Mistakes on rank 0's host that cost speed, but do not deserve a warning in every job.
std::vector<std::string> likely_waste(const std::vector<Placement>& placements) {
  std::vector<std::string> warnings;
  if (!is_optimised())
    warnings.emplace_back("this build is not optimised; set CMAKE_BUILD_TYPE=Release");
  if (!backend_is_gpu()) {
    if (parallel::host_has_gpus()) {
      warnings.push_back(
          fmt::format("this host has a GPU, which a {} build cannot use; build with Kokkos_ROOT "
                      "set to a Kokkos for it",
                      backend()));
    }
    return warnings;
  }
  std::set<int> used;
  for (const Placement& p : placements) {
    if (p.host == placements.front().host) used.insert(p.device);
  }
  if (!used.empty() && std::ssize(used) < visible_gpus()) {
    warnings.push_back(
        fmt::format("only {} of this host's {} GPUs would be used; start one rank for each",
                    used.size(), visible_gpus()));
  }
  if (!placements.empty() && placements.back().rank > 0 && !parallel::mpi_reaches_gpus()) {
    warnings.emplace_back(
        "MPI is not known to be GPU-aware, so ranks exchange values through host memory; if it is, "
        "set QAPX_GPU_AWARE_MPI=yes");
  }
  return warnings;
}

/// Each rank's cores, on rank 0.
std::vector<std::string> gather_bindings(const parallel::Communicator& world) {
  const std::string own = parallel::bound_cores() + '\n';
  std::vector<std::string> bindings(1);
  for (const char letter : world.gather(std::vector(own.begin(), own.end()))) {
    if (letter == '\n') {
      bindings.emplace_back();
    } else {
      bindings.back() += letter;
    }
  }
  return bindings;
}

std::string info_text(const Json& facts) {
  std::string text;
  for (const auto& [key, value] : facts.items()) {
    if (value.is_string()) text += fmt::format("{:<16}{}\n", key, value.get<std::string>());
    if (value.is_boolean()) text += fmt::format("{:<16}{}\n", key, value == true ? "yes" : "no");
  }
  for (const Json& row : facts["devices"]) {
    const int device = row["device"];
    text += fmt::format("rank {} on {}, cores {}: {}, {}\n", row["rank"].get<int>(),
                        row["host"].get<std::string>(), row["binding"].get<std::string>(),
                        device >= 0 ? fmt::format("GPU {}", device)
                                    : fmt::format("CPU threads {}", row["threads"].get<int>()),
                        row["name"].get<std::string>());
  }
  for (const Json& warning : facts["warnings"])
    text += fmt::format("warning: {}\n", warning.get<std::string>());
  return text;
}

Exit run_info(const Invocation& call) {
  if (!call.arguments.empty()) throw InputError("info takes no arguments");
  call.warn_if_given("info", {"log", "seed"});
  const Stopwatch work;
  std::vector<Placement> placements;
  std::vector<std::string> warnings;
  Exit exit = Exit::done;
  try {
    const parallel::DeviceSet devices = open_devices(call.world, wanted_devices(call));
    placements = devices.placements();
    warnings = launch_mistakes(call, devices);
  } catch (const parallel::AgreedFault& fault) {  // As on a login node. The other facts still help.
    warnings.emplace_back(fault.what());
    exit = Exit::fault;
  }
  const std::vector<std::string> bindings = gather_bindings(call.world);
  call.world.on_root([&] {
    Json facts = build_facts();
    facts["devices"] = to_json(placements);
    for (Json& row : facts["devices"]) row["binding"] = bindings.at(row["rank"]);
    for (const std::string& warning : likely_waste(placements)) warnings.push_back(warning);
    facts["warnings"] = warnings;
    const std::string text = info_text(facts);
    if (const auto path = copy_of_result(call)) {
      FileRoles(call).output("-o", path);
      io::write_file(*path, text);
    }
    call.print_result(text, std::move(facts), work.seconds());
  });
  return exit;
}

}  // namespace

const Command kInfo{"info",
                    "",
                    "Show the build, the devices and the binding, and name likely mistakes.",
                    "  mpirun -n 4 qapx info      (start it as you would start a job)\n",
                    true,
                    [](po::options_description&) {},
                    run_info};

}  // namespace qapx::app
