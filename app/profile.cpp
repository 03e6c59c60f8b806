#include "qapx/app/profile.hpp"

#include <algorithm>
#include <cstdlib>

#include <boost/program_options/value_semantic.hpp>
#include <fmt/format.h>

#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/version.hpp"
#include "qapx/io/report/markup.hpp"
#include "qapx/io/tune/detail/profile_key.hpp"

namespace qapx::app {

namespace fs = std::filesystem;

void add_profile_options(po::options_description& options) {
  auto add = options.add_options();
  add("profile", po::value<std::string>()->value_name("FILE"),
      "values from qapx tune (~/.cache/qapx/profile.csv)");
  add("no-profile", po::bool_switch(), "ignore the tuned values");
}

std::optional<fs::path> profile_path(const Invocation& call) {
  if (const auto named = call.get<std::string>("profile")) return *named;
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (!variable("QAPX_PROFILE").empty()) return variable("QAPX_PROFILE");
  if (!variable("XDG_CACHE_HOME").empty()) return variable("XDG_CACHE_HOME") / "qapx/profile.csv";
  if (!variable("HOME").empty()) return variable("HOME") / ".cache/qapx/profile.csv";
  return std::nullopt;
}

io::ProfileKey profile_key(std::string workload, const parallel::DeviceSet& devices,
                           std::string features) {
  // Each thread of a Serial build works as a lone core does, so the same values suit any number.
  const bool threads_matter = backend() != "Serial";
  std::map<std::string, int> counts;
  for (const Placement& place : devices.placements()) {
    ++counts[threads_matter && place.threads > 1 && place.device < 0
                 ? fmt::format("{} ({} threads)", place.name, place.threads)
                 : place.name];
  }
  std::vector<std::string> kinds;
  kinds.reserve(counts.size());
  for (const auto& [name, count] : counts) kinds.push_back(fmt::format("{} x {}", count, name));
  return {std::move(workload), io::printable(fmt::format("{}", fmt::join(kinds, " + "))),
          fmt::format("qapx {} {}", version(), backend()), std::move(features)};
}

ProfileFile::ProfileFile(const Invocation& call) : call_(call) {
  refuse_together(call, "profile", "no-profile");
  const std::optional<fs::path> path = profile_path(call);
  if (!path || call.flag("no-profile")) return;
  name_ = path->string();
  std::error_code unknown;
  if (given(call, "profile") && !fs::exists(*path, unknown)) {
    throw InputError("--profile {}: there is no such file", name_);
  }
  try {
    profile_ = io::read_profile(*path);
  } catch (const InputError& error) {
    if (given(call, "profile")) throw;
    call.warn(fmt::format("{}; carrying on without a profile", error.what()));
  }
}

io::TunedValues ProfileFile::use(const io::ProfileKey& key, std::span<const Knob> knobs) const {
  auto entry = profile_.find(key);
  if (entry == profile_.end()) {
    entry = std::ranges::find_if(profile_, [&](const auto& other) {
      return io::detail::match_but_for_release(other.first, key);
    });
  }
  if (entry == profile_.end()) return {};
  io::TunedValues values;
  std::string used;
  for (const auto& [name, most] : knobs) {
    const auto value = entry->second.find(name);
    if (value == entry->second.end()) continue;
    if (value->second > most) {
      call_.warn(
          fmt::format("{}: {} is above {}; carrying on without a profile", name_, name, most));
      return {};
    }
    values.insert(*value);
    used += fmt::format(" {}={}", name, value->second);
  }
  if (used.empty()) return values;
  if (entry->first.build != key.build) used += ", for " + io::printable(entry->first.build);
  call_.note(fmt::format("tuned by {}:{} (--no-profile ignores it)", name_, used));
  return values;
}

}  // namespace qapx::app
