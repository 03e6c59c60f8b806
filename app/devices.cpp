#include "qapx/app/devices.hpp"

#include <algorithm>
#include <charconv>

#include <nlohmann/json.hpp>

#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/control_group.hpp"
#include "qapx/parallel/environment.hpp"

namespace qapx::app {

std::vector<int> wanted_devices(const Invocation& call) {
  constexpr std::size_t kMostDevices = 64;
  const auto text = call.get<std::string>("devices");
  std::vector<int> devices;
  for (const std::string_view item : text ? list_items(*text) : std::vector<std::string_view>()) {
    int device = -1;
    const char* const end = item.data() + item.size();
    if (std::from_chars(item.data(), end, device).ptr != end || device < 0 ||
        devices.size() == kMostDevices) {
      throw InputError("--devices {}: give up to {} GPU numbers with commas between, such as 0,1",
                       *text, kMostDevices);
    }
    devices.push_back(device);
  }
  if (!devices.empty() && !backend_is_gpu()) {
    call.warn(fmt::format("--devices: this {} build has no GPUs, so each one named is the CPU",
                          backend()));
  }
  return devices;
}

parallel::DeviceSet open_devices(const parallel::Communicator& ranks, std::vector<int> wanted) {
  return {ranks, std::move(wanted), io::group_memory_limit()};
}

parallel::DeviceSet open_search_devices(const Invocation& call, std::vector<int> wanted) {
  const auto threads = count(call, "threads", parallel::kMostThreads);
  return {call.world,
          std::move(wanted),
          io::group_memory_limit(),
          {.threads = static_cast<int>(threads.value_or(0))}};
}

std::vector<std::string> launch_mistakes(const Invocation& call,
                                         const parallel::DeviceSet& devices) {
  std::vector<std::string> mistakes = devices.warnings();
  if (call.world.size() == 1 && parallel::launched_processes() > 1) {
    mistakes.push_back(
        fmt::format("the launcher started {} processes, but each runs alone; use the mpirun of {}, "
                    "or srun --mpi=pmix",
                    parallel::launched_processes(), parallel::mpi_library()));
  }
  return mistakes;
}

void announce_devices(const Invocation& call, const parallel::DeviceSet& devices) {
  // CPU ranks that are alike share a line, or a large job would print thousands.
  const std::vector<Placement>& all = devices.placements();
  for (auto first = all.begin(); first != all.end();) {
    const auto end = std::find_if(first + 1, all.end(), [&](const Placement& p) {
      return p.device >= 0 || p.host != first->host || p.threads != first->threads;
    });
    const int last_rank = (end - 1)->rank;
    const std::string ranks = last_rank == first->rank
                                  ? fmt::format("rank {}", last_rank)
                                  : fmt::format("ranks {}-{}", first->rank, last_rank);
    const std::string device =
        first->device >= 0
            ? fmt::format("GPU {}", first->device)
            : fmt::format("{} CPU thread{}{}", first->threads, first->threads == 1 ? "" : "s",
                          last_rank == first->rank ? "" : " each");
    call.note(fmt::format("{} on {}: {}, {}", ranks, first->host, device, first->name));
    first = end;
  }
  for (const std::string& warning : launch_mistakes(call, devices)) call.warn(warning);
}

Json to_json(const std::vector<Placement>& placements) {
  Json rows = Json::array();
  for (const Placement& p : placements) {
    rows.push_back({{"rank", p.rank},
                    {"host", p.host},
                    {"device", p.device},
                    {"name", p.name},
                    {"threads", p.threads},
                    {"cores", p.cores}});
  }
  return rows;
}

}  // namespace qapx::app
