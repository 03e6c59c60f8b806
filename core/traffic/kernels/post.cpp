#include "qapx/core/traffic/simulation/detail/post.hpp"

#include <algorithm>

#include "qapx/core/traffic/simulation/detail/letters.hpp"

namespace qapx::traffic {
namespace detail {
namespace {

constexpr int kPostThreads = 512;
constexpr int kReceiveThreads = 64;

/// The number of steps for which a letter about this link may wait, as neither end would act on it.
///
/// The far end does nothing with a vehicle before it has crossed. The near end, which has not heard
/// of departures, overestimates the load. That matters only once the link seems full. In k steps an
/// approach lets fewer than k / headway + 1 vehicles go. A closed link's vehicles must be reported
/// at once, since that wakes the node, and so decides whether idle time is skipped.
QAPX_INLINE Time lookahead_of(const Queues& queues, Link link, std::uint32_t departures) {
  const Rule rule = queues.rules[link];
  const std::uint32_t load = queues.entries[link].load;
  if (rule.reopens != 0) return load > 0 ? 1 : kNever;
  const Node tail = queues.roads.tails[link];
  const std::uint32_t first = queues.roads.first_in[tail];
  const std::uint32_t end = queues.roads.first_in[tail + 1];
  const double room = 1.0 * rule.storage - load - departures - (end - first);
  if (room <= 0) return 1;
  double inflow = 0;
  for (std::uint32_t k = first; k < end; ++k) {
    const std::int64_t headway = queues.exits[queues.in[k]].headway;
    if (headway == 0) return 1;
    inflow += (1 << kHeadwayShift) / static_cast<double>(headway);
  }
  if (inflow * rule.crossing <= room) return rule.crossing;
  return inflow < room ? static_cast<Time>(room / inflow) : 1;
}

/// One team runs all phases, since a barrier between them is quicker than a launch.
struct PostLetters {
  Queues queues;
  Post post;
  int turn;  ///< The turn of a step whose second phase must run first, or -1.

  static constexpr std::uint64_t kOneLetter = std::uint64_t{1} << 32;

  [[nodiscard]] QAPX_INLINE int place_of(Change change) const {
    return post.places[queues.addressee(change)];
  }

  /// Places each parcel in the outbox, and returns their total words.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t lay_out() const {
    std::uint64_t words = 0;
    for (int k = 0; k < post.neighbours; ++k) {
      const std::uint64_t cursor = atomic::swap(post.cursors + k, std::uint64_t{0});
      const auto letters = static_cast<std::uint32_t>(cursor / kOneLetter);
      const Bundle bundle{words, letters, letters + static_cast<std::uint32_t>(cursor)};
      post.bundles[k] = post.host_bundles[k] = bundle;
      words += round_up<std::uint64_t>(bundle.words, 4);
    }
    return words;
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(Letter letter) const {
    const int place = place_of(letter.change);
    const Bundle bundle = post.bundles[place];
    std::uint32_t* const parcel = post.outbox + bundle.first;
    parcel[atomic::add(post.cursors + place, std::uint64_t{1})] = letter.offset;
    write_letter(queues, letter.change, parcel + bundle.letters + letter.offset);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int, std::byte*) const {
    if (turn >= 0) pass_on(queues, turn, team.rank(), team.size());
    team.barrier();
    const auto letters = static_cast<int>(queues.counters->letters);
    team.each(letters, [&](int i) {
      Letter& letter = queues.letters[i];
      letter.offset =
          static_cast<std::uint32_t>(atomic::add(post.cursors + place_of(letter.change),
                                                 kOneLetter + letter_words(queues, letter.change)));
    });
    // The last threads take the first links, so that this overlaps with the first threads' letters.
    std::int64_t lookahead = kNever;
    for (int i = team.size() - 1 - team.rank(); i < post.cut_links; i += team.size()) {
      const Link link = post.cut[i];
      lookahead = least<std::int64_t>(lookahead, lookahead_of(queues, link, post.departures[link]));
    }
    lookahead = team.min(lookahead);
    const std::uint64_t words = team.sum(team.leads() ? lay_out() : 0);
    if (team.leads()) *post.receipt = {words, static_cast<Time>(lookahead)};
    if (words > post.outbox_words) return;

    team.each(letters, [&](int i) { write(queues.letters[i]); });
    team.barrier();
    team.each(post.neighbours, [&](int k) { post.cursors[k] = 0; });
    if (team.leads()) queues.counters->letters = queues.counters->words = 0;
  }
};

/// A thread reads each letter. Every parcel gets `teams_each` teams.
struct ReceiveLetters {
  static constexpr int kMostParcels = 8;  ///< The most that one launch handles.

