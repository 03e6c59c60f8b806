// Finding the same link in two versions of a network. A link's id may be no more than its row
// number, so a link is identified by the ids of its ends and its position among parallel links.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "qapx/core/detail/text_hash.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/traffic/network.hpp"

namespace qapx::io::detail {

using Key = std::int64_t;

/// Checkpoints hold these hashes, so they must not change.
inline Key key_of(std::string_view first, std::string_view second) {
  using qapx::detail::hash_text;
  return static_cast<Key>(hash_text(hash_text(first.size(), first), second));
}

/// `ends(link)` is the `key_of` its ends.
template <class Ends>
std::vector<Key> link_keys(std::size_t links, const Ends& ends) {
  std::unordered_map<Key, std::uint32_t> turns;
  std::vector<Key> keys;
  keys.reserve(links);
  for (traffic::Link link = 0; link < links; ++link) {
    const Key key = ends(link);
    keys.push_back(static_cast<Key>(subkey(key, turns[key]++)));
  }
  return keys;
}

/// The position in `keys` of each of the `sought`, or kNone.
inline std::vector<std::uint32_t> positions_of(const std::vector<Key>& sought,
                                               const std::vector<Key>& keys) {
  std::unordered_map<Key, std::uint32_t> known;
  for (std::uint32_t k = 0; k < keys.size(); ++k) known.emplace(keys[k], k);
  std::vector<std::uint32_t> positions;
  positions.reserve(sought.size());
  for (const Key key : sought) {
    const auto found = known.find(key);
    positions.push_back(found == known.end() ? traffic::kNone : found->second);
  }
  return positions;
}

}  // namespace qapx::io::detail
