// Several teams that share one search, whose deltas would not fit the registers of one.
//
// Each team runs the whole search on copies of its own, but holds only a share of the tiles and
// computes only a share of the matrix-vector product. So the teams synchronise twice in an
// iteration: to gather that product, and to agree on the best swap. They communicate through words
// of device memory, each of which carries its round's number beside its value, so that no fence is
// needed.
#pragma once

#include <cstdint>
#include <thread>

#include "qapx/core/portable/team.hpp"
#include "qapx/core/qap/search/tables.hpp"

namespace qapx::qap::detail {

/// How a GPU's teams share the searches of one size.
struct ClusterPlan {
  static constexpr int kSide = 8;
  /// The threads of a multiprocessor that have registers for one tile each.
  static constexpr int kUnitThreads = 512;
  static constexpr int kLargestAlone = 248;
  static constexpr int kMostParts = 32;

  /// Plans for a GPU with `units` multiprocessors. It picks the split that runs the most searches
  /// at once, and among those the one with the fewest teams.
  ClusterPlan(int n, int units, int warp) {
    constexpr int kFewestThreads = 192;  // Fewer take too long over the rows that each team stages.
    const int blocks = divide_up(n, kSide);
    const int tiles = blocks * (blocks + 1) / 2;
    for (int tried = divide_up(tiles, kUnitThreads); tried <= kMostParts; ++tried) {
      const int each = round_up(divide_up(tiles, tried), warp);
      if (parts > 0 && (each < kFewestThreads || 2 * each < n)) break;
      if (units * (kUnitThreads / each) / tried <= searches) continue;
      parts = tried;
      threads = each;
      searches = units * (kUnitThreads / each) / tried;
    }
  }

  int parts = 0;  ///< Teams of a search; 0 if the device is too small for one.
  int threads = 0;
  int searches = 0;
};

/// Stands in for a Team. Only `min_of_all` and `gather` involve the other teams.
template <class Base>
class Cluster : public Base {
 public:
  /// The number of words through which a cluster communicates. They must be 0 at first.
  static constexpr QAPX_INLINE int mail_words(int parts, int entries) {
    return 4 * parts + entries;
  }

  /// `sums` has a word for each of the team's threads, and `genes` room for a walker's.
  QAPX_INLINE Cluster(const Base& team, int part, int parts, std::uint64_t* mail,
                      std::uint32_t* sums, Gene* genes)
      : Base(team), part_(part), parts_(parts), mail_(mail), sums_(sums), genes_(genes) {}

  [[nodiscard]] QAPX_INLINE int part() const { return part_; }

  /// Where the share of a part starts among `count` items.
  [[nodiscard]] QAPX_INLINE int share_start(int count, int part) const {
    return count * part / parts_;
  }

  /// The first team works on the walker's own genes, and the others on copies.
  QAPX_INLINE Gene* own_genes(Gene* genes, int count) const {
    if (part_ == 0) return genes;
    this->copy(genes_, genes, count);
    this->barrier();
    return genes_;
  }

  /// The least of the teams' values, each of which is the same on all its threads.
  QAPX_INLINE std::uint64_t min_of_all(std::uint64_t value) {
    // Calls alternate between two sets of words, so the next one cannot overwrite what a slow team
    // has yet to read.
    ++round_;
    turn_ = 2 * parts_ - turn_;
    std::uint64_t* const words = mail_ + turn_;
    if (this->leads()) {
      post(words + 2 * part_, static_cast<std::uint32_t>(value >> 32));
      post(words + 2 * part_ + 1, static_cast<std::uint32_t>(value));
    }
    this->each(parts_, [&](int other) {
      if (other != part_) value = least(value, await_two(words + 2 * other));
    });
    return this->min(value);
  }

  /// Calls take(k, entry) for all `count` entries of a vector. This team computes a share of them,
  /// each as the sum of piece(k, p, pieces) over all p. A `min_of_all` must come between two calls.
  template <class Piece, class Take>
  QAPX_INLINE void gather(int count, Piece&& piece, Take&& take) {
    ++round_;
    std::uint64_t* const words = mail_ + 4 * parts_;
    const int first = share_start(count, part_);
    const int own = share_start(count, part_ + 1) - first;
    if (const int pieces = this->size() / own; pieces > 1) {
      const int rank = this->rank();
      if (rank < own * pieces) sums_[rank] = piece(first + rank % own, rank / own, pieces);
      this->barrier();
      this->each(own, [&](int k) {
        std::uint32_t sum = 0;
        for (int p = 0; p < pieces; ++p) sum += sums_[p * own + k];
        post(words + first + k, sum);
      });
    } else {
      this->each(own, [&](int k) { post(words + first + k, piece(first + k, 0, 1)); });
    }
    this->each(count, [&](int k) {
      std::uint64_t word = 0;
      while (!arrived(word = load(words + k))) pause();
      take(k, static_cast<std::uint32_t>(word));
    });
  }

 private:
  QAPX_INLINE static std::uint64_t load(const std::uint64_t* word) {
    return *static_cast<const volatile std::uint64_t*>(word);
  }

  QAPX_INLINE static void pause() {
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
    std::this_thread::yield();
#endif
  }

  QAPX_INLINE void post(std::uint64_t* word, std::uint32_t value) const {
    *static_cast<volatile std::uint64_t*>(word) = std::uint64_t{round_} << 32 | value;
  }

  [[nodiscard]] QAPX_INLINE bool arrived(std::uint64_t word) const { return word >> 32 == round_; }

  QAPX_INLINE std::uint64_t await_two(const std::uint64_t* words) const {
    for (;; pause()) {
      const std::uint64_t high = load(words);
      const std::uint64_t low = load(words + 1);
      if (arrived(high) && arrived(low)) return high << 32 | static_cast<std::uint32_t>(low);
    }
  }

  int part_;
  int parts_;
  std::uint64_t* mail_;
  std::uint32_t* sums_;
  Gene* genes_;
  std::uint32_t round_ = 0;
  int turn_ = 0;
};

template <class AnyTeam>
inline constexpr bool kIsCluster = false;
template <class Base>
inline constexpr bool kIsCluster<Cluster<Base>> = true;

}  // namespace qapx::qap::detail
