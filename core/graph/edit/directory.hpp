#pragma once

#include <optional>
#include <vector>

#include "qapx/core/graph/graph.hpp"

namespace qapx::graph {

/// A part's own vertices, on the host.
class Directory {
 public:
  explicit Directory(const Vertices& vertices);

  [[nodiscard]] const std::vector<Id>& rising_ids() const { return ids_; }
  [[nodiscard]] int owner(Id id) const;

  /// Inline, so that the cache misses of a batch's look-ups overlap.
  [[nodiscard]] std::optional<Index> find(Id id) const {
    if (ids_.empty() || id < ids_.front() || id > ids_.back()) return std::nullopt;
    const bool gapless = ids_.back() - ids_.front() == ids_.size() - 1;
    if (gapless) return indices_[id - ids_.front()];
    const Index index = search(id);
    return index == kNone ? std::nullopt : std::optional(index);
  }

  /// Gives the next free indices to the sorted ids `fresh`, here and in `vertices`, whose device
  /// arrays must have room for them.
  void add(const std::vector<Id>& fresh, Vertices& vertices);

 private:
  static constexpr Index kNone = ~Index{0};

  [[nodiscard]] Index search(Id id) const;

  std::vector<Id> splitters_;
  std::vector<Id> ids_;
  std::vector<Index> indices_;
};

/// Copies `values` to the start of a new, zero-padded array with capacity `room`.
template <class T>
Buffer<T> with_room(const Device& device, const Buffer<T>& values, std::size_t room) {
  std::vector<T> padded = values.read();
  padded.resize(room);
  return Buffer<T>(device, "qapx::graph::vertex_table", padded).first(values.size());
}

}  // namespace qapx::graph
