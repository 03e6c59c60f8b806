// qapx for a program that uses Kokkos itself: on its execution-space instance, and in its Views.
// Link qapx::kokkos too.
//
// The work is queued behind what the instance already has, and is complete when a call returns.
// Views are in the instance's memory space, and are never written unless they are results.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include "qapx/core/portable/loops.hpp"
#include "qapx/parallel/detail/in_place.hpp"
#include "qapx/qap.hpp"

namespace qapx::kokkos {

/// An executor with which any call of the library runs on `space`. Keep it for many calls, and
/// destroy it before Kokkos ends.
inline Executor executor(const Space& space) { return Executor(Device::adopt({space})); }

namespace detail {

template <class View>
constexpr bool kAccessible =
    Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible;

inline const Device& device_of(const Executor& executor) {
  return executor.devices().slots().front().device;
}

/// The memory of a View, which must be contiguous and row-major.
template <class T, class View>
std::span<T> span_of(const View& view, const char* name) {
  using Value = typename View::value_type;
  static_assert(kAccessible<View>, "the View must be in the memory of the execution space");
  static_assert(sizeof(Value) == sizeof(T) && std::is_integral_v<Value> == std::is_integral_v<T>,
                "ids must be integers of 64 bits, and all else doubles");
  if (!view.span_is_contiguous() || (view.extent(1) > 1 && view.stride(1) != 1)) {
    throw InputError("{} must be contiguous, and in LayoutRight if it has columns", name);
  }
  return {reinterpret_cast<T*>(view.data()), view.size()};
}

struct IsOutside {
  const double* values;
  double low;

  QAPX_INLINE std::size_t operator()(std::size_t i) const {
    return values[i] >= low && values[i] <= 0x1.fffffffffffffp1023 ? 0 : 1;
  }
};

/// Whether all values are finite, and at least `low`.
inline bool all_from(const Device& device, std::span<const double> values, double low) {
  return sum_of<std::size_t>(device, "qapx::check", values.size(), IsOutside{values.data(), low}) ==
         0;
}

template <class From, class To>
struct WriteColumn {
  const From* from;
  To* to;
  std::size_t stride;

  QAPX_INLINE void operator()(std::size_t i) const { to[i * stride] = static_cast<To>(from[i]); }
};

/// Writes the columns of a graph algorithm into a View, one after another.
template <class Values>
struct ColumnWriter {
  const Device& device;
  const Values& values;
  std::size_t& column;

  template <class T>
  void operator()(const Buffer<T>& found) const {
    if (column == values.extent(1)) throw InputError("the result has more than {} columns", column);
    auto* const first = values.data() + (column > 0 ? column * values.stride(1) : 0);
    for_each(device, "qapx::graph::write", values.extent(0),
             WriteColumn<T, typename Values::value_type>{found.data(), first, values.stride(0)});
    device.fence();  // The column may be freed next.
    ++column;
  }
};

template <class View>
qap::Values to_values(const Space& space, const View& view) {
  using Entry =
      std::conditional_t<std::is_integral_v<typename View::value_type>, std::int64_t, double>;
  space.fence();
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  Matrix<Entry> matrix(static_cast<int>(view.extent(0)), static_cast<int>(view.extent(1)));
  for (int i = 0; i < matrix.rows(); ++i) {
    for (int j = 0; j < matrix.columns(); ++j) matrix(i, j) = static_cast<Entry>(host(i, j));
  }
  return matrix;
}

}  // namespace detail

/// Solves the QAP of two matrices, and writes the location of each facility. The host reads the
/// matrices once, since the searches need them symmetrised and packed.
template <class Flow, class Distance, class Locations>
qap::Result solve(const Executor& executor, const Flow& flow, const Distance& distance,
                  const Locations& locations, const qap::Options& options = {}) {
  const Space& space = detail::device_of(executor).instance().space;
  if (locations.extent(0) != flow.extent(0)) {
    throw InputError("there are {} locations to write, and {} facilities", locations.extent(0),
                     flow.extent(0));
  }
  qap::Instance instance;
  instance.flow = detail::to_values(space, flow);
  instance.distance = detail::to_values(space, distance);
  qap::Result result = qap::solve(executor, instance, options);
  const auto host = Kokkos::create_mirror_view(locations);
  for (std::size_t i = 0; i < host.extent(0); ++i) host(i) = result.assignment[i];
  Kokkos::deep_copy(space, locations, host);
  space.fence();
  return result;
}

/// Edges between the vertices 0 to n - 1. The Views must outlive it.
struct Edges : parallel::detail::DeviceEdges {
  template <class Ids>
  Edges(const Ids& from, const Ids& to, bool both_ways = false)
      : DeviceEdges{detail::span_of<const graph::Id>(from, "sources"),
                    detail::span_of<const graph::Id>(to, "targets"),
                    {},
                    both_ways} {}

  template <class Ids, class Weights, class = typename Weights::value_type>
  Edges(const Ids& from, const Ids& to, const Weights& amounts, bool both_ways = false)
      : Edges(from, to, both_ways) {
    weights = detail::span_of<const double>(amounts, "weights");
  }
};

/// Runs a graph algorithm on edges in the caller's Views. `values` may have any layout. It has a
/// row for each vertex, and a column for each column of the result: one for each source, or two for
/// `hits`.
template <class Values>
graph::Convergence compute(const Executor& executor, std::string_view algorithm, const Edges& edges,
                           const Values& values, const graph::Options& options = {}) {
  static_assert(detail::kAccessible<Values>,
                "the View must be in the memory of the execution space");
  const Device& device = detail::device_of(executor);
  if (!detail::all_from(device, edges.weights, 0))
    throw InputError("weights must be finite, and 0 or more");
  std::size_t column = 0;
  const detail::ColumnWriter<Values> write{device, values, column};
  return parallel::detail::compute_in_place(executor, algorithm, edges, values.extent(0), options,
                                            {write, write, [](const std::vector<double>&) {}});
}

/// Writes the change score of each sample, or NaN until the window has filled. Both Views have a
/// row for each moment, and may have a column for each stream.
template <class Samples, class Scores>
void score(const Executor& executor, const Samples& samples, const Scores& scores, int window,
           const sst::Choices& choices = {}) {
  const auto input = detail::span_of<const double>(samples, "samples");
  if (samples.extent(0) != scores.extent(0) || samples.size() != scores.size())
    throw InputError("the scores must have the shape of the samples");
  if (!detail::all_from(detail::device_of(executor), input, -0x1.fffffffffffffp1023))
    throw InputError("the samples must be finite");
  parallel::detail::score_in_place(executor, input, samples.extent(1),
                                   detail::span_of<double>(scores, "scores"), window, choices);
}

}  // namespace qapx::kokkos
