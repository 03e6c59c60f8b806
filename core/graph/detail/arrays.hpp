// Arrays that are made on a device from a function of the index.
#pragma once

#include "qapx/core/graph/graph.hpp"
#include "qapx/core/portable/loops.hpp"

namespace qapx::graph::detail {

template <class T>
static void fill(const Device& device, const Buffer<T>& values, T value) {
  T* const out = values.data();
  for_each(
      device, "qapx::graph::fill", values.size(), KOKKOS_LAMBDA(std::size_t i) { out[i] = value; });
}

template <class T>
Buffer<T> zeros(const Device& device, const char* label, std::size_t count) {
  Buffer<T> values(device, label, count);
  values.zero();
  return values;
}

/// value(i) for each i below `count`.
template <class T, class Value>
static Buffer<T> tabulate(const Device& device, const char* label, std::size_t count,
                          const Value& value) {
  Buffer<T> values(device, label, count);
  T* const out = values.data();
  for_each(
      device, label, count, KOKKOS_LAMBDA(std::size_t i) { out[i] = value(i); });
  return values;
}

/// values[i] for each i in `indices`.
template <class T, class I>
static Buffer<T> gather(const Device& device, const T* values, const Buffer<I>& indices) {
  const I* const index = indices.data();
  return tabulate<T>(
      device, "qapx::graph::gather", indices.size(),
      KOKKOS_LAMBDA(std::size_t i) { return values[index[i]]; });
}

/// Queues out[indices[i]] = values[i] for each of `values`.
template <class T>
static void scatter(const Device& device, const Buffer<T>& values, const Index* indices, T* out) {
  const T* const value = values.data();
  for_each(
      device, "qapx::graph::scatter", values.size(),
      KOKKOS_LAMBDA(std::size_t i) { out[indices[i]] = value[i]; });
}

/// Those i below `count` for which keep(i) holds, in rising order.
template <class Keep>
static Buffer<Index> indices_where(const Device& device, std::size_t count, const Keep& keep) {
  Buffer<Index> indices(device, "qapx::graph::indices",
                        sum_of<std::size_t>(device, "qapx::graph::count", count, keep));
  Index* const out = indices.data();
  select(
      device, "qapx::graph::indices", count, keep,
      KOKKOS_LAMBDA(std::size_t i, std::size_t at) { out[at] = i; });
  return indices;
}

/// The sum of length(j) over all j below i, for each i up to and including `count`.
template <class Length>
static Buffer<Offset> offsets_of(const Device& device, std::size_t count, const Length& length) {
  Buffer<Offset> offsets(device, "qapx::graph::offsets", count + 1);
  Offset* const offset = offsets.data();
  exclusive_scan(
      device, "qapx::graph::offsets", count + 1,
      KOKKOS_LAMBDA(std::size_t i)->Offset { return i < count ? length(i) : 0; },
      KOKKOS_LAMBDA(std::size_t i, std::size_t before) { offset[i] = before; });
  return offsets;
}

/// The greatest of 0 and each count(i), once the device has found it.
template <class Count>
static Offset greatest_of(const Device& device, std::size_t size, const Count& count) {
  return ~least_of<Offset>(
      device, "qapx::graph::greatest", size,
      KOKKOS_LAMBDA(std::size_t i) { return ~Offset{count(i)}; });
}

template <class T>
T last_of(const Buffer<T>& values) {
  return values.read(values.size() - 1, 1).front();
}

/// Converts boundaries between rows into boundaries between their items, by looking up `offsets`.
template <class T>
Runs runs_at(const Device& device, const Buffer<T>& offsets, const Runs& rows) {
  const auto items =
      gather(device, offsets.data(), Buffer<std::size_t>(device, "qapx::graph::runs", rows)).read();
  return {items.begin(), items.end()};
}

/// All parts' values, in the order of the parts, on every part. Collective.
template <class T>
static Buffer<T> all_gather(const Part& part, const Buffer<T>& values) {
  const int parts = part.peers.count();
  if (parts == 1) return values;
  const std::size_t count = values.size();
  Runs out;
  for (int q = 0; q <= parts; ++q) out.push_back(q * count);
  const T* const value = values.data();
  const Buffer<T> copies = tabulate<T>(
      part.device, "qapx::graph::copies", out.back(),
      KOKKOS_LAMBDA(std::size_t i) { return value[i % count]; });
  return exchange(part, copies, out, part.peers.incoming(out));
}

}  // namespace qapx::graph::detail
