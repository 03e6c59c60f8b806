// Runs a program. This header holds kernels: include it in files that the GPU compiler sees.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "qapx/core/graph/algorithm.hpp"
#include "qapx/core/graph/plans/contraction.hpp"
#include "qapx/core/graph/plans/detail/intersection.hpp"
#include "qapx/core/graph/plans/detail/reduction.hpp"
#include "qapx/core/graph/plans/repair.hpp"
#include "qapx/core/graph/plans/sweep.hpp"

namespace qapx::graph {
namespace detail {

template <class State, class P>
std::shared_ptr<State> make_state(const Graph& graph, const P& program) {
  graph.require_state(State::kBytesEach);
  return std::make_shared<State>(graph, program);
}

/// Returns the next program's state from the last batch, or else a new one, and whether that
/// state's values may be updated incrementally.
template <class State, class P>
std::pair<std::shared_ptr<State>, bool> recall(const Graph& graph, const P& program,
                                               Memory& memory) {
  std::shared_ptr<void>& slot = memory.next();
  const bool known = slot != nullptr;
  if (!known) slot = make_state<State>(graph, program);
  return {std::static_pointer_cast<State>(slot), known && memory.changes != nullptr};
}

/// Fills `values` from a checkpoint's columns, if there are any, and returns their length.
template <class P>
std::optional<Index> restore(const Graph& graph, Monitor& monitor,
                             const Buffer<ValueOf<P>>& values) {
  if constexpr (Restores<P>) {
    if (const auto columns = monitor.take_columns(); !columns.empty()) {
      const std::vector<Index> rising = graph.vertices.rising.read();
      std::vector<ValueOf<P>> restored(rising.size());
      std::vector<double> row(columns.size());
      for (std::size_t i = 0; i < rising.size(); ++i) {
        for (std::size_t k = 0; k < row.size(); ++k) row[k] = columns[k][i];
        restored[rising[i]] = P::restore(row);
      }
      values.write(restored);
      return graph.vertices.size();
    }
  }
  return std::nullopt;
}

template <class P>
Buffer<ValueOf<P>> run_sweep(const Graph& graph, P& program, Monitor& monitor) {
  Memory* const memory = monitor.memory();
  if (memory == nullptr || !P::kTraits.forgets) {
    const auto arrays = make_state<SweepArrays<P>>(graph, program);
    sweep(graph, program, *arrays, restore<P>(graph, monitor, arrays->values), monitor);
    monitor.note_full_run();
    return arrays->values;
  }
  const auto [arrays, warm] = recall<SweepArrays<P>>(graph, program, *memory);
  sweep(graph, program, *arrays, warm ? std::optional(memory->changes->old_vertices) : std::nullopt,
        monitor);
  if (!warm) ++memory->full_runs;
  return arrays->values;
}

template <class P>
Buffer<ValueOf<P>> run_relaxing(const Graph& graph, const P& program, Monitor& monitor) {
  if (Memory* const memory = monitor.memory()) {
    const auto [repair, warm] = recall<Repair<P>>(graph, program, *memory);
    if (warm && repair->mend(*memory->changes, monitor)) return repair->search().values();
    ++memory->full_runs;
    if constexpr (P::kTraits.spreads) {
      contract(graph, program, repair->search().values(), monitor);
    } else {
      relax(graph, program, repair->search(), monitor);
    }
    return repair->search().values();
  }
  if constexpr (P::kTraits.spreads) {
    // With several parts, the exchange of changed values needs two more copies.
    const std::size_t copies = graph.part.peers.count() > 1 ? 3 : 1;
    graph.require_state(copies * sizeof(ValueOf<P>) + sizeof(Index));
    Buffer<ValueOf<P>> values(graph.part.device, "qapx::graph::values", graph.forward.slots);
    contract(graph, program, values, monitor);
    return values;
  } else {
    const auto search = make_state<LocalSearch<P>>(graph, program);
    relax(graph, program, *search, monitor);
    return search->values();
  }
}

}  // namespace detail

/// Runs the program under the fastest plan that its traits allow, and returns the values by local
/// index. The graph must have been built for `needs_of<P>()`. If the monitor has a memory, the last
/// batch's values are updated incrementally where that is possible and cheaper. Collective.
template <class P>
Buffer<ValueOf<P>> run(const Graph& graph, P program, Monitor& monitor) {
  if constexpr (P::kTraits.reduces) {
    return detail::run_reducing(graph, program, monitor);
  } else if constexpr (P::kTraits.intersects) {
    return detail::run_intersecting(graph, program, monitor);
  } else if constexpr (Relaxes<P>) {
    return detail::run_relaxing(graph, program, monitor);
  } else {
    return detail::run_sweep(graph, program, monitor);
  }
}

/// pick(value) for each own vertex, by rising id.
template <class T, class Value, class Pick>
static Buffer<T> read_out(const Graph& graph, const Buffer<Value>& values, const Pick& pick) {
  Buffer<T> column(graph.part.device, "qapx::graph::column", graph.vertices.size());
  T* const out = column.data();
  const Value* const value = values.data();
  const Index* const rising = graph.vertices.rising.data();
  for_each(
      graph.part.device, "qapx::graph::read_out", column.size(),
      KOKKOS_LAMBDA(std::size_t i) { out[i] = pick(value[rising[i]]); });
  return column;
}

template <class P>
concept HasSource = requires(P program) {
  program.source = Id{};
};
template <class P>
concept Reports = requires {
  &P::report;
};

namespace detail {

template <class P>
struct Report {
  P program;

