#include "qapx/core/traffic/detail/forest.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "qapx/core/traffic/topology.hpp"

namespace qapx::traffic::detail {
namespace {

/// The first trees are found in this many waves, each under the load of the waves before it.
constexpr std::uint32_t kWaves = 8;
/// A CPU thread visits about this many arcs of bushes between two votes on stopping.
constexpr double kArcsOfSlice = 1e7;
/// At most one team runs for this many arcs, or too many would shift flow on the same arcs at once.
constexpr std::size_t kArcsOfTeam = 48;
/// The first searches cap a link's cost at this multiple of the dearest at free flow.
constexpr double kMostSlowdown = 16;

/// The unit of flow: the least power of two in which no volume can overflow, even with a part's own
/// changes weighted. Sums of volumes are then exact as doubles too.
double quantum_of(Peers& peers, const StaticScenario& scenario, const std::vector<Origin>& origins,
                  int weight) {
  double own = 1e-200;
  for (const Origin& origin : origins) {
    const UserClass& users = scenario.classes[origin.user_class];
    for (const std::uint32_t flow : origin.flows) own += users.pce * users.demand.flows[flow].count;
  }
  const double most = 1.001 * (2 * weight - 1) * peers.max(own);
  return std::ldexp(1, std::ilogb(most) + 1 - (63 - kClaimBits));
}

std::vector<double> fixed_costs_of(const StaticScenario& scenario, const Arcs& arcs) {
  std::vector<double> costs;
  for (const UserClass& users : scenario.classes) {
    for (const Road& road : arcs.reversed.links)
      costs.push_back(fixed_cost(road, users.toll_factor, users.distance_factor));
  }
  return costs;
}

double dearest_of(const Arcs& arcs, const std::vector<double>& fixed_costs) {
  const std::vector<Road>& roads = arcs.reversed.links;
  double dearest = 0;
  for (std::size_t k = 0; k < fixed_costs.size(); ++k)
    dearest = std::max(dearest, roads[k % roads.size()].time + fixed_costs[k]);
  return dearest;
}

/// The k-th of `count` even pieces.
BushRange piece_of(BushRange range, std::uint64_t k, std::uint64_t count) {
  const std::uint64_t size = range.end - range.first;
  return {static_cast<std::uint32_t>(range.first + size * k / count),
          static_cast<std::uint32_t>(range.first + size * (k + 1) / count)};
}

/// A run of items for each bush of a range, in a device's memory.
template <class T>
class ItemsOfBushes {
 public:
  /// add(bush, items) appends those of one bush.
  template <class Add>
  ItemsOfBushes(const Device& device, BushRange range, const Add& add)
      : firsts_(device), items_(device) {
    std::vector<std::uint64_t> firsts{0};
    std::vector<T> items;
    for (std::uint32_t bush = range.first; bush < range.end; ++bush) {
      add(bush, items);
      firsts.push_back(items.size());
    }
    firsts_ = Buffer(device, "qapx::traffic::first_items", firsts);
    items_ = Buffer(device, "qapx::traffic::items", items);
  }

  [[nodiscard]] PerBush<const T> view() const { return {firsts_.data(), items_.data()}; }
  [[nodiscard]] std::size_t size() const { return items_.size(); }

