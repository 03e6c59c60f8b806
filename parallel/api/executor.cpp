#include "qapx/executor.hpp"

#include <ctime>

#include <fmt/chrono.h>

#include "qapx/core/version.hpp"

namespace qapx {

using parallel::Communicator;
using parallel::DeviceChoices;
using parallel::DeviceSet;

Executor::Executor(const Resources& resources) : Executor(MPI_COMM_NULL, resources) {}

Executor::Executor(MPI_Comm ranks, const Resources& resources)
    : ranks_(std::make_shared<Communicator>(ranks)),
      devices_(std::make_shared<DeviceSet>(
          *ranks_, resources.devices, resources.memory,
          DeviceChoices{.threads = resources.threads, .lasting = true})) {}

Executor::Executor(const Device& device)
    : ranks_(std::make_shared<Communicator>(MPI_COMM_NULL)),
      devices_(std::make_shared<DeviceSet>(*ranks_, std::vector<int>(), SIZE_MAX,
                                           DeviceChoices{.own = &device})) {}

Executor::Executor(const Communicator& ranks, const DeviceSet& devices)
    : ranks_(std::shared_ptr<void>(), &ranks), devices_(std::shared_ptr<void>(), &devices) {}

JobRecord Executor::start_job() const {
  JobRecord job;
  job.version = version();
  job.backend = backend();
  job.started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  job.ranks = ranks_->size();
  job.hardware = devices_->placements();
  return job;
}

}  // namespace qapx
