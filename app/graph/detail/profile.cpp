#include "qapx/app/graph/detail/profile.hpp"

#include <bit>
#include <cmath>

namespace qapx::app {

graph::Bins detail::bins_of(const io::TunedValues& values) {
  graph::Bins bins;
  for (std::size_t k = 0; k < kBinKnobs.size(); ++k) {
    const auto value = values.find(kBinKnobs[k].name);
    if (value != values.end())
      bins.*kBinMembers[k] = static_cast<graph::Offset>(std::ceil(value->second));
  }
  return bins;
}

io::ProfileKey detail::graph_key(const parallel::DeviceSet& devices, const parallel::GraphJob& job,
                                 const parallel::BuiltGraph& built) {
  const auto above = [](double count) { return std::bit_ceil(static_cast<std::uint64_t>(count)); };
  return profile_key("graph", devices,
                     fmt::format("{} {}{} arcs<={} met-degree<={}", job.algorithm->name,
                                 job.settings.single_precision ? "single" : "double",
                                 built.weighted ? " weighted" : "", above(1.0 * built.counts.arcs),
                                 above(built.met_degree)));
}

std::optional<graph::Bins> profiled_bins(const Invocation& call, const ProfileFile& profile,
                                         const parallel::DeviceSet& devices,
                                         const GraphOptions& options,
                                         const parallel::BuiltGraph& built) {
  if (options.fixed_length() || options.updates || options.job.checkpoint_interval) {
    call.warn_if_given("runs with --iterations, --updates or a checkpoint", {"profile"});
    return std::nullopt;
  }
  const io::TunedValues values =
      profile.use(detail::graph_key(devices, options.job, built), detail::kBinKnobs);
  return values.empty() ? std::nullopt : std::optional(detail::bins_of(values));
}

}  // namespace qapx::app
