// Where the profile is, and how a command takes its tuned values from it.
#pragma once

#include <span>

#include "qapx/app/command.hpp"
#include "qapx/io/tune/profile.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::app {

void add_profile_options(po::options_description& options);

/// The profile's path, from --profile or the environment. There is none without a home folder.
std::optional<std::filesystem::path> profile_path(const Invocation& call);

/// The key under which a profile holds the values for this job. Call it on rank 0.
io::ProfileKey profile_key(std::string workload, const parallel::DeviceSet& devices,
                           std::string features);

/// A tuned value's name, and the most that a profile may give it.
struct Knob {
  const char* name;
  double most;
};

/// The profile that a command's options name, on rank 0.
class ProfileFile {
 public:
  /// A faulty file is an InputError if --profile names it, and only a warning otherwise.
  explicit ProfileFile(const Invocation& call);

  [[nodiscard]] bool empty() const { return profile_.empty(); }

  /// The values that the profile holds for these knobs under `key`. It tells the user of them, and
  /// warns of any that exceeds its knob's `most`.
  [[nodiscard]] io::TunedValues use(const io::ProfileKey& key, std::span<const Knob> knobs) const;

 private:
  const Invocation& call_;
  std::string name_;
  io::Profile profile_;
};

}  // namespace qapx::app
