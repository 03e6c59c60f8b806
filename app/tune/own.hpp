// Tunes qapx's own kernels: all ranks make each trial together, and a winner goes to the profile.
#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>

#include "qapx/app/outputs.hpp"
#include "qapx/app/tune/options.hpp"
#include "qapx/core/tune/search.hpp"
#include "qapx/io/tune/profile.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::app {

/// Checks all outputs against the inputs in `files` before the work starts, on rank 0.
std::filesystem::path writable_profile(const Invocation& call, const TuneOptions& options,
                                       FileRoles files);

struct OwnTrial {
  io::TunedValues values;
  bool usual;    ///< Whether they are the defaults.
  double limit;  ///< The cost at which it may be aborted.
  std::uint64_t key;
};

struct OwnKernels {
  std::string source;
  std::string identity;  ///< Identifies the input by its content.
  io::ProfileKey key;    ///< This and `profile` are set on rank 0 only.
  std::filesystem::path profile;
  /// Collective, and it may throw only what all ranks throw. Rank 0's cost, in seconds, counts.
  std::function<tune::Measurement(const OwnTrial&)> measure;
  tune::Task task{};

  void add_knob(const char* name, const std::vector<double>& values, double by_default);
};

/// Collective.
Exit tune_own_kernels(const Invocation& call, const TuneOptions& options,
                      const parallel::DeviceSet& devices, const OwnKernels& kernels);

}  // namespace qapx::app
