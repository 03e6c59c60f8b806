// The two ways in which a batch runs the usual tabu search: a team for each, or a thread for each.
#pragma once

#include "qapx/core/qap/kernels/detail/shapes.hpp"
#include "qapx/core/qap/search/detail/triangle.hpp"

namespace qapx::qap::detail {

/// What differs from one problem's searches to another's.
template <class Setup>
struct BatchEntry {
  Setup setup;
  Params params;
  std::int64_t first_search;
};

template <class Shape>
struct TeamEach {
  using Search = TabuSearchKernel<typename Shape::Deltas, Shape::kAlwaysScratch>;
  static constexpr int kSearches = 1;  ///< The searches that one team runs.
  static constexpr int kLeastSteps = 1;

  Search common;
  const BatchEntry<typename Shape::Deltas::Setup>* entries;
  int searches;

  static TeamPlan plan(const MethodRequest& request) { return plan_teams<Shape>(request); }

  /// The search of a walker, on the tables of its problem.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Search search_of(int walker) const {
    const int problem = walker / searches;
    Search own = common;
    own.setup = entries[problem].setup;
    own.params = entries[problem].params;
    own.slice.first_search = entries[problem].first_search - problem * searches;
    own.slice.members = 1;
    return own;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int walker, std::byte* scratch) const {
    search_of(walker)(team, walker, scratch);
  }
};

/// One warp, whose lanes each run a search of one problem with up to N facilities.
template <int N>
struct ThreadShape {
  static constexpr int kThreads = qapx::detail::whole_warps(1);
  static constexpr int kTeams = 1;  ///< How many fit the scratch depends on the GPU.
  static constexpr bool kAlwaysScratch = true;
  using Deltas = Triangle<N, kThreads>;

  static std::vector<Pair> tiles(int) { return {}; }
  static bool small(const Model&) { return false; }
  static std::vector<std::byte> pack(const Model&) { return {}; }

  static typename Deltas::Setup setup(const Tables<std::int32_t>& tables, PackedFlows,
                                      const Pair*) {
    return {tables};
  }

  /// The triangles, and a copy of the tables.
  static std::size_t scratch(int terms) {
    return sizeof(std::int32_t) * (Deltas::kWords * kThreads + (2 * terms + 1) * N * N);
  }
};

/// A team of one thread. Unlike Team<Alone> on a GPU, it sums nothing across the warp.
struct OneThread : Team<Alone> {
  QAPX_INLINE explicit OneThread(const Alone& alone) : Team<Alone>(alone, nullptr) {}

  QAPX_INLINE static Cost sum(Cost value) { return value; }
};

template <int N>
struct ThreadEach : TeamEach<ThreadShape<N>> {
  using Shape = ThreadShape<N>;
  static constexpr int kSearches = Shape::kThreads;
  static constexpr int kLeastSteps = 4 * N;  ///< Each launch first builds the triangles again.

  static TeamPlan plan(const MethodRequest& request) {
    return {request.device, kSearches, 32 * kSearches, Shape::scratch(request.model.terms), true};
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte* scratch) const {
    const int walker = index * kSearches + team.rank();
    auto search = this->search_of(walker);
    Arena shared(scratch);
    search.words = shared.take<std::uint32_t>(Shape::Deltas::kWords * kSearches) + team.rank();
    search.words_each = 0;
    copy_tables(team, search.setup.tables, shared);
    team.barrier();

    // The GPU interleaves its threads' own arrays, so a warp's accesses to these coalesce.
    alignas(16) Gene genes[TabuGenes::kParts * N];
    alignas(16) std::byte workspace[sizeof(LiveWalker) + 2 * N * sizeof(Gene) + 3 * 16];
    Gene* const stored = search.slice.genes_of(walker);
    const int count = search.slice.genes_each;
    const Alone alone;
    OneThread thread(alone);
    thread.copy(genes, stored, count);
    search.slice.genes = genes;
    search.slice.genes_each = 0;
    search.slice.walkers[walker].built = 0;
    search(thread, walker, workspace);
    thread.copy(stored, genes, count);
  }

 private:
  /// Points `tables` to their copy in scratch, whose pitch is N.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_tables(Team& team, Tables<std::int32_t>& tables,
                                                      Arena& shared) {
    const auto copy = [&](const std::int32_t* from, int terms) {
      auto* const to = shared.take<std::int32_t>(terms * N * N);
      team.each(from == nullptr ? 0 : terms * N * N,
                [&](int k) { to[k] = from[tables.index(k / (N * N), k / N % N, k % N)]; });
      return to;
    };
    const std::int32_t* const linears = copy(tables.linears, 1);
    tables.linears = tables.linears == nullptr ? nullptr : linears;
    tables.flows = copy(tables.flows, tables.terms);
    tables.distances = copy(tables.distances, tables.terms);
    tables.pitch = N;
  }
};

}  // namespace qapx::qap::detail
