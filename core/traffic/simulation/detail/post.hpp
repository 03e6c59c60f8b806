// The kernels that send and receive letters, behind a header without Kokkos. All are only queued.
//
// A parcel holds the offsets of its letters, a word each, and then the letters.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "qapx/core/detail/mailbox.hpp"
#include "qapx/core/traffic/simulation/state.hpp"

namespace qapx::traffic::detail {

/// A parcel's place in the outbox.
struct Bundle {
  std::uint64_t first;
  std::uint32_t letters;
  std::uint32_t words;  ///< Its size, including the offsets.
};

/// What post_letters reports to the host.
struct Receipt {
  std::uint64_t words;  ///< The words needed. If the outbox has fewer, nothing was written.
  Time lookahead;
};

/// Pointers into the device's memory, but for the last two, which lie in pinned host memory.
struct Post {
  const std::int32_t* places;  ///< Each part's place among the neighbours.
  int neighbours;
  const Link* cut;  ///< The links from this part to others.
  int cut_links;
  /// The most departures onto each link before the next planning.
  const std::uint32_t* departures;
  std::uint64_t* cursors;  ///< One for each neighbour, and 0 between postings.
  Bundle* bundles;
  std::uint32_t* outbox;
  std::size_t outbox_words;
  Bundle* host_bundles;
  Receipt* receipt;
};

/// The two phases of kernels::step.
void move_nodes(const Device& device, const State& state, Time now, int turn);
void pass_on_changes(const Device& device, const State& state, int turn);

/// Packs State::letters into a parcel for each neighbour. It also finds the lookahead: the steps
/// that may follow before a letter about a link in `cut` could affect any vehicle. If `turn` is
/// given, it first runs that step's second phase.
void post_letters(const Device& device, const State& state, const Post& post,
                  std::optional<int> turn);

/// Applies the parcels' letters, which it copies into the pool of routes from the word `first` on.
void receive_letters(const Device& device, const State& state,
                     std::span<const qapx::detail::Parcel> parcels, std::uint32_t first);

/// Counts, by first link, the planned vehicles from `first_trip` on that have yet to depart.
void count_departures(const Device& device, const State& state, std::uint32_t first_trip,
                      const Buffer<std::uint32_t>& departures);

}  // namespace qapx::traffic::detail
