// Algorithm B's two steps: improving a bush's arcs, and shifting its flow from dear route segments
// to cheap ones.
//
// Where flow enters a node by another arc than the cheapest, two segments are traced back until
// they meet: one along the cheapest route, and one from that arc along the largest flows. A bush
// keeps the pairs that carry flow on both sides, so that it can balance them again without a pass
// over its nodes. Both ideas are from TAPAS (Bar-Gera, 2010). A pair is stored as its length and
// its steps. A step is twice an arc, plus 1 on the side that was dear.
//
// Teams work on different bushes at once. Before a shift, a team claims its arcs, and so learns
// their volumes and how many shifts are under way on each. If n others are, it multiplies the arc's
// slope by (n + 1)^2. These shortened steps add up to less than twice one step, so together they
// cannot overshoot by more than they correct. No team ever waits.
#include "qapx/core/traffic/detail/bush.hpp"

namespace qapx::traffic::detail {
namespace {

/// Reads a price that other teams change while the kernel runs, bypassing a GPU's L1 cache.
QAPX_INLINE Price fresh_price(const Price* price) {
  if constexpr (!kOnGpu) return *price;
  const volatile Price* const shared = price;
  return {shared->time, shared->slope};
}

/// The arc's price, with a slope that allows for the claims before this one.
QAPX_INLINE Price claim(const ForestView& forest, Arc arc) {
  const ClaimedVolume word = atomic::add(forest.volumes + arc, ClaimedVolume{1});
  const auto turn = static_cast<double>((word & kMostClaims) + 1);
  const Price price = forest.laws[arc].at(static_cast<double>(word >> kClaimBits));
  return {price.time, price.slope * turn * turn};
}

template <class Bush>
struct PairOfSegments {
  const Bush& bush;
  const std::uint32_t* steps;
  int length;

  /// Calls body(arc, side) for this thread's steps. The side that was dear is 1, and the other -1.
  template <class Body>
  QAPX_INLINE void each_step(const Body& body) const {
    bush.team.each(length,
                   [&](int i) { body(steps[i] / 2, 2 * static_cast<int>(steps[i] & 1) - 1); });
  }

  /// The cost of the dear side less that of the other, and this thread's share of their slopes.
  template <class PriceOf>
  [[nodiscard]] QAPX_INLINE Price compare(const PriceOf& price_of) const {
    Price sum{0, 0};
    each_step([&](Arc arc, int side) {
      const Price price = price_of(arc);
      sum.time += side * (price.time + bush.fixed_costs[arc]);
      sum.slope += price.slope;
    });
    return {team_sum(sum.time, bush.team.rank()), sum.slope};
  }

  [[nodiscard]] QAPX_INLINE Quanta least_flow(int of_side) const {
    Quanta low = Quanta{1} << 62;
    each_step(
        [&](Arc arc, int side) { low = side == of_side ? least(low, bush.flows[arc]) : low; });
    return bush.team.min(low);
  }

  /// Moves flow from the dear side to the other, and returns the change in their difference of
  /// cost. If two teams write a price at once, the older may stay, which only misguides the choice
  /// of pairs.
  [[nodiscard]] QAPX_INLINE double move(Quanta amount) const {
    const ForestView& forest = bush.forest;
    double rise = 0;
    each_step([&](Arc arc, int side) {
      bush.flows[arc] -= side * amount;
      const Quanta change = -side * amount * forest.weight;
      const Quanta old = atomic::add(forest.volumes + arc, change << kClaimBits) >> kClaimBits;
      const Bpr law = forest.laws[arc];
      const Price before = kOneThread ? forest.prices[arc] : law.at(static_cast<double>(old));
      const Price after = forest.prices[arc] = law.at(static_cast<double>(old + change));
      rise += side * (after.time - before.time);
    });
    bush.team.barrier();
    return team_sum(rise, bush.team.rank());
  }

  QAPX_INLINE void release() const {
    each_step([&](Arc arc, int) { atomic::add(bush.forest.volumes + arc, ClaimedVolume{-1}); });
  }
};

struct VisitBush {
  using Tools = NoTools;

  Visit visit;
  double negligible;

  template <class Bush>
  QAPX_INLINE void operator()(Bush& bush, Tools&, std::uint32_t) const {
    if (visit == Visit::shift) {
      for (std::uint32_t at = 0; at < bush.outline.pair_words; at += bush.pairs[at] + 1) {
        balance(bush, bush.pairs + at + 1, bush.pairs[at]);
      }
      return;
    }
    drop_unused_arcs(bush);
    add_shortcuts(bush);
    bush.sort();
    balance_merges(bush, find_merges(bush));
  }

