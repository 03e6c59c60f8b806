#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "qapx/core/peers.hpp"
#include "qapx/core/traffic/simulation/detail/post.hpp"
#include "qapx/core/traffic/simulation/world.hpp"

namespace qapx::traffic {

/// Carries the steps' changes to the parts that share a link or an agent with this one.
class Border {
 public:
  Border(const Part& part, const Scenario& scenario, const std::vector<std::int32_t>& owners);

  /// Exchanges the changes since the last call. Collective among neighbours.
  void cross(World& world);

  /// Like `cross`, but the neighbours may go on reading this part's memory until `close`. With a
  /// `turn`, the launch that posts the letters first runs the second phase of that turn's step.
  void cross(World& world, std::optional<int> turn);

  /// The steps that all parts may take after the last `cross`, before they must cross again. It
  /// holds until the next planning. Collective.
  [[nodiscard]] Time lookahead() const;

  /// Takes note of a planning's routes, which `lookahead` needs.
  void note_routes(const World& world, std::uint32_t first_unfinished);

  /// Waits until the letters have been read. Collective among neighbours.
  void close();

 private:
  struct Survey;
  Border(const Part& part, const Scenario& scenario, const Survey& survey);

  [[nodiscard]] std::vector<qapx::detail::Parcel> post(const World& world, std::optional<int> turn);

  const Part& part_;
  int neighbours_;
  Time shortest_pause_;  ///< Of the agents who end a trip in this part and go on in another.
  qapx::detail::Mailbox mailbox_;
  Buffer<std::int32_t> places_;
  Buffer<Link> cut_;
  Buffer<std::uint32_t> departures_;
  Buffer<std::uint64_t> cursors_;
  Buffer<detail::Bundle> bundles_;
  std::shared_ptr<detail::Bundle> host_bundles_;
  std::shared_ptr<detail::Receipt> receipt_;
  /// They take turns: the neighbours may still be reading the other.
  std::array<Buffer<std::uint32_t>, 2> outboxes_;
};

}  // namespace qapx::traffic
