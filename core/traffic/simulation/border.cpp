#include "qapx/core/traffic/simulation/border.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "qapx/core/error.hpp"

namespace qapx::traffic {
namespace {

template <class T>
std::shared_ptr<T> pinned(const Device& device, std::size_t count) {
  return std::static_pointer_cast<T>(
      device.allocate("qapx::traffic::receipt", count * sizeof(T), true));
}

}  // namespace

/// What a part shares with others.
struct Border::Survey {
  Survey(const Peers& peers, const Scenario& scenario, const std::vector<std::int32_t>& owners)
      : places(peers.count(), -1) {
    const int self = peers.self();
    std::set<int> others;
    const auto leaves = [&](Node from, Node to) {
      if ((owners[from] == self) == (owners[to] == self)) return false;
      others.insert(owners[from] + owners[to] - self);
      return owners[from] == self;
    };
    const std::vector<Road>& links = scenario.network.links;
    for (Link link = 0; link < links.size(); ++link) {
      if (leaves(links[link].tail, links[link].head)) cut.push_back(link);
    }
    const std::vector<Flow>& flows = scenario.demand.flows;
    for (std::size_t i = 1; i < flows.size(); ++i) {
      const Flow& before = flows[i - 1];
      const Node end = end_of(scenario.network, before);
      if (flows[i].pause >= 0 && leaves(end, flows[i].from)) {
        shortest_pause = std::min(shortest_pause, std::max(flows[i].pause, 1));
      }
    }
    neighbours.assign(others.begin(), others.end());
    for (int k = 0; k < std::ssize(neighbours); ++k) places[neighbours[k]] = k;
  }

  std::vector<int> neighbours;
  std::vector<std::int32_t> places;
  std::vector<Link> cut;
  Time shortest_pause = kNever;
};

Border::Border(const Part& part, const Scenario& scenario, const std::vector<std::int32_t>& owners)
    : Border(part, scenario, Survey(part.peers, scenario, owners)) {}

Border::Border(const Part& part, const Scenario& scenario, const Survey& survey)
    : part_(part),
      neighbours_(static_cast<int>(survey.neighbours.size())),
      shortest_pause_(survey.shortest_pause),
      mailbox_(part, survey.neighbours),
      places_(part.device, "qapx::traffic::neighbours", survey.places),
      cut_(part.device, "qapx::traffic::cut", survey.cut),
      departures_(part.device, "qapx::traffic::departures", scenario.network.links.size()),
      cursors_(part.device, "qapx::traffic::cursors", neighbours_),
      bundles_(part.device, "qapx::traffic::bundles", neighbours_),
      host_bundles_(pinned<detail::Bundle>(part.device, neighbours_)),
      receipt_(pinned<detail::Receipt>(part.device, 1)),
      outboxes_{Buffer<std::uint32_t>(part.device), Buffer<std::uint32_t>(part.device)} {
  departures_.zero();
  cursors_.zero();
}

void Border::cross(World& world) {
  cross(world, std::nullopt);
  close();
}

void Border::cross(World& world, std::optional<int> turn) {
  const std::vector<qapx::detail::Parcel> parcels = mailbox_.exchange(post(world, turn));
  std::swap(outboxes_[0], outboxes_[1]);
  std::size_t words = 0;
  for (const qapx::detail::Parcel& parcel : parcels) words += parcel.bytes / sizeof(Link);
  try {
    world.pool.reserve(words);
  } catch (const InputError& error) {
    // Only this part throws, whereas an InputError promises that all parts do.
    throw std::length_error(error.what());
  }
  detail::receive_letters(part_.device, world.state(), parcels, world.pool.used);
  world.pool.used += words;
}

Time Border::lookahead() const {
  return part_.peers.min(std::min(receipt_->lookahead, shortest_pause_));
}

void Border::note_routes(const World& world, std::uint32_t first_unfinished) {
  detail::count_departures(part_.device, world.state(), first_unfinished, departures_);
}

void Border::close() {
  part_.device.fence();
  static_cast<void>(mailbox_.exchange(std::vector<qapx::detail::Parcel>(neighbours_)));
}

std::vector<qapx::detail::Parcel> Border::post(const World& world, std::optional<int> turn) {
  Buffer<std::uint32_t>& outbox = outboxes_[0];
  for (;;) {
    detail::post_letters(part_.device, world.state(),
                         {places_.data(), neighbours_, cut_.data(), static_cast<int>(cut_.size()),
                          departures_.data(), cursors_.data(), bundles_.data(), outbox.data(),
                          outbox.size(), host_bundles_.get(), receipt_.get()},
                         std::exchange(turn, std::nullopt));
    part_.device.fence();
    if (receipt_->words <= outbox.size()) break;
    outbox = Buffer<std::uint32_t>(part_.device, "qapx::traffic::outbox", 2 * receipt_->words);
  }
  std::vector<qapx::detail::Parcel> parcels;
  for (const detail::Bundle& bundle : std::span(host_bundles_.get(), neighbours_)) {
    parcels.push_back({reinterpret_cast<const std::byte*>(outbox.data() + bundle.first),
                       bundle.words * sizeof(Link), bundle.letters});
  }
  return parcels;
}

}  // namespace qapx::traffic