  QAPX_INLINE auto operator()(const ValueOf<P>& value) const {
    if constexpr (Reports<P>) {
      return program.report(value);
    } else {
      return value;
    }
  }
};

struct Lane {
  int k;

  template <class T, int N>
  QAPX_INLINE T operator()(const Lanes<T, N>& lanes) const {
    return lanes.at[k];
  }
};

}  // namespace detail

/// Runs `program` once, or once for each source if it has a `source`, and outputs each result.
template <class P>
void run_each(const Graph& graph, P program, const Settings& settings, Monitor& monitor,
              const Outlet& outlet) {
  const std::size_t count = HasSource<P> ? settings.sources.size() : 1;
  for (std::size_t i = 0; i < count && !monitor.interrupted(); ++i) {
    if constexpr (HasSource<P>) program.source = settings.sources[i];
    outlet.column(
        read_out<double>(graph, run(graph, program, monitor), detail::Report<P>{program}));
  }
}

/// The same for a program that takes a batch of `sources`. The last source pads the last batch.
template <class P>
void run_batches(const Graph& graph, P program, const Settings& settings, Monitor& monitor,
                 const Outlet& outlet) {
  const std::vector<Id>& sources = settings.sources;
  const std::size_t width = std::size(program.sources.at);
  for (std::size_t first = 0; first < sources.size() && !monitor.interrupted(); first += width) {
    const std::size_t count = std::min(width, sources.size() - first);
    for (std::size_t k = 0; k < width; ++k) {
      program.sources.at[k] = sources[first + std::min(k, count - 1)];
    }
    const auto values = run(graph, program, monitor);
    for (std::size_t k = 0; k < count; ++k) {
      outlet.column(read_out<double>(graph, values, detail::Lane{static_cast<int>(k)}));
    }
  }
}

/// Makes an algorithm of one program. All the program's members except `source` must have defaults.
template <class P>
Algorithm algorithm_of(std::string_view name, std::string_view summary,
                       Algorithm::Yields yields = Algorithm::Yields::values) {
  return {name,
          summary,
          needs_of<P>(),
          HasSource<P> ? Algorithm::Sources::needed : Algorithm::Sources::none,
          P::kTraits.weighted ? Algorithm::Weights::if_present : Algorithm::Weights::never,
          yields,
          P::kTraits.monotone || P::kTraits.intersects,
          [](const Graph& graph, const Settings& settings, Monitor& monitor, const Outlet& outlet) {
            run_each(graph, P{}, settings, monitor, outlet);
          }};
}

}  // namespace qapx::graph
