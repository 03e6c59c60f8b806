// Sorted arrays and sets of ids, on a device.
#pragma once

#include <initializer_list>

#include "qapx/core/graph/graph.hpp"
#include "qapx/core/portable/loops.hpp"

namespace qapx::graph {

using Key = std::uint64_t;

/// `values` move with their keys, unless there are none.
void sort(const Device& device, Buffer<Key>& keys, Buffer<double>& values);
void sort(const Device& device, Buffer<Key>& keys);

/// Whether keys[i] starts a run of equal keys.
struct StartsRun {
  const Key* keys;

  QAPX_INLINE bool operator()(std::size_t i) const { return i == 0 || keys[i] != keys[i - 1]; }
};

/// The distinct ids of some arrays.
class IdSet {
 public:
  /// Gives the position of a member in `ids`: by one load if the ids are dense, and else by a
  /// search in a short bucket.
  struct Lookup {
    const Id* ids;
    const Index* buckets;
    Id low;
    int shift;

    QAPX_INLINE Index operator()(Id id) const {
      const Index* const bucket = buckets + ((id - low) >> shift);
      if (shift == 0) return bucket[0];
      return bucket[0] + lower_bound(ids + bucket[0], bucket[1] - bucket[0], id);
    }
  };

  IdSet(const Device& device, std::initializer_list<const Buffer<Id>*> arrays);

  /// In rising order.
  [[nodiscard]] const Buffer<Id>& ids() const { return ids_; }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] Lookup lookup() const { return {ids_.data(), buckets_.data(), low_, shift_}; }

  /// The range of `ids` that each part owns.
  [[nodiscard]] Runs runs(const std::vector<Id>& splitters) const;

 private:
  Device device_;
  Buffer<Id> ids_;
  Buffer<Index> buckets_;
  Id low_ = 0;
  int shift_ = 0;
};

}  // namespace qapx::graph
