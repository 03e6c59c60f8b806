// The profile: tuned values of qapx's own kernels. docs/tuning.md gives its format.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <tuple>

namespace qapx::io {

/// What must be the same for tuned values to hold.
struct ProfileKey {
  std::string workload;
  std::string devices;
  std::string build;
  std::string features;

  bool operator<(const ProfileKey& other) const {
    return std::tie(workload, devices, build, features) <
           std::tie(other.workload, other.devices, other.build, other.features);
  }
};

/// Positive numbers, by name.
using TunedValues = std::map<std::string, double>;
using Profile = std::map<ProfileKey, TunedValues>;

/// Empty if the file is missing. Throws InputError if it is damaged, foreign or newer.
Profile read_profile(const std::filesystem::path& path);

/// Replaces one key's values, or removes the key if there are none, and keeps all others.
/// What another release found for the same key is replaced too.
void update_profile(const std::filesystem::path& path, const ProfileKey& key,
                    const TunedValues& values);

}  // namespace qapx::io
