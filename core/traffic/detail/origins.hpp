// A static scenario's demand, by class and origin.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "qapx/core/traffic/equilibrium.hpp"

namespace qapx::traffic::detail {

/// One class's trips from one node, which one bush carries.
struct Origin {
  std::uint32_t user_class;
  Node node;
  std::span<const std::uint32_t> flows;  ///< Indices into the class's demand.
};

class Origins {
 public:
  /// With `all_zones`, a zone is an origin of each class even if no trip starts there.
  Origins(const StaticScenario& scenario, bool all_zones);
  Origins(const Origins&) = delete;
  Origins& operator=(const Origins&) = delete;

  /// The nodes at which flows start or end, in rising order.
  [[nodiscard]] const std::vector<Node>& zones() const { return zones_; }
  [[nodiscard]] std::size_t size() const { return all_.size(); }

  /// One part's origins, sorted by class. Origins are dealt out round-robin, so that each part has
  /// a fair sample of the traffic.
  [[nodiscard]] std::vector<Origin> share(int part, int parts) const;

 private:
  std::vector<Node> zones_;
  std::vector<std::vector<std::uint32_t>> flows_;  ///< Each class's flow indices, sorted by origin.
  std::vector<Origin> all_;
};

}  // namespace qapx::traffic::detail
