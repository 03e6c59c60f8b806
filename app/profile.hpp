// Where the profile is, and how a command takes its tuned values from it.
#pragma once

#include <span>

#include "qapx/app/command.hpp"
#include "qapx/io/tune/profile.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::app {

void add_profile_options(po::options_description& options);

/// By --profile or the environment; nothing if there is no home folder.
std::optional<std::filesystem::path> profile_path(const Invocation& call);

/// On rank 0.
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
  /// A fault is an InputError if --profile names the file, and else a warning.
  explicit ProfileFile(const Invocation& call);

  [[nodiscard]] bool empty() const { return profile_.empty(); }

  /// The key's values for these knobs. It tells the user of them, and warns of any beyond its most.
  [[nodiscard]] io::TunedValues use(const io::ProfileKey& key, std::span<const Knob> knobs) const;

 private:
  const Invocation& call_;
  std::string name_;
  io::Profile profile_;
};

}  // namespace qapx::app
