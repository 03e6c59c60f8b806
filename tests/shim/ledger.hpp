// Which of the pretended cards owns each stream, event and block, and what a card may do with them.
// It needs no CUDA, so that every build tests it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>

namespace qapx::shim {

inline constexpr int kCards = 4;

/// Each check returns its complaint, or an empty text.
class Ledger {
 public:
  /// No GPU maps an address with this bit. It lies in a word's top bytes, so where a small member
  /// and stale padding look like a pointer, setting it changes only the padding.
  static constexpr std::uint64_t kPoison = std::uint64_t{1} << 48;

  void add_handle(const void* handle, int card) {
    const std::scoped_lock lock(mutex_);
    handles_[handle] = card;
  }

  /// The card of a stream or an event. The default streams are those of the `current` card.
  [[nodiscard]] int card_of(const void* handle, int current) const {
    const std::scoped_lock lock(mutex_);
    const auto found = handles_.find(handle);
    return found == handles_.end() ? current : found->second;
  }

  /// Peer access does not reach a block from a stream's pool.
  void add_block(const void* start, std::size_t bytes, int card, bool pooled = false) {
    const std::scoped_lock lock(mutex_);
    blocks_[reinterpret_cast<std::uintptr_t>(start)] = {bytes, card, pooled};
  }

  void forget(const void* handle_or_block) {
    const std::scoped_lock lock(mutex_);
    handles_.erase(handle_or_block);
    blocks_.erase(reinterpret_cast<std::uintptr_t>(handle_or_block));
  }

  /// None for host memory.
  [[nodiscard]] std::optional<int> owner_of(const void* memory) const {
    const std::scoped_lock lock(mutex_);
    const Block* const block = find(reinterpret_cast<std::uintptr_t>(memory));
    return block == nullptr ? std::nullopt : std::optional(block->card);
  }

  /// False if it was enabled before.
  bool enable_peer(int card, int peer) {
    const std::scoped_lock lock(mutex_);
    const bool fresh = !peers_[card][peer];
    peers_[card][peer] = true;
    return fresh;
  }

  [[nodiscard]] std::string check_stream(const void* stream, int current) const {
    const int card = card_of(stream, current);
    if (card == current) return {};
    return "the stream is " + name(card) + "'s, but " + name(current) + " is current";
  }

  [[nodiscard]] std::string check_record(const void* event, const void* stream, int current) const {
    const int card = card_of(stream, current);
    const int owner = card_of(event, card);
    if (owner == card) return {};
    return "the event is " + name(owner) + "'s, but the stream is " + name(card) + "'s";
  }

  /// CUDA copies between any memories, but nothing orders a copy on a third card's stream.
  [[nodiscard]] std::string check_copy(const void* to, const void* from, int card) const {
    const std::optional<int> target = owner_of(to);
    const std::optional<int> source = owner_of(from);
    if ((!target && !source) || target == card || source == card) return {};
    return "a stream of " + name(card) + " copies from " + (source ? name(*source) : "the host") +
           " to " + (target ? name(*target) : "the host");
  }

  [[nodiscard]] std::string check_fill(const void* memory, int card) const {
    const std::optional<int> owner = barred_owner(reinterpret_cast<std::uintptr_t>(memory), card);
    return owner ? "a stream of " + name(card) + " fills memory of " + name(*owner) : "";
  }

  /// Poisons and lists the words that point to memory which `card` cannot reach. They may be mere
  /// padding or stale: only a kernel that faults on one has misused it.
  [[nodiscard]] std::string poison(std::span<std::byte> argument, const std::string& what,
                                   int card) const {
    std::string list;
    for (std::size_t at = 0; at + 8 <= argument.size(); at += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, &argument[at], 8);
      const std::optional<int> owner = barred_owner(word, card);
      if (!owner) continue;
      word |= kPoison;
      std::memcpy(&argument[at], &word, 8);
      list += "\n  " + what + ", offset " + std::to_string(at) + ", points into " + name(*owner);
    }
    return list;
  }

  static std::string name(int card) { return "card " + std::to_string(card); }

 private:
  struct Block {
    std::size_t bytes;
    int card;
    bool pooled;
  };

  [[nodiscard]] const Block* find(std::uintptr_t address) const {
    auto block = blocks_.upper_bound(address);
    if (block == blocks_.begin()) return nullptr;
    --block;
    return address - block->first < block->second.bytes ? &block->second : nullptr;
  }

  [[nodiscard]] std::optional<int> barred_owner(std::uintptr_t address, int card) const {
    const std::scoped_lock lock(mutex_);
    const Block* const block = find(address);
    if (block == nullptr || block->card == card) return std::nullopt;
    return peers_[card][block->card] && !block->pooled ? std::nullopt : std::optional(block->card);
  }

  mutable std::mutex mutex_;
  std::map<const void*, int> handles_;
  std::map<std::uintptr_t, Block> blocks_;
  bool peers_[kCards][kCards] = {};
};

}  // namespace qapx::shim
