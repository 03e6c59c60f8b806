#include "qapx/parallel/device_set.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <thread>

#include <unistd.h>

#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/core/portable/detail/lasting.hpp"
#include "qapx/parallel/environment.hpp"

namespace qapx::parallel {
namespace {

/// A Placement that can be sent as bytes, with what the warnings need.
struct Row {
  int rank;
  int device;
  int threads;
  int cores;
  int rival_threads;  ///< Of all ranks that may run on these cores, this one included.
  int rival_ranks;    ///< Other ranks on this GPU.
  std::array<char, MPI_MAX_PROCESSOR_NAME> host;
  std::array<char, 96> name;
};

/// The sum of `weight` over the node's ranks whose cores overlap this rank's.
int sum_over_rivals(const Communicator& node, const cpu_set_t& cores, int weight) {
  const std::vector<cpu_set_t> all_cores = node.all_gather(cores);
  const std::vector<int> weights = node.all_gather(weight);
  int sum = 0;
  for (int rank = 0; rank < node.size(); ++rank) {
    cpu_set_t common;
    CPU_AND(&common, &cores, &all_cores[rank]);
    if (CPU_COUNT(&common) > 0) sum += weights[rank];
  }
  return sum;
}

/// This rank's share of its cores. The launcher may have started processes beyond `node`, such as
/// those of other communicators, which are taken to share the host evenly.
int fair_threads(const Communicator& node, const cpu_set_t& cores) {
  int threads = CPU_COUNT(&cores) / sum_over_rivals(node, cores, 1);
  if (launched_here() > node.size()) {
    threads =
        std::min(threads, static_cast<int>(std::thread::hardware_concurrency()) / launched_here());
  }
  return std::max(1, threads);
}

void choose_gpus(std::vector<int>& wanted, int local_rank) {
  const int count = visible_gpus();
  if (count == 0) {
    throw std::runtime_error(fmt::format("this is a {} build, and no GPU is visible", backend()));
  }
  if (wanted.empty()) wanted.push_back(local_rank % count);
  for (const int gpu : wanted) {
    if (gpu < 0 || gpu >= count) {
      throw InputError("{}: there is no GPU {}; those visible are 0 to {}", option_name("devices"),
                       gpu, count - 1);
    }
  }
}

std::vector<std::string> find_mistakes(const std::vector<Row>& rows) {
  std::vector<std::string> warnings;
  const auto shared = std::ranges::find_if(rows, [](const Row& r) { return r.rival_ranks > 0; });
  if (shared != rows.end()) {
    warnings.push_back(fmt::format(
        "{} ranks share GPU {} of {}, which is no faster than one; start one rank for each GPU",
        shared->rival_ranks + 1, shared->device, shared->host.data()));
  }
  const auto crowded =
      std::ranges::find_if(rows, [](const Row& r) { return r.rival_threads > r.cores; });
  if (crowded != rows.end()) {
    warnings.push_back(fmt::format(
        "{} threads compete for the {} core{} of rank {} on {}; use fewer ranks or threads, or "
        "bind each rank to more cores (mpirun --map-by slot:PE=N, srun -c N)",
        crowded->rival_threads, crowded->cores, crowded->cores == 1 ? "" : "s", crowded->rank,
        crowded->host.data()));
  }
  return warnings;
}

}  // namespace

int io_threads(const Communicator& ranks) {
  const int fair = fair_threads(ranks.node(), own_cores());
  if (process_memory_limit() != SIZE_MAX) return 1;
  return named_threads() > 0 ? std::min(named_threads(), fair) : fair;
}

DeviceSet::DeviceSet(const Communicator& ranks, std::vector<int> wanted, std::size_t host_memory,
                     const DeviceChoices& choices) {
  const Communicator node = ranks.node();
  const cpu_set_t cores = own_cores();
  const int fair = fair_threads(node, cores);
  int host_threads = choices.threads.value_or(0);
  ranks.agree([&] {
    if (host_threads < 0 || host_threads > kMostThreads) {
      throw InputError("{} {}: give at most {}, or 0 for all cores", option_name("threads"),
                       host_threads, kMostThreads);
    }
    if (host_threads == 0)
      host_threads = named_threads() > 0 ? std::min(named_threads(), kMostThreads) : fair;
    if (choices.own != nullptr) return slots_.push_back({*choices.own, 0});
    if (backend_is_gpu()) choose_gpus(wanted, node.rank());
    if (wanted.empty()) wanted.push_back(0);
    if (!choices.lasting) runtime_.emplace(wanted.front(), host_threads);
    for (auto gpu = wanted.begin(); gpu != wanted.end(); ++gpu) {
      const auto copy = static_cast<int>(std::count(wanted.begin(), gpu, *gpu));
      slots_.push_back(
          {choices.lasting ? qapx::detail::lasting_device(*gpu, copy, host_threads) : Device(*gpu),
           0});
      if (choices.threads && backend() == "Serial")
        slots_.back().threads = std::max(1, host_threads / static_cast<int>(wanted.size()));
    }
  });

  struct User {
    int rank;
    std::uint64_t device;
  };
  std::vector<User> users;
  users.reserve(slots_.size());
  for (const DeviceSlot& slot : slots_)
    users.push_back({node.rank(), slot.device.traits().identity});
  users = node.gather(users);
  node.broadcast_resized(users);

  const DeviceSlot& first = slots_.front();
  const int threads = backend_is_gpu() ? 1 : first.device.traits().units * first.threads;
  const int rival_threads = sum_over_rivals(node, cores, threads);
  std::vector<Row> rows;
  for (DeviceSlot& slot : slots_) {
    const DeviceTraits& traits = slot.device.traits();
    std::set<int> sharing_ranks;
    std::size_t sharing_slots = 0;
    for (const User& user : users) {
      if (user.device != traits.identity) continue;
      ++sharing_slots;
      if (traits.is_gpu() && user.rank != node.rank()) sharing_ranks.insert(user.rank);
    }
    slot.memory = traits.memory / sharing_slots;
    slot.sharing_ranks = 1 + static_cast<int>(sharing_ranks.size());
    slot.first_rank = sharing_ranks.empty() || node.rank() < *sharing_ranks.begin();
    if (!traits.is_gpu()) {
      slot.memory = std::min(
          {slot.memory, host_memory / sharing_slots, process_memory_limit() / slots_.size()});
    }
    Row row{ranks.rank(),
            traits.index,
            threads,
            CPU_COUNT(&cores),
            rival_threads,
            static_cast<int>(sharing_ranks.size()),
            {},
            {}};
    int length = 0;
    if (ranks.uses_mpi()) {
      MPI_Get_processor_name(row.host.data(), &length);
    } else {
      ::gethostname(row.host.data(), row.host.size() - 1);
    }
    traits.name.copy(row.name.data(), row.name.size() - 1);
    rows.push_back(row);
  }

  rows = ranks.gather(rows);
  warnings_ = find_mistakes(rows);
  for (const Row& row : rows) {
    placements_.push_back(
        {row.rank, row.host.data(), row.device, row.name.data(), row.threads, row.cores});
  }
}

}  // namespace qapx::parallel
