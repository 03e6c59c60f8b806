// The queue model (Gawron, 1998), for the files that hold its kernels.
//
// A step has two phases. First each node moves vehicles from its exits to its entries, touching
// nothing of any other node's, and notes the changes. Then each change is passed to the link's
// other end. So no order of threads, and no partition, can change the result.
#pragma once

#include "qapx/core/portable/loops.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/traffic/simulation/state.hpp"

namespace qapx::traffic {

struct Queues : State {
  // The first phase.

  QAPX_INLINE void move(Node node, Time now, int turn) const {
    Time wake = kNever;
    // The approaches compete for room, so a random one is served first.
    const std::uint32_t first = roads.first_in[node];
    const auto degree = static_cast<int>(roads.first_in[node + 1] - first);
    int k = scale_below(static_cast<std::uint32_t>(mix(key + (std::uint64_t{node} << 32) + now)),
                        degree);
    for (int done = 0; done < degree; ++done, k = k + 1 == degree ? 0 : k + 1) {
      wake = least(wake, discharge(in[first + k], now, turn));
    }
    wake = least(wake, call_up(depots[node], now, turn));
    if (depots[node].waiting > 0) {
      for (const Link link : roads.links_from(node)) {
        wake = least(wake, admit(depots[node], link, now, turn));
      }
    }
    wakes[node] = wake;
  }

  // The second phase.

  /// The part that must learn of the change.
  [[nodiscard]] QAPX_INLINE int addressee(Change change) const {
    if (change.kind == Change::released) return owners[errands[change.index].from];
    return owners[(change.kind == Change::entered ? roads.heads : roads.tails)[change.index]];
  }

  /// Takes the vehicles that entered in this step from the entry.
  [[nodiscard]] QAPX_INLINE Queue take_fresh(Link link) const {
    entries[link].fresh_count = 0;
    return atomic::plain_swap(&entries[link].fresh, Queue{});
  }

  QAPX_INLINE void receive(Link link, Queue fresh, std::uint32_t count) const {
    Exit& exit = exits[link];
    exit.count += count;
    const bool was_empty = exit.queue.first == kNone;
    append(exit.queue, fresh);
    if (!was_empty) return;
    exit.ready = ready_time(exit);
    atomic::fetch_min(wakes + roads.heads[link], exit.ready);
  }

  QAPX_INLINE void make_room(Link link, std::uint32_t count) const {
    entries[link].load -= count;
    if (entries[link].waiting.first != kNone) atomic::fetch_min(wakes + roads.tails[link], Time{0});
  }

  /// Hands a scheduled vehicle to its origin, once it has both a plan and a time.
  QAPX_INLINE void park(std::uint32_t trip) const {
    Vehicle& vehicle = vehicles[trip];
    if (trip >= opened || vehicle.due == kNever) return;
    const Node origin = errands[trip].from;
    vehicle.stage = Stage::parked;
    vehicle.next = atomic::swap(&depots[origin].inbox, trip);
    atomic::fetch_min(wakes + origin, vehicle.due);
  }

 private:
  QAPX_INLINE void note(Change change, int turn) const {
    changes[atomic::add(counters->changes + turn, std::uint32_t{1})] = change;
  }

  QAPX_INLINE static void count(std::uint64_t& counter) { atomic::add(&counter, std::uint64_t{1}); }

  QAPX_INLINE void append(Queue& queue, Queue more) const {
    (queue.first == kNone ? queue.first : vehicles[queue.last].next) = more.first;
    queue.last = more.last;
    vehicles[more.last].next = kNone;
  }

  QAPX_INLINE std::uint32_t pop(Queue& queue) const {
    return atomic::plain_swap(&queue.first, vehicles[queue.first].next);
  }

  [[nodiscard]] QAPX_INLINE Time ready_time(const Exit& exit) const {
    if (exit.queue.first == kNone) return kNever;
    const auto free =
        static_cast<Time>(least<std::int64_t>(exit.free_at >> kHeadwayShift, kLastTime));
    const Time due = vehicles[exit.queue.first].due;
    return due > free ? due : free;
  }

