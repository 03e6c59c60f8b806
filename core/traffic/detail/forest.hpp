// The bushes of one part, and the volumes that they share with the other parts.
//
// Parts shift flow at the same time, and add their changes up after each pass. So that they do not
// all make the same correction, each counts its own changes as many times as there are parts. By
// convexity their sum then lowers the objective, as in CoCoA+ (Ma and others, 2015).
#pragma once

#include <functional>
#include <vector>

#include "qapx/core/traffic/detail/bush_kernels.hpp"
#include "qapx/core/traffic/detail/origins.hpp"
#include "qapx/core/traffic/road_map.hpp"

namespace qapx::traffic::detail {

/// The open links, in the order of their heads.
struct Arcs {
  explicit Arcs(const Network& network);

  std::vector<Link> links;
  Network reversed;  ///< Its links are the arcs.
};

/// All members but the accessors are collective.
class Forest {
 public:
  /// The arguments must outlive it. Throws InputError if the bushes do not fit the device.
  Forest(const Part& part, const StaticScenario& scenario, const Origins& origins,
         std::function<bool()> stop);

  // These two return false if `stop` has cut them short.
  bool plant(const Bushes& start);
  bool visit(Visit visit, double negligible);

  /// The costs of all parts' trips, with flows counted in passenger car equivalents.
  [[nodiscard]] BushCosts measure();

  /// Each class's passenger car equivalents on each link.
  [[nodiscard]] std::vector<std::vector<double>> class_volumes() const;

  /// From now on a link's price is its time, even under the system optimum.
  void price_by_time();

  /// The skims from each of this part's origins in turn to its `destinations`. Not collective.
  [[nodiscard]] std::vector<Skim> skims(
      const std::function<std::vector<Node>(const Origin&)>& destinations) const;

  /// The bushes of all parts, on part 0.
  [[nodiscard]] Bushes bushes() const;

  /// The number of parts that have bushes.
  [[nodiscard]] int weight() const { return weight_; }

 private:
  [[nodiscard]] BushRange class_range(std::uint32_t user_class) const;
  [[nodiscard]] std::vector<Bpr> laws(bool marginal) const;
  void aim_search(std::uint32_t user_class);
  void plant_range(BushRange range, const std::vector<std::span<const LinkShare>>& start);
  [[nodiscard]] std::vector<Quanta> read_volumes() const;
  bool agree_on_volumes();

  const Part& part_;
  const StaticScenario& scenario_;
  std::function<bool()> stop_;
  std::vector<Origin> origins_;
  Arcs arcs_;
  int weight_;
  double quantum_;
  std::vector<double> host_fixed_costs_;
  RoadMap map_;
  ForestView view_{};
  std::uint32_t slices_ = 1;    ///< The slices into which a pass over the bushes is cut.
  std::vector<Quanta> agreed_;  ///< The volumes, if there are several parts.
  std::vector<std::shared_ptr<void>> memory_;
  Buffer<Bpr> laws_;
  Buffer<ClaimedVolume> volumes_;
  Buffer<Price> prices_;
  Buffer<BushOutline> outlines_;
  Buffer<Quanta> flows_;
  Buffer<BushCosts> costs_;
};

}  // namespace qapx::traffic::detail