  struct Source {
    const std::uint32_t* words;
    std::uint32_t letters;
    std::uint32_t first;  ///< Where its letters go in the pool.
  };

  Queues queues;
  int teams_each;
  Source sources[kMostParcels];

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    Source source = sources[0];
    QAPX_UNROLL  // Indexing by a variable would copy the array to local memory.
        for (int k = 1; k < kMostParcels; ++k) {
      if (k == index / teams_each) source = sources[k];
    }
    const std::uint32_t i = index % teams_each * team.size() + team.rank();
    if (i >= source.letters) return;
    const std::uint32_t offset = source.words[i];
    const std::uint32_t* const letter = source.words + source.letters + offset;
    copy_words(queues.routes + source.first + offset, letter, letter[kernels::kLetterSize]);
    read_letter(queues, source.first + offset);
  }
};

}  // namespace

void post_letters(const Device& device, const State& state, const Post& post,
                  std::optional<int> turn) {
  // One team passes on a small network's changes in less time than a launch takes.
  constexpr Link kMostLinks = 32 * kPostThreads;
  if (turn && state.roads.links > kMostLinks) {
    pass_on_changes(device, state, *turn);
    turn.reset();
  }
  launch_teams<kPostThreads, 1>(device, "qapx::traffic::post_letters", 1,
                                {kWideTeams ? kPostThreads : 1, 0},
                                PostLetters{{state}, post, turn.value_or(-1)});
}

void receive_letters(const Device& device, const State& state,
                     std::span<const qapx::detail::Parcel> parcels, std::uint32_t first) {
  constexpr TeamShape kTeam{kWideTeams ? kReceiveThreads : 1, 0};
  for (auto parcel = parcels.begin(); parcel != parcels.end();) {
    ReceiveLetters kernel{{state}, 0, {}};
    int count = 0;
    for (; parcel != parcels.end() && count < ReceiveLetters::kMostParcels; ++parcel) {
      if (parcel->items == 0) continue;
      const auto letters = static_cast<std::uint32_t>(parcel->items);
      kernel.sources[count++] = {reinterpret_cast<const std::uint32_t*>(parcel->data), letters,
                                 first};
      kernel.teams_each = std::max(kernel.teams_each, divide_up<int>(letters, kTeam.threads));
      first += parcel->bytes / sizeof(std::uint32_t);
    }
    if (count == 0) return;
    launch_teams<kReceiveThreads, 1>(device, "qapx::traffic::receive_letters",
                                     count * kernel.teams_each, kTeam, kernel);
  }
}

void count_departures(const Device& device, const State& state, std::uint32_t first_trip,
                      const Buffer<std::uint32_t>& departures) {
  departures.zero();
  std::uint32_t* const count = departures.data();
  for_each(
      device, "qapx::traffic::count_departures", state.opened - first_trip,
      KOKKOS_LAMBDA(std::size_t i) {
        const Vehicle& vehicle = state.vehicles[first_trip + i];
        const bool waits = vehicle.stage == Stage::scheduled || vehicle.stage == Stage::parked;
        if (waits && vehicle.route.length > 0) {
          atomic::add(count + state.routes[vehicle.route.first], 1U);
        }
      });
}

}  // namespace detail

void kernels::write_letters(const Device& device, const State& state, std::uint32_t count,
                            std::uint32_t* outbox) {
  const Queues queues{state};
  for_each(
      device, "qapx::traffic::write_letters", count, KOKKOS_LAMBDA(std::size_t i) {
        if (i == 0) queues.counters->letters = queues.counters->words = 0;
        detail::write_letter(queues, queues.letters[i].change, outbox + queues.letters[i].offset);
      });
}

void kernels::read_letters(const Device& device, const State& state,
                           const Buffer<std::uint32_t>& starts) {
  const Queues queues{state};
  const std::uint32_t* const start_of = starts.data();
  for_each(
      device, "qapx::traffic::read_letters", starts.size(),
      KOKKOS_LAMBDA(std::size_t i) { detail::read_letter(queues, start_of[i]); });
}

}  // namespace qapx::traffic
