#include "qapx/core/graph/kernels/sorting.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define QAPX_DEVICE_SORT
#include <Kokkos_Sort.hpp>
#endif

namespace qapx::graph {
namespace {

using Arrays = std::initializer_list<const Buffer<Id>*>;

Buffer<Id> distinct_by_marking(const Device& device, Arrays arrays, Id low, std::size_t span) {
  const Buffer<std::uint8_t> marks(device, "qapx::graph::marks", span);
  marks.zero();
  std::uint8_t* const mark = marks.data();
  for (const Buffer<Id>* array : arrays) {
    const Id* const ids = array->data();
    // Threads that race here all write 1.
    for_each(
        device, "qapx::graph::mark", array->size(),
        KOKKOS_LAMBDA(std::size_t i) { mark[ids[i] - low] = 1; });
  }
  const auto marked = KOKKOS_LAMBDA(std::size_t i) { return mark[i] != 0; };
  Buffer<Id> distinct(device, "qapx::graph::ids",
                      sum_of<std::size_t>(device, "qapx::graph::count", span, marked));
  Id* const out = distinct.data();
  select(
      device, "qapx::graph::distinct", span, marked,
      KOKKOS_LAMBDA(std::size_t i, std::size_t at) { out[at] = low + i; });
  return distinct;
}

Buffer<Id> distinct_by_sorting(const Device& device, Arrays arrays, std::size_t total) {
  Buffer<Id> joined(device, "qapx::graph::joined", total);
  Id* to = joined.data();
  for (const Buffer<Id>* array : arrays) {
    const Id* const from = array->data();
    for_each(
        device, "qapx::graph::join", array->size(),
        KOKKOS_LAMBDA(std::size_t i) { to[i] = from[i]; });
    to += array->size();
  }
  sort(device, joined);
  const StartsRun first{joined.data()};
  Buffer<Id> distinct(device, "qapx::graph::ids",
                      sum_of<std::size_t>(device, "qapx::graph::count", total, first));
  Id* const out = distinct.data();
  select(
      device, "qapx::graph::distinct", total, first,
      KOKKOS_LAMBDA(std::size_t i, std::size_t at) { out[at] = first.keys[i]; });
  return distinct;
}

/// The least of the ids, each with the bits of `flip` inverted.
Id least_id(const Device& device, Arrays arrays, Id flip) {
  Id result = ~Id{0};
  for (const Buffer<Id>* array : arrays) {
    const Id* const ids = array->data();
    const auto flipped = KOKKOS_LAMBDA(std::size_t i) { return ids[i] ^ flip; };
    result = std::min(result, least_of<Id>(device, "qapx::graph::least", array->size(), flipped));
  }
  return result;
}

void fill_buckets(const Device& device, const Buffer<Index>& buckets, const Buffer<Id>& members,
                  Id low, int shift) {
  Index* const bucket = buckets.data();
  const Id* const ids = members.data();
  const std::size_t size = members.size();
  const std::size_t last = buckets.size() - 1;
  if (shift == 0) {  // Only members' buckets are read.
    for_each(
        device, "qapx::graph::buckets", size,
        KOKKOS_LAMBDA(std::size_t i) { bucket[ids[i] - low] = i; });
    return;
  }
  for_each(
      device, "qapx::graph::buckets", buckets.size(), KOKKOS_LAMBDA(std::size_t b) {
        bucket[b] = b == last ? size : lower_bound<Id>(ids, size, low + (b << shift));
      });
}

}  // namespace

#if defined(QAPX_DEVICE_SORT)

void sort(const Device& device, Buffer<Key>& keys, Buffer<double>& values) {
  const Space& space = device.instance().space;
  const Kokkos::View<Key*, Space> key_view(keys.data(), keys.size());
  const Kokkos::View<double*, Space> value_view(values.data(), values.size());
#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_ROCTHRUST)
  // Without Thrust, Kokkos launches kernels of its own.
  const auto lock = qapx::detail::lock_launches();
#endif
  device.make_current();  // Thrust allocates and launches on the current GPU, whatever the stream.
  if (values.size() == 0) {
    Kokkos::sort(space, key_view);
  } else {
    Kokkos::Experimental::sort_by_key(space, key_view, value_view);
  }
}

#else

// A radix sort over the bits that vary. Kokkos 3.4 has no sort by key, and that of later versions
// is a comparison sort.
void sort(const Device& device, Buffer<Key>& keys, Buffer<double>& values) {
  constexpr int kDigitBits = 11;
  constexpr Key kDigit = (Key{1} << kDigitBits) - 1;
  device.fence();
  const std::size_t count = keys.size();
  Key varying = 0;
  for (const Key key : std::span(keys.data(), count)) varying |= key ^ keys.data()[0];
  Buffer<Key> spare_keys(device, "qapx::graph::sort", count);
  Buffer<double> spare_values(device, "qapx::graph::sort", values.size());
  while (varying != 0) {
    const int shift = std::countr_zero(varying);
    varying &= ~(kDigit << shift);
    const Key* const from = keys.data();
    Key* const to = spare_keys.data();
    const double* const from_values = values.data();
    double* const to_values = spare_values.data();
    std::vector<std::size_t> next(kDigit + 1);
    for (std::size_t i = 0; i < count; ++i) ++next[from[i] >> shift & kDigit];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t at = next[from[i] >> shift & kDigit]++;
      to[at] = from[i];
      if (to_values != nullptr) to_values[at] = from_values[i];
    }
    std::swap(keys, spare_keys);
    std::swap(values, spare_values);
  }
}

#endif

void sort(const Device& device, Buffer<Key>& keys) {
  Buffer<double> none(device);
  sort(device, keys, none);
}

IdSet::IdSet(const Device& device, Arrays arrays)
    : device_(device), ids_(device), buckets_(device) {
  std::size_t total = 0;
  for (const Buffer<Id>* array : arrays) total += array->size();
  if (total == 0) return;
  low_ = least_id(device, arrays, 0);
  const Id reach = ~least_id(device, arrays, ~Id{0}) - low_;
  ids_ = reach / 8 < total ? distinct_by_marking(device, arrays, low_, reach + 1)
                           : distinct_by_sorting(device, arrays, total);
  while ((reach >> shift_) / 8 >= size()) ++shift_;
  buckets_ = Buffer<Index>(device, "qapx::graph::buckets", (reach >> shift_) + 2);
  fill_buckets(device, buckets_, ids_, low_, shift_);
}

Runs IdSet::runs(const std::vector<Id>& splitters) const {
  const Buffer<Id> bounds(device_, "qapx::graph::splitters", splitters);
  Id* const bound = bounds.data();
  const Id* const members = ids_.data();
  const std::size_t count = size();
  for_each(
      device_, "qapx::graph::runs", splitters.size(),
      KOKKOS_LAMBDA(std::size_t i) { bound[i] = lower_bound(members, count, bound[i]); });
  Runs runs{0};
  for (const Id position : bounds.read()) runs.push_back(position);
  runs.push_back(count);
  return runs;
}

}  // namespace qapx::graph
