// The shapes of the tabu search's kernel, and which suits a problem and a device.
#pragma once

#include <algorithm>
#include <vector>

#include "qapx/core/qap/kernels/tabu_search.hpp"
#include "qapx/core/qap/search/layout.hpp"
#include "qapx/core/qap/search/tiles.hpp"
#include "qapx/core/qap/simd/lanes.hpp"

namespace qapx::qap::detail {

inline int tile_count(int n, int side) { return divide_up(n, side) * (divide_up(n, side) + 1) / 2; }

/// A GPU team of at most `Threads`, of which a multiprocessor's registers hold `Teams`.
template <class Value, int Side, bool Resident, int Threads, int Teams>
struct TileShape {
  using Deltas = Tiles<Value, Side, Resident>;
  static constexpr bool kAlwaysScratch = Resident;
  static constexpr int kThreads = Threads;
  static constexpr int kTeams = Teams;

  static int threads(int n) { return qapx::detail::whole_warps(tile_count(n, Side)); }

  /// A rough count of a thread's instructions for one iteration, divided by the number of teams
  /// that share a multiprocessor. A team of fewer than n threads takes each row in several passes.
  static double effort(int n) {
    const int teams = std::max(1, Threads * Teams / threads(n));
    return (5.0 * Side * Side + 270 + 30 * divide_up(n, threads(n))) / teams;
  }

  static std::vector<Pair> tiles(int n) { return list_tiles(n, Side); }
  static bool small(const Model& model) { return packs_into<std::uint8_t>(model); }

  static std::vector<std::byte> pack(const Model& model) {
    return small(model) ? pack_flows<std::uint8_t>(model, 16)
                        : pack_flows<Value>(model, 16 / sizeof(Value));
  }

  static TileSetup<Value> setup(const Tables<Value>& tables, PackedFlows packed, const Pair* list) {
    return {tables, packed, list, tile_count(tables.n, Side)};
  }
};

/// The teams of a Cluster.
struct ClusterShape
    : TileShape<std::int32_t, ClusterPlan::kSide, true, ClusterPlan::kUnitThreads, 1> {
  /// A team's rows fit its multiprocessor's cache only if the flows are stored as bytes.
  static bool small(const Model& model) { return model.flow_span.width() <= UINT8_MAX; }

  static std::vector<std::byte> pack(const Model& model) {
    return small(model) ? pack_flows<std::uint8_t>(model, 16) : TileShape::pack(model);
  }
};

inline ClusterPlan plan_clusters(const MethodRequest& request) {
  return {request.model.size(), request.device.units, kDeviceWarpSize};
}

template <class Shape>
int parts_of(const MethodRequest& request) {
  return std::is_same_v<Shape, ClusterShape> ? plan_clusters(request).parts : 1;
}

template <class Value>
struct LaneShape {
  using Deltas = Lanes<Value>;
  [[maybe_unused]] static constexpr bool kAlwaysScratch = false;  // Unused in a GPU build.
  [[maybe_unused]] static constexpr int kThreads = 1;
  [[maybe_unused]] static constexpr int kTeams = 1;

  static int threads(int) { return 1; }
  static std::vector<Pair> tiles(int) { return {}; }
  static bool small(const Model& model) { return packs_into<std::int16_t>(model); }

  static std::vector<std::byte> pack(const Model& model) {
    return small(model) ? pack_flows<std::int16_t>(model, 2) : pack_flows<Value>(model, 1);
  }

  static typename Deltas::Setup setup(const Tables<Value>& tables, PackedFlows packed,
                                      const Pair*) {
    return {tables, packed, chosen_instruction_set().loops<Value>()};
  }
};

/// Calls `use` with the shape that suits the request. A team that keeps its tiles in registers has
/// a thread for each, so there smaller tiles make a larger team.
template <bool OnGpu = kWideTeams, class Use>
auto with_shape(const MethodRequest& request, Use&& use) {
  const Model& model = request.model;
  if constexpr (OnGpu) {
    using Six = TileShape<std::int32_t, 6, true, 320, 2>;
    using Eight = TileShape<std::int32_t, 8, true, 512, 1>;
    const int n = model.size();
    if (!model.narrow) return use(TileShape<std::int64_t, 4, false, 512, 1>{});
    if (!request.teams.on_chip || Eight::threads(n) > Eight::kThreads)
      return use(TileShape<std::int32_t, 4, false, 1024, 1>{});
    const double size = request.teams.size;
    const bool larger = size == 1 ? Six::effort(n) < Eight::effort(n) : size > 1;
    if (larger && Six::threads(n) <= Six::kThreads) return use(Six{});
    return use(Eight{});
  } else {
    return model.narrow ? use(LaneShape<std::int32_t>{}) : use(LaneShape<std::int64_t>{});
  }
}

/// Limits the tenure, so that the ring holds it and some swap is always allowed.
inline Params fitted(Params params, const Model& model) {
  const auto most = static_cast<int>(std::min<std::int64_t>(model.size(), model.useful_swaps - 1));
  params.tenure_min = std::clamp(params.tenure_min, 1, std::max(1, most));
  params.tenure_max = std::clamp(params.tenure_max, 1, std::max(1, most));
  return params;
}

/// A setup with sizes and no memory.
template <class Shape>
typename Shape::Deltas::Setup blank_setup(const Model& model) {
  return Shape::setup(blank_tables<typename Shape::Deltas::Value>(model), {}, nullptr);
}

template <class Shape>
TeamPlan plan_teams(const MethodRequest& request) {
  using Kernel = TabuSearchKernel<typename Shape::Deltas, Shape::kAlwaysScratch>;
  const auto setup = blank_setup<Shape>(request.model);
  Arena arena;
  const typename Kernel::Parts parts(setup, nullptr, arena);
  int usual = std::min(Shape::threads(request.model.size()), Shape::kThreads);
  if constexpr (std::is_same_v<Shape, ClusterShape>) {
    usual = plan_clusters(request).threads;
    arena.take<std::uint32_t>(usual);
  }
  // TeamChoice::on_chip governs only the tiles. The workspace is small, and always asks for
  // scratch.
  return {request.device,
          Shape::kAlwaysScratch ? usual : team_threads(request.teams, usual, Shape::kThreads),
          Shape::kThreads * Shape::kTeams, arena.used(), true};
}

/// `with_shape`, but with clusters for a problem whose deltas fit the registers of several teams.
template <bool OnGpu = kOnGpu, class Use>
auto with_shape_or_cluster(const MethodRequest& request, Use&& use) {
  if constexpr (OnGpu) {
    const bool suits = request.model.narrow && request.teams.on_chip &&
                       request.model.size() > ClusterPlan::kLargestAlone;
    if (const int parts = suits ? plan_clusters(request).parts : 0; parts > 0) {
      const TeamPlan teams = plan_teams<ClusterShape>(request);
      if (!teams.spills && teams.resident >= parts) return use(ClusterShape{});
    }
  }
  return with_shape(request, use);
}

}  // namespace qapx::qap::detail
