// The kernels of the simulation, behind a header without Kokkos. Those that return nothing are only
// queued.
#pragma once

#include <cstdint>
#include <vector>

#include "qapx/core/portable/device.hpp"
#include "qapx/core/traffic/simulation/state.hpp"

namespace qapx::traffic::kernels {

// kernels/steps.cpp

/// Runs both phases of the step at `now`. `turn` alternates between 0 and 1. Changes for other
/// parts are left in State::letters.
void step(const Device& device, const State& state, Time now, int turn);

// kernels/post.cpp. These serve callers that carry one step's letters themselves, without Border.

/// A letter's first words are its size and its addressee.
inline constexpr std::uint32_t kLetterSize = 0;
inline constexpr std::uint32_t kLetterAddressee = 1;

/// Writes the letters out, with the vehicles that leave this part and their routes.
void write_letters(const Device& device, const State& state, std::uint32_t count,
                   std::uint32_t* outbox);

/// Applies the letters that lie at `starts` in the pool of routes, where the routes then stay.
void read_letters(const Device& device, const State& state, const Buffer<std::uint32_t>& starts);

// kernels/dispatch.cpp

/// Why vehicles need routes at this moment.
struct Occasion {
  std::uint32_t first_new;  ///< Trips from this one up to State::opened are about to depart.
  bool periodic;
  bool roads_changed;
};

struct Wish {
  Request request;
  std::uint32_t trip;
};

/// The requests of the vehicles that need a route, in no fixed order.
std::vector<Wish> wishes(const Device& device, const State& state, std::uint32_t first_unfinished,
                         Occasion occasion);

struct Grant {
  Route route;
  std::uint32_t trip;
};

/// Gives vehicles their routes, parks the new ones, and wakes all nodes.
void dispatch(const Device& device, const State& state, const std::vector<Grant>& grants,
              std::uint32_t first_new, Time now);

/// Returns the vehicles that wait for a first link to their depots, so that they can take another.
void recall_waiting(const Device& device, const State& state);

/// The seconds that a vehicle entering now can expect on each link; 0 for other parts' links.
std::vector<double> live_seconds(const Device& device, const State& state, Time now);

Time earliest_wake(const Device& device, const State& state);
std::uint32_t first_unfinished(const Device& device, const State& state, std::uint32_t from);

/// Compacts `pool` to the links that the first `trips` vehicles have yet to drive.
void compact(const State& state, std::uint32_t trips, RoutePool& pool);

struct Sighting {
  Link link;
  float along;  ///< From 0 at its tail to 1 at its head.
};

/// About `share` of the driving vehicles, and the same ones each time.
std::vector<Sighting> sample(const Device& device, const State& state, double share, Time now);

}  // namespace qapx::traffic::kernels
