// The --devices option and the rank-to-device map, for every command that computes.
#pragma once

#include <string>
#include <vector>

#include "qapx/app/command.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::app {

/// The GPUs that --devices names; empty if it is not given.
std::vector<int> wanted_devices(const Invocation& call);

/// Opens the devices, within the memory limit of the job's control group. Collective.
parallel::DeviceSet open_devices(const parallel::Communicator& ranks, std::vector<int> wanted);

/// The same for QAP searches, which also use the threads that --threads allows.
parallel::DeviceSet open_search_devices(const Invocation& call, std::vector<int> wanted);

/// Likely mistakes in how the job was started, on rank 0.
std::vector<std::string> launch_mistakes(const Invocation& call,
                                         const parallel::DeviceSet& devices);

/// Prints the rank-to-device map, and warns of likely mistakes in it.
void announce_devices(const Invocation& call, const parallel::DeviceSet& devices);

Json to_json(const std::vector<Placement>& placements);

}  // namespace qapx::app
