// What the profile holds for PageRank, and how `graph` uses it.
#pragma once

#include <array>

#include "qapx/app/graph/options.hpp"
#include "qapx/app/profile.hpp"

namespace qapx::app {

/// The profile's bins for this job. It returns none if the job must repeat bit for bit, as bins
/// change the order of additions.
std::optional<graph::Bins> profiled_bins(const Invocation& call, const ProfileFile& profile,
                                         const parallel::DeviceSet& devices,
                                         const GraphOptions& options,
                                         const parallel::BuiltGraph& built);

namespace detail {

inline constexpr std::array<Knob, 3> kBinKnobs{
    {{"lane_arcs", 1e6}, {"most_lane_arcs", 1e6}, {"task_arcs", 1e9}}};
inline constexpr std::array kBinMembers{&graph::Bins::lane_arcs, &graph::Bins::most_lane_arcs,
                                        &graph::Bins::task_arcs};

graph::Bins bins_of(const io::TunedValues& values);

io::ProfileKey graph_key(const parallel::DeviceSet& devices, const parallel::GraphJob& job,
                         const parallel::BuiltGraph& built);

}  // namespace detail
}  // namespace qapx::app
