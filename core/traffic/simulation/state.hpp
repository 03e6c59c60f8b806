// The state of the queue model on one device.
//
// A link is a queue of vehicles, which are chained through their own records. The part that owns a
// node holds the exits of the links to it, the entries of the links from it, and the vehicles on
// the former. Every part has a record for every trip, so a vehicle keeps its number as it migrates.
#pragma once

#include <cstdint>

#include "qapx/core/traffic/demand.hpp"
#include "qapx/core/traffic/detail/travel_times.hpp"
#include "qapx/core/traffic/roads.hpp"

namespace qapx::traffic {

/// Headways are in units of 2^-20 s.
inline constexpr int kHeadwayShift = 20;

enum class Stage : std::uint8_t {
  elsewhere,  ///< Another part has it.
  scheduled,  ///< It has no route yet, or its agent's previous trip has not ended.
  parked,     ///< It waits for its time, or for room on its first link.
  driving,
  arrived,
  unroutable,
};

struct Vehicle {
  std::uint32_t next = kNone;   ///< The next vehicle in its queue, or its right child in a heap.
  std::uint32_t child = kNone;  ///< Its left child in a heap.
  Time due = kNever;            ///< When it may depart or leave its link, or when it arrived.
  Link link = kNone;
  Route route = {};  ///< The links that it has yet to enter.
  Time departure = kNever;
  /// The free-flow time of the links that it has entered. `length` is their length.
  Time free_time = 0;
  float length = 0;
  std::uint16_t replans = 0;
  Stage stage = Stage::elsewhere;
  bool planned = false;
};

/// The constant data of a trip.
struct Errand {
  Node from;
  Node to;
  Link last;
  Time not_before;
  Time pause;
  std::uint32_t next;
  std::uint32_t agent;
  std::uint16_t planner;
  bool replans;
};

/// The data of a link that steps do not change.
struct alignas(16) Rule {
  Time crossing;
  std::uint32_t storage;
  float length;
  Time reopens;  ///< 0 while it is open, and kNever if it is closed for good.
};

struct Queue {
  std::uint32_t first = kNone;
  std::uint32_t last = kNone;
};

/// A link's upstream end.
struct Entry {
  std::uint32_t load = 0;  ///< The vehicles on the link, counting those that left in this step.
  std::uint32_t fresh_count = 0;
  Queue fresh;    ///< Those that entered in this step.
  Queue waiting;  ///< The vehicles that wait to begin their trips on this link.
};

/// A link's downstream end.
struct Exit {
  Queue queue;
  Time ready = kNever;  ///< When the first vehicle's time and the flow capacity let it go.
  Time blocked_since = kNever;
  std::int64_t headway = 0;
  std::int64_t free_at = 0;  ///< When the flow capacity lets the next vehicle go.
  std::uint32_t count = 0;
  std::uint32_t freed = 0;  ///< Vehicles that left in this step.
  std::int64_t volume = 0;
  std::int64_t seconds = 0;  ///< The total time that the `volume` vehicles spent on the link.
};

/// The vehicles that will depart from a node.
struct Depot {
  std::uint32_t inbox = kNone;  ///< A stack that any thread may push to.
  /// Ordered by time and then by trip, so the order of pushes has no effect.
  std::uint32_t heap = kNone;
  std::uint32_t waiting = 0;  ///< How many wait in the entries of the node's links.
};

/// What one node did in a step that another must learn of.
struct Change {
  enum Kind : std::uint32_t { entered, left, released };
  Kind kind;
  std::uint32_t index;  ///< A link, or the trip whose predecessor ended.
};

struct Counters {
  std::uint64_t departed;
  std::uint64_t arrived;
  std::uint64_t unroutable;
  std::uint64_t stranded;  ///< The unroutable trips that had already departed.
  std::uint64_t forced;    ///< Entries into a full link.
  /// The number of changes, in a counter for each of the two alternating turns.
  std::uint32_t changes[2];
  std::uint32_t letters;  ///< The number of changes for other parts.
  std::uint32_t words;    ///< Their total size.
};

struct Letter {
  Change change;
  std::uint32_t offset;  ///< Where its words start in the outbox.
};

/// Pointers into the device's memory, for kernels.
struct State {
  Roads roads;
  const Link* in;  ///< The links in the order of Roads::approaches.
  const std::int32_t* owners;
  int self;
  Time patience;
  std::uint64_t key;
  const Errand* errands;
  const Rule* rules;
  Vehicle* vehicles;
  Entry* entries;
  Exit* exits;
  Depot* depots;
  Time* wakes;  ///< The earliest time at which each node may have work.
  Link* routes;
  Change* changes;
  Letter* letters;
  Counters* counters;
  std::uint32_t opened;  ///< The trips below this have been planned.
  detail::TimeSheet sheet = {};
};

}  // namespace qapx::traffic