 private:
  Buffer<std::uint64_t> firsts_;
  Buffer<T> items_;
};

}  // namespace

Arcs::Arcs(const Network& network) : links(Incidence(network, &Road::head).links) {
  std::erase_if(links, [&](Link link) {
    const Road& road = network.links[link];
    return road.capacity == 0 || road.tail == road.head;
  });
  Network open{network.nodes, network.zones, 1, {}, {}};
  for (const Link link : links) open.links.push_back(network.links[link]);
  reversed = traffic::reversed(open);
}

Forest::Forest(const Part& part, const StaticScenario& scenario, const Origins& origins,
               std::function<bool()> stop)
    : part_(part),
      scenario_(scenario),
      stop_(std::move(stop)),
      origins_(origins.share(part.peers.self(), part.peers.count())),
      arcs_(scenario.network),
      weight_(static_cast<int>(std::clamp<std::size_t>(origins.size(), 1, part.peers.count()))),
      quantum_(quantum_of(part.peers, scenario, origins_, weight_)),
      host_fixed_costs_(fixed_costs_of(scenario, arcs_)),
      map_(part.device, arcs_.reversed, kMostSlowdown * dearest_of(arcs_, host_fixed_costs_),
           false),
      agreed_(arcs_.links.size()),
      laws_(part.device, "qapx::traffic::laws", laws(scenario.system_optimum)),
      volumes_(part.device, "qapx::traffic::volumes", agreed_),
      prices_(part.device, "qapx::traffic::prices", agreed_.size()),
      outlines_(part.device),
      flows_(part.device),
      costs_(part.device, "qapx::traffic::bush_costs", origins_.size()) {
  const Device& device = part.device;
  const DeviceTraits& traits = device.traits();
  const std::size_t bushes = origins_.size();
  const std::size_t nodes = scenario.network.nodes;
  const std::size_t arcs = agreed_.size();
  view_.search = {map_.roads(), 0, 4 * map_.roads().usual_cost, 0};
  view_.weight = weight_;
  view_.pair_room = static_cast<std::uint32_t>(2 * nodes + 256);
  view_.team_bytes = bush_workspace(view_.search);
  view_.teams = static_cast<int>(
      std::min({bushes, arcs / kArcsOfTeam + 1, std::size_t{kMostClaims},
                std::size_t{traits.is_gpu() ? kBushTeamsOfUnit : 1} * traits.units}));
  const double bush_bytes = 8.0 * arcs + 8.0 * nodes + 4.0 * view_.pair_room;
  part.require(bush_bytes * bushes + 1.0 * view_.teams * view_.team_bytes, "the assignment");
  slices_ = part.peers.max(
      traits.is_gpu() ? 1
                      : 1 + static_cast<int>(1.0 * bushes * arcs / (kArcsOfSlice * traits.units)));

  std::vector<BushOutline> outlines;
  outlines.reserve(bushes);
  for (const Origin& origin : origins_) outlines.push_back({origin.node, origin.user_class});
  outlines_ = Buffer(device, "qapx::traffic::bush_outlines", outlines);
  flows_ = Buffer<Quanta>(device, "qapx::traffic::bush_flows", bushes * arcs);
  const auto keep = [&]<class T>(const Buffer<T>& buffer) {
    memory_.push_back(std::make_shared<Buffer<T>>(buffer));
    return buffer.data();
  };
  using Words = Buffer<std::uint32_t>;
  view_.out_arcs = keep(Buffer(device, "qapx::traffic::out_arcs", map_.in().links));
  view_.laws = laws_.data();
  view_.fixed_costs = keep(Buffer(device, "qapx::traffic::fixed_costs", host_fixed_costs_));
  view_.volumes = volumes_.data();
  view_.prices = prices_.data();
  view_.outlines = outlines_.data();
  view_.flows = flows_.data();
  view_.orders = keep(Words(device, "qapx::traffic::bush_orders", bushes * nodes));
  view_.level_ends = keep(Words(device, "qapx::traffic::bush_levels", bushes * nodes));
  view_.pairs = keep(Words(device, "qapx::traffic::bush_pairs", bushes * view_.pair_room));
  view_.workspace =
      keep(Buffer<std::byte>(device, "qapx::traffic::workspace", view_.teams * view_.team_bytes));
  renew_prices(device, view_);
}

std::vector<Bpr> Forest::laws(bool marginal) const {
  std::vector<Bpr> laws;
  laws.reserve(arcs_.links.size());
  for (const Road& road : arcs_.reversed.links) laws.push_back(Bpr::of(road, quantum_, marginal));
  return laws;
}

BushRange Forest::class_range(std::uint32_t user_class) const {
  const auto own = std::ranges::equal_range(origins_, user_class, {}, &Origin::user_class);
  return {static_cast<std::uint32_t>(own.begin() - origins_.begin()),
          static_cast<std::uint32_t>(own.end() - origins_.begin())};
}

bool Forest::plant(const Bushes& start) {
  std::map<std::pair<std::uint32_t, Node>, std::span<const LinkShare>> given;
  const LinkShare* next = start.links.data();
  for (const Bush& bush : start.bushes) {
    given[{bush.user_class, bush.origin}] = {next, bush.links};
    next += bush.links;
  }
  std::vector<std::span<const LinkShare>> own;
  own.reserve(origins_.size());
  for (const Origin& origin : origins_) own.push_back(given[{origin.user_class, origin.node}]);

  const std::uint32_t waves = std::max(kWaves, slices_);
  for (std::uint32_t wave = 0; wave < waves; ++wave) {
    for (std::uint32_t kind = 0; kind < scenario_.classes.size(); ++kind) {
      aim_search(kind);
      plant_range(piece_of(class_range(kind), wave, waves), own);
    }
    if (!agree_on_volumes() && wave + 1 < waves) return false;
  }
  const bool cyclic = std::ranges::count(outlines_.read(), 0, &BushOutline::reached) > 0;
  part_.peers.refuse(cyclic ? "the links of a bush of the start form a cycle" : "");
  return true;
}

void Forest::aim_search(std::uint32_t user_class) {
  const double* fixed_cost = host_fixed_costs_.data() + user_class * prices_.size();
  std::vector<double> costs;
  for (const Price price : prices_.read()) costs.push_back(price.time + *fixed_cost++);
  map_.set_seconds(costs);
}

void Forest::plant_range(BushRange range, const std::vector<std::span<const LinkShare>>& start) {
  const ItemsOfBushes<Sink> sinks(part_.device, range, [&](std::uint32_t bush, auto& items) {
    const UserClass& users = scenario_.classes[origins_[bush].user_class];
    for (const std::uint32_t index : origins_[bush].flows) {
      const Flow& flow = users.demand.flows[index];
      items.push_back(
          {end_of(scenario_.network, flow), std::llround(flow.count * users.pce / quantum_)});
    }
  });
  std::vector<Arc> arc_of(scenario_.network.links.size(), kNone);
  for (Arc arc = 0; arc < arcs_.links.size(); ++arc) arc_of[arcs_.links[arc]] = arc;
  const ItemsOfBushes<LinkShare> shares(part_.device, range, [&](std::uint32_t bush, auto& items) {
    for (const auto [link, share] : start[bush]) {
      if (arc_of[link] != kNone) items.push_back({arc_of[link], share});
    }
  });
  part_.device.zero(view_.workspace,
                    std::min<std::size_t>(view_.teams, range.end - range.first) * view_.team_bytes);
  plant_bushes(part_.device, view_, range, sinks.view(), shares.view());
  part_.device.fence();  // The items are freed next.
}

bool Forest::visit(Visit visit, double negligible) {
  const BushRange all{0, static_cast<std::uint32_t>(origins_.size())};
  const std::uint32_t slices = visit == Visit::shift ? 1 : slices_;
  for (std::uint32_t slice = 0; slice < slices; ++slice) {
    visit_bushes(part_.device, view_, piece_of(all, slice, slices), visit, negligible);
    if (!agree_on_volumes()) return false;
  }
  return true;
}

std::vector<Quanta> Forest::read_volumes() const {
  std::vector<Quanta> volumes = volumes_.read();
  for (Quanta& word : volumes) word >>= kClaimBits;
  return volumes;
}

/// Adds up the parts' changes to the volumes, and renews the prices. Returns false if they stop.
bool Forest::agree_on_volumes() {
  bool stops = stop_();
  if (part_.peers.count() > 1) {
    std::vector<double> changes;
    changes.reserve(agreed_.size() + 1);
    for (const Quanta seen : read_volumes()) {
      const Quanta change = (seen - agreed_[changes.size()]) / view_.weight;
      changes.push_back(static_cast<double>(change));
    }
    changes.push_back(stops ? 1 : 0);
    part_.peers.sum(changes);
    stops = changes.back() > 0;
    std::vector<ClaimedVolume> words(agreed_.size());
    for (Arc arc = 0; arc < agreed_.size(); ++arc) {
      agreed_[arc] += static_cast<Quanta>(changes[arc]);
      words[arc] = agreed_[arc] << kClaimBits;
    }
    volumes_.write(words);
  }
  renew_prices(part_.device, view_);
  return !stops;
}

BushCosts Forest::measure() {
  measure_bushes(part_.device, view_, {0, static_cast<std::uint32_t>(origins_.size())},
                 costs_.data());
  std::array<double, 2> sums{};
  for (const BushCosts& bush : costs_.read()) {
    sums[0] += bush.total * quantum_;
    sums[1] += bush.excess * quantum_;
  }
  // The sum's rounding may differ between parts. The broadcast makes them all decide alike.
  part_.peers.sum(sums);
  return part_.peers.broadcast(BushCosts{sums[0], sums[1]});
}

std::vector<std::vector<double>> Forest::class_volumes() const {
  const Buffer<Quanta> sums(part_.device, "qapx::traffic::class_volumes", agreed_.size());
  std::vector<std::vector<double>> all;
  for (std::uint32_t kind = 0; kind < scenario_.classes.size(); ++kind) {
    const bool is_only = scenario_.classes.size() == 1;
    if (!is_only) sum_flows(part_.device, view_, class_range(kind), sums.data());
    const std::vector<Quanta> own = is_only ? read_volumes() : sums.read();
    std::vector<double>& volumes = all.emplace_back(scenario_.network.links.size());
    for (Arc arc = 0; arc < own.size(); ++arc)
      volumes[arcs_.links[arc]] = static_cast<double>(own[arc]) * quantum_;
    if (!is_only) part_.peers.sum(volumes);
  }
  return all;
}

void Forest::price_by_time() {
  laws_.write(laws(false));
  renew_prices(part_.device, view_);
}

std::vector<Skim> Forest::skims(
    const std::function<std::vector<Node>(const Origin&)>& destinations) const {
  const BushRange all{0, static_cast<std::uint32_t>(origins_.size())};
  const ItemsOfBushes<Node> ends(part_.device, all, [&](std::uint32_t bush, auto& items) {
    std::ranges::copy(destinations(origins_[bush]), std::back_inserter(items));
  });
  std::vector<ArcMeasures> of_arcs;
  of_arcs.reserve(arcs_.links.size());
  for (const Road& road : arcs_.reversed.links) of_arcs.push_back({road.length, road.toll});
  const Buffer measures(part_.device, "qapx::traffic::arc_measures", of_arcs);
  const Buffer<Skim> found(part_.device, "qapx::traffic::skims", ends.size());
  skim_bushes(part_.device, view_, all, measures.data(), ends.view(), found.data());
  return found.read();
}

Bushes Forest::bushes() const {
  const std::vector<Road>& roads = arcs_.reversed.links;
  Bushes own;
  std::vector<Quanta> through(scenario_.network.nodes);
  for (std::size_t bush = 0; bush < origins_.size(); ++bush) {
    const std::vector<Quanta> flows = flows_.read(bush * roads.size(), roads.size());
    std::ranges::fill(through, 0);
    for (Arc arc = 0; arc < roads.size(); ++arc)
      through[roads[arc].tail] += std::max<Quanta>(flows[arc], 0);
    const std::size_t before = own.links.size();
    for (Arc arc = 0; arc < roads.size(); ++arc) {
      if (flows[arc] <= 0) continue;
      own.links.push_back({arcs_.links[arc], 1.0 * flows[arc] / through[roads[arc].tail]});
    }
    own.bushes.push_back(
        {origins_[bush].user_class, origins_[bush].node, own.links.size() - before});
  }
  return {part_.peers.gather(std::move(own.bushes)), part_.peers.gather(std::move(own.links))};
}

}  // namespace qapx::traffic::detail
