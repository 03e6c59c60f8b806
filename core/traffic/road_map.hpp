#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "qapx/core/portable/device.hpp"
#include "qapx/core/traffic/roads.hpp"

namespace qapx::traffic {

/// Owns what `Roads` points to. The network must outlive it.
class RoadMap {
 public:
  /// Live times are capped at `longest_seconds`, or at the slowest link's time if that is longer.
  /// Without `bounds`, Roads::bound must not be called. If `stop` returns true, no more landmarks
  /// are placed.
  RoadMap(const Device& device, const Network& network, double longest_seconds, bool bounds,
          const std::function<bool()>& stop = {});

  /// The approximate device memory that it takes, with one worker's workspace.
  static double bytes_for(const Network& network) {
    return 120.0 * network.nodes + 60.0 * static_cast<double>(network.links.size());
  }

  /// The most that a link can cost. It stands for the longest time.
  static Cost dearest(const Network& network) {
    return std::min<Cost>(kClosed - 1, kFar / (network.nodes + 1));
  }

  [[nodiscard]] const Roads& roads() const { return roads_; }

  /// The links in the order of Roads::approaches.
  [[nodiscard]] const Incidence& in() const { return in_; }

  /// Replaces the live times. None counts as less than at free flow, and infinity closes a link.
  void set_seconds(std::span<const double> seconds);

 private:
  [[nodiscard]] std::uint32_t cost_of(double seconds) const;
  void upload(const std::vector<std::uint32_t>& costs) const;
  void place_landmarks(const Device& device, const std::function<bool()>& stop);

  const Network& network_;
  Incidence in_;
  double dearest_;
  Roads roads_{};
  std::vector<std::uint32_t> free_costs_;
  Buffer<Node> tails_;
  Buffer<Node> heads_;
  Buffer<std::uint32_t> costs_;
  Buffer<std::uint32_t> first_out_;
  Buffer<Link> out_;
  Buffer<std::uint32_t> first_in_;
  Buffer<Approach> approaches_;
  Buffer<Marks> marks_;
};

/// One member of each of the network's links.
template <class T>
std::vector<T> column_of(const Network& network, T Road::*member) {
  std::vector<T> values;
  values.reserve(network.links.size());
  for (const Road& road : network.links) values.push_back(road.*member);
  return values;
}

}  // namespace qapx::traffic
