// The second phase of a step, and the messages, called letters, that carry its changes to other
// parts. This header holds device code.
//
// After its size and its addressee, a letter has its change and a number: of vehicles, or a time.
// Each vehicle that entered follows as its trip, its record and its route.
#pragma once

#include "qapx/core/traffic/simulation/kernels.hpp"
#include "qapx/core/traffic/simulation/queues.hpp"

namespace qapx::traffic::detail {

inline constexpr std::uint32_t kKind = 2;
inline constexpr std::uint32_t kIndex = 3;
inline constexpr std::uint32_t kNumber = 4;
inline constexpr std::uint32_t kHeadWords = 5;
inline constexpr std::uint32_t kRecordWords = 1 + sizeof(Vehicle) / sizeof(std::uint32_t);

/// One thread copies a whole route, so on a GPU it keeps many loads in flight.
QAPX_INLINE void copy_words(std::uint32_t* to, const std::uint32_t* from, std::uint32_t count) {
  constexpr std::uint32_t kAtOnce = kWarpSize > 1 ? 32 : 1;
  for (std::uint32_t first = 0; first < count; first += kAtOnce) {
    std::uint32_t words[kAtOnce];
    QAPX_UNROLL
    for (std::uint32_t k = 0; k < kAtOnce; ++k) words[k] = first + k < count ? from[first + k] : 0;
    QAPX_UNROLL
    for (std::uint32_t k = 0; k < kAtOnce; ++k) {
      if (first + k < count) to[first + k] = words[k];
    }
  }
}

QAPX_INLINE std::uint32_t letter_words(const Queues& queues, Change change) {
  std::uint32_t words = kHeadWords;
  std::uint32_t trip =
      change.kind == Change::entered ? queues.entries[change.index].fresh.first : kNone;
  for (; trip != kNone; trip = queues.vehicles[trip].next) {
    words += kRecordWords + queues.vehicles[trip].route.length;
  }
  return words;
}

QAPX_INLINE void apply_here(const Queues& queues, Change change) {
  const std::uint32_t index = change.index;
  if (change.kind == Change::entered) {
    const std::uint32_t count = queues.entries[index].fresh_count;
    queues.receive(index, queues.take_fresh(index), count);
  } else if (change.kind == Change::left) {
    queues.make_room(index, atomic::plain_swap(&queues.exits[index].freed, 0U));
  } else {
    queues.park(index);
  }
}

/// A link's change is noted once, however many steps pass before its letter is written.
QAPX_INLINE void reserve_letter(const Queues& queues, Change change) {
  queues.letters[atomic::add(&queues.counters->letters, 1U)] = {
      change, atomic::add(&queues.counters->words, letter_words(queues, change))};
}

/// Runs the second phase, as thread `lane` of `lanes`.
QAPX_INLINE void pass_on(const Queues& queues, int turn, std::size_t lane, std::size_t lanes) {
  if (lane == 0) queues.counters->changes[1 - turn] = 0;
  const std::uint32_t count = queues.counters->changes[turn];
  for (std::size_t i = lane; i < count; i += lanes) {
    const Change change = queues.changes[i];
    if (queues.owners == nullptr || queues.addressee(change) == queues.self) {
      apply_here(queues, change);
    } else {
      reserve_letter(queues, change);
    }
  }
}

/// Writes the change's letter, and removes the vehicles that it carries from this part.
QAPX_INLINE void write_letter(const Queues& queues, Change change, std::uint32_t* letter) {
  const std::uint32_t index = change.index;
  std::uint32_t* end = letter + kHeadWords;
  if (change.kind == Change::entered) {
    letter[kNumber] = queues.entries[index].fresh_count;
    for (std::uint32_t trip = queues.take_fresh(index).first; trip != kNone;) {
      const Vehicle vehicle = atomic::plain_swap(queues.vehicles + trip, Vehicle{});
      *end = trip;
      __builtin_memcpy(end + 1, &vehicle, sizeof vehicle);
      copy_words(end + kRecordWords, queues.routes + vehicle.route.first, vehicle.route.length);
      end += kRecordWords + vehicle.route.length;
      trip = vehicle.next;
    }
  } else if (change.kind == Change::left) {
    letter[kNumber] = atomic::plain_swap(&queues.exits[index].freed, 0U);
  } else {
    letter[kNumber] = queues.vehicles[index].due;
  }
  letter[kernels::kLetterSize] = static_cast<std::uint32_t>(end - letter);
  letter[kernels::kLetterAddressee] = queues.addressee(change);
  letter[kKind] = change.kind;
  letter[kIndex] = index;
}

/// Applies the letter that lies at `start` in the pool of routes, where its routes then stay.
QAPX_INLINE void read_letter(const Queues& queues, std::uint32_t start) {
  const std::uint32_t* const letter = queues.routes + start;
  const std::uint32_t index = letter[kIndex];
  if (letter[kKind] == Change::entered) {
    Queue fresh{letter[kHeadWords], kNone};
    for (std::uint32_t at = kHeadWords; at < letter[kernels::kLetterSize];) {
      fresh.last = letter[at];
      Vehicle vehicle;
      __builtin_memcpy(static_cast<void*>(&vehicle), letter + at + 1, sizeof vehicle);
      vehicle.route.first = start + at + kRecordWords;
      queues.vehicles[fresh.last] = vehicle;
      at += kRecordWords + vehicle.route.length;
    }
    queues.receive(index, fresh, letter[kNumber]);
  } else if (letter[kKind] == Change::left) {
    queues.make_room(index, letter[kNumber]);
  } else {
    queues.vehicles[index].due = static_cast<Time>(letter[kNumber]);
    queues.park(index);
  }
}

}  // namespace qapx::traffic::detail
