// How many searches a job runs, and on which devices.
#pragma once

#include <cstdint>
#include <vector>

#include "qapx/core/qap/search/pool.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::parallel {

struct SearchShare {
  std::int64_t first = 0;
  int count = 0;
};

struct Division {
  std::int64_t searches = 0;       ///< Over the whole job.
  std::vector<SearchShare> local;  ///< One for each of this rank's devices.
  std::size_t bytes_per_search = 0;
  std::int64_t idle_devices = 0;
};

/// The slot's threads that its searches use. Each has tables of its own, and all of those may take
/// a quarter of the memory.
int usable_threads(const DeviceSlot& slot, const qap::Model& model);

/// Splits `searches` in proportion to how many each device runs at once. If `searches` is 0, every
/// device gets as many as it runs at once, or as many as its memory holds. Of the ranks that share
/// a GPU, only the lowest gets any. Throws InputError, before anything is allocated, if they do not
/// fit. Collective.
Division divide_searches(const Communicator& ranks, const DeviceSet& devices,
                         const qap::Model& model, const qap::Params& params, std::int64_t searches,
                         qap::TeamChoice teams = {});

}  // namespace qapx::parallel