  /// Drops the arcs without flow, except each node's cheapest, and labels each node with the
  /// dearest route that is left.
  template <class Bush>
  QAPX_INLINE static void drop_unused_arcs(const Bush& bush) {
    bush.each_node([&](Node node) {
      bush.labels[node].low = bush.labels[node].high = node == bush.outline.origin ? 0 : kUnreached;
    });
    bush.downstream([&](Node node, std::uint32_t) {
      double low = kUnreached;
      double high = 0;
      double high_by_low_arc = 0;
      Arc low_arc = 0;
      for (Arc arc = bush.first_arc(node), end = bush.first_arc(node + 1); arc < end; ++arc) {
        const Quanta flow = bush.flows[arc];
        if (flow == kOutside) continue;
        const NodeLabel& before = bush.labels[bush.tail(arc)];
        const double cost = bush.cost(arc);
        if (before.low + cost < low) {
          low = before.low + cost;
          high_by_low_arc = before.high + cost;
          low_arc = arc;
        }
        if (flow > 0) high = greatest(high, before.high + cost);
        if (flow == 0) bush.flows[arc] = kOutside;
      }
      if (bush.flows[low_arc] == kOutside) bush.flows[low_arc] = 0;
      bush.labels[node].low = low;
      bush.labels[node].high = greatest(high, high_by_low_arc);
    });
  }

  /// Along an old arc the dearest cost never falls, and along a new one it rises. So there is no
  /// cycle, even if arcs are free (Nie, 2010).
  template <class Bush>
  QAPX_INLINE static void add_shortcuts(const Bush& bush) {
    bush.each_node([&](Node node) {
      const double low = bush.labels[node].low;
      const double high = bush.labels[node].high;
      std::uint32_t arcs = 0;
      for (Arc arc = bush.first_arc(node), end = bush.first_arc(node + 1); arc < end; ++arc) {
        const Node tail = bush.tail(arc);
        const NodeLabel& before = bush.labels[tail];
        Quanta& flow = bush.flows[arc];
        if (before.low + bush.cost(arc) < low && before.high < high && bush.leads_on(tail))
          flow = greatest<Quanta>(flow, 0);
        arcs += static_cast<std::uint32_t>(flow != kOutside);
      }
      bush.depths[node] = arcs;
    });
  }

  /// Labels the nodes, and lists in `marks` the used arcs that are not the cheapest to their heads.
  template <class Bush>
  QAPX_INLINE static std::uint32_t find_merges(const Bush& bush) {
    bush.team.once([&] {
      bush.labels[bush.outline.origin] = {};
      *bush.count = bush.depths[bush.outline.origin] = 0;
    });
    bush.downstream([&](Node node, std::uint32_t depth) {
      const Arc first = bush.first_arc(node);
      const Arc end = bush.first_arc(node + 1);
      double low = kUnreached;
      Arc low_arc = first;
      Arc main_arc = first;
      Quanta main_flow = 0;
      Quanta inflow = 0;
      for (Arc arc = first; arc < end; ++arc) {
        const Quanta flow = bush.flows[arc];
        if (flow == kOutside) continue;
        const double offer = bush.labels[bush.tail(arc)].low + bush.cost(arc);
        low_arc = offer < low ? arc : low_arc;
        low = least(low, offer);
        main_arc = flow > main_flow ? arc : main_arc;
        main_flow = greatest(main_flow, flow);
        inflow += flow;
      }
      bush.labels[node] = {low, 0, low_arc, main_arc, bush.tail(low_arc), bush.tail(main_arc)};
      bush.depths[node] = depth;
      if (inflow == bush.flows[low_arc]) return;
      for (Arc arc = first; arc < end; ++arc) {
        if (bush.flows[arc] > 0 && arc != low_arc)
          bush.marks[TeamAtomics::add(bush.count, 1U)] = arc;
      }
    });
    return *bush.count;
  }