  /// Lets vehicles leave the link, and returns when the next may.
  [[nodiscard]] QAPX_INLINE Time discharge(Link link, Time now, int turn) const {
    Exit& exit = exits[link];
    while (exit.ready <= now) {
      Vehicle& vehicle = vehicles[exit.queue.first];
      const Link next = vehicle.route.length > 0 ? routes[vehicle.route.first] : kNone;
      const bool goes_on = next != kNone && rules[next].reopens != kNever;
      if (goes_on && rules[next].reopens > now) return rules[next].reopens;
      if (goes_on && entries[next].load >= rules[next].storage) {
        exit.blocked_since = least(exit.blocked_since, now);
        if (now - exit.blocked_since < patience) return now + 1;
        count(counters->forced);
      }
      const std::uint32_t trip = pop(exit.queue);
      const std::int64_t clock = std::int64_t{now} << kHeadwayShift;
      exit.free_at = (exit.free_at > clock ? exit.free_at : clock) + exit.headway;
      exit.ready = ready_time(exit);
      exit.blocked_since = kNever;
      --exit.count;
      ++exit.volume;
      const Time entered = vehicle.due - rules[link].crossing;
      exit.seconds += now - entered;
      sheet.record(link, detail::kCrossing, entered, now);
      if (exit.freed++ == 0) note({Change::left, link}, turn);
      if (goes_on) {
        enter(trip, next, now, turn);
      } else {
        if (next != kNone) count(counters->stranded);
        finish(trip, next == kNone, now, turn);
      }
    }
    return exit.ready;
  }

  QAPX_INLINE void enter(std::uint32_t trip, Link link, Time now, int turn) const {
    const Rule rule = rules[link];
    Vehicle& vehicle = vehicles[trip];
    vehicle.link = link;
    vehicle.due = now + rule.crossing;
    vehicle.free_time += rule.crossing;
    vehicle.length += rule.length;
    vehicle.route = {vehicle.route.first + 1, vehicle.route.length - 1};
    Entry& entry = entries[link];
    ++entry.load;
    append(entry.fresh, {trip, trip});
    if (entry.fresh_count++ == 0) note({Change::entered, link}, turn);
  }

  QAPX_INLINE void finish(std::uint32_t trip, bool arrived, Time now, int turn) const {
    Vehicle& vehicle = vehicles[trip];
    vehicle.stage = arrived ? Stage::arrived : Stage::unroutable;
    vehicle.due = now;
    vehicle.route = {};
    count(arrived ? counters->arrived : counters->unroutable);
    const std::uint32_t next = errands[trip].next;
    if (!arrived || next == kNone) return;
    const Errand& errand = errands[next];
    const Time rested = now + (errand.pause > 0 ? errand.pause : 1);
    vehicles[next].due = rested > errand.not_before ? rested : errand.not_before;
    note({Change::released, next}, turn);
  }

  /// Joins two skew heaps (Sleator and Tarjan, 1986).
  [[nodiscard]] QAPX_INLINE std::uint32_t meld(std::uint32_t a, std::uint32_t b) const {
    std::uint32_t root = kNone;
    std::uint32_t* hook = &root;
    while (a != kNone && b != kNone) {
      if (vehicles[b].due < vehicles[a].due || (vehicles[b].due == vehicles[a].due && b < a)) {
        qapx::exchange(a, b);
      }
      Vehicle& top = vehicles[a];
      *hook = a;
      hook = &top.child;
      a = atomic::plain_swap(&top.next, top.child);
    }
    *hook = a != kNone ? a : b;
    return root;
  }

  /// Lines up the vehicles whose time has come at their first links. Returns when the next is due.
  [[nodiscard]] QAPX_INLINE Time call_up(Depot& depot, Time now, int turn) const {
    while (depot.inbox != kNone) {
      const std::uint32_t trip = depot.inbox;
      depot.inbox = vehicles[trip].next;
      vehicles[trip].next = vehicles[trip].child = kNone;
      depot.heap = meld(depot.heap, trip);
    }
    while (depot.heap != kNone && vehicles[depot.heap].due <= now) {
      const std::uint32_t trip = depot.heap;
      Vehicle& vehicle = vehicles[trip];
      depot.heap = meld(vehicle.child, vehicle.next);
      vehicle.departure = vehicle.due;
      if (vehicle.route.length > 0) {
        append(entries[routes[vehicle.route.first]].waiting, {trip, trip});
        ++depot.waiting;
        continue;
      }
      const bool is_there = vehicle.route.first != kNone;
      if (is_there) count(counters->departed);
      finish(trip, is_there, now, turn);
    }
    return depot.heap != kNone ? vehicles[depot.heap].due : kNever;
  }

  /// Departures take the room that through traffic has left. Returns when to try again.
  [[nodiscard]] QAPX_INLINE Time admit(Depot& depot, Link link, Time now, int turn) const {
    Entry& entry = entries[link];
    while (entry.waiting.first != kNone) {
      if (rules[link].reopens > now) return rules[link].reopens;
      if (entry.load >= rules[link].storage) return kNever;  // `make_room` will wake the node.
      const std::uint32_t trip = pop(entry.waiting);
      --depot.waiting;
      vehicles[trip].stage = Stage::driving;
      sheet.record(link, detail::kStarting, vehicles[trip].departure, now);
      count(counters->departed);
      enter(trip, link, now, turn);
    }
    return kNever;
  }
};

}  // namespace qapx::traffic
