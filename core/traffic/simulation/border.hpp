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

  /// Like `cross`, but the neighbours may go on reading this part's memory until `close`. If `turn`
  /// is given, the kernel that packs the messages first runs the second phase of that turn's step.
  void cross(World& world, std::optional<int> turn);

  /// The steps that all parts may take after the last `cross`, before they must cross again. It
  /// holds until the next planning. Collective.
  [[nodiscard]] Time lookahead() const;

  /// Counts the departures that a planning has routed onto each link, which `lookahead` needs.
  void note_routes(const World& world, std::uint32_t first_unfinished);

  /// Waits until the neighbours have read this part's messages. Collective among neighbours.
  void close();

 private:
  struct Survey;
  Border(const Part& part, const Scenario& scenario, const Survey& survey);

  [[nodiscard]] std::vector<qapx::detail::Parcel> post(const World& world, std::optional<int> turn);

  const Part& part_;
  int neighbours_;
  /// The shortest pause of an agent who ends a trip in this part and goes on in another.
  Time shortest_pause_;
  qapx::detail::Mailbox mailbox_;
  Buffer<std::int32_t> places_;
  Buffer<Link> cut_;
  Buffer<std::uint32_t> departures_;
  Buffer<std::uint64_t> cursors_;
  Buffer<detail::Bundle> bundles_;
  std::shared_ptr<detail::Bundle> host_bundles_;
  std::shared_ptr<detail::Receipt> receipt_;
  /// They are used alternately, as the neighbours may still be reading the last one.
  std::array<Buffer<std::uint32_t>, 2> outboxes_;
};

}  // namespace qapx::traffic