  /// Traces the pair that ends with the dear arc `merge`. It returns the number of steps, and
  /// writes at most `room` of them.
  template <class Bush>
  QAPX_INLINE static std::uint32_t trace(const Bush& bush, Arc merge, std::uint32_t* steps,
                                         std::uint32_t room) {
    Node cheap = bush.head(merge);
    Node dear = bush.tail(merge);
    steps[0] = 2 * merge + 1;
    std::uint32_t length = 1;
    for (; cheap != dear; ++length) {
      const bool on_dear = bush.depths[dear] > bush.depths[cheap];
      const NodeLabel& label = bush.labels[on_dear ? dear : cheap];
      if (length < room) steps[length] = on_dear ? 2 * label.main_arc + 1 : 2 * label.low_arc;
      dear = on_dear ? label.main_tail : dear;
      cheap = on_dear ? cheap : label.low_tail;
    }
    return length;
  }

  /// Goes from the last merge to the first. Each thread traces one pair, and the whole team then
  /// balances each of those in turn.
  template <class Bush>
  QAPX_INLINE void balance_merges(Bush& bush, std::uint32_t merges) const {
    constexpr std::uint32_t kRoom = BushWork::kTraceRoom;
    const auto rank = static_cast<std::uint32_t>(bush.team.rank());
    bush.outline.pair_words = 0;
    while (merges > 0) {
      const std::uint32_t batch = least<std::uint32_t>(merges, kWarpSize);
      const std::uint32_t own_length = rank < batch ? trace(bush, bush.marks[merges - 1 - rank],
                                                            bush.traces + rank * kRoom, kRoom)
                                                    : 0;
      bush.team.barrier();
      for (std::uint32_t k = 0; k < batch; ++k) {
        --merges;
        const std::uint32_t length = warp_read(own_length, static_cast<int>(k));
        if (length > kRoom)
          bush.team.once([&] { trace(bush, bush.marks[merges], bush.long_trace, length); });
        const std::uint32_t* const steps =
            length > kRoom ? bush.long_trace : bush.traces + k * kRoom;
        if (balance(bush, steps, length)) keep(bush, steps, length);
      }
      bush.team.barrier();
    }
  }

  template <class Bush>
  QAPX_INLINE static void keep(Bush& bush, const std::uint32_t* steps, std::uint32_t length) {
    if (bush.outline.pair_words + length >= bush.forest.pair_room) return;
    std::uint32_t* const pair = bush.pairs + bush.outline.pair_words;
    if (bush.team.leads()) *pair = length;
    bush.team.copy(pair + 1, steps, static_cast<int>(length));
    bush.outline.pair_words += length + 1;
  }

  /// One step of Newton's method towards equal costs. Returns whether the pair is worth keeping.
  template <class Bush>
  QAPX_INLINE bool balance(const Bush& bush, const std::uint32_t* steps,
                           std::uint32_t length) const {
    const ForestView& forest = bush.forest;
    const PairOfSegments<Bush> pair{bush, steps, static_cast<int>(length)};
    Price gap = pair.compare([&](Arc arc) { return fresh_price(forest.prices + arc); });
    if (std::fabs(gap.time) <= negligible) return true;
    const int direction = gap.time > 0 ? 1 : -1;
    const Quanta room = pair.least_flow(direction);
    if (room == 0) return false;
    if constexpr (!kOneThread) gap = pair.compare([&](Arc arc) { return claim(forest, arc); });

    const double excess = greatest(direction * gap.time, 0.0);
    const double slope = team_sum(gap.slope, bush.team.rank()) * forest.weight;
    Quanta amount = excess >= slope * room ? room : static_cast<Quanta>(excess / slope);
    // Newton's step overshoots if a law is much steeper at its end. It is then halved.
    double left = excess;
    for (Quanta change = amount; change != 0; amount += change) {
      left += direction * pair.move(direction * change);
      change = left < -0.5 * excess ? -(amount / 2) : 0;
    }
    if constexpr (!kOneThread) pair.release();
    return amount < room;
  }
};

}  // namespace

void visit_bushes(const Device& device, const ForestView& forest, BushRange range, Visit visit,
                  double negligible) {
  const char* const label =
      visit == Visit::improve ? "qapx::traffic::improve_bushes" : "qapx::traffic::shift_flows";
  for_each_bush(device, label, forest, range, VisitBush{visit, negligible});
}

void renew_prices(const Device& device, const ForestView& forest) {
  for_each(
      device, "qapx::traffic::renew_prices", forest.search.roads.links,
      KOKKOS_LAMBDA(std::size_t arc) {
        forest.prices[arc] =
            forest.laws[arc].at(static_cast<double>(forest.volumes[arc] >> kClaimBits));
      });
}

}  // namespace qapx::traffic::detail
