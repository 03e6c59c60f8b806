#include <algorithm>

#include "qapx/core/qap/constrained/detail/pool.hpp"
#include "qapx/core/qap/constrained/detail/tabu.hpp"
#include "qapx/core/qap/kernels/detail/launch.hpp"
#include "qapx/core/stopwatch.hpp"

namespace qapx::qap::detail {
namespace {

constexpr int kThreads = 256;
constexpr int kTeams = 3;
constexpr double kLaunchSeconds = 2e-3;

TeamShape shape_for(const ConstrainedShape& shape) {
  constexpr int kRowsOfWarp = 16;
  const int warps = divide_up(shape.m, kRowsOfWarp);
  return {kWideTeams ? std::min(kThreads, warps * kDeviceWarpSize) : 1, 0};
}

std::size_t memory_each(const ConstrainedShape& shape, int references) {
  Arena counter;
  const TabuMemory counted(counter, shape, references);
  return counter.used();
}

struct AdvanceConstrained {
  ConstrainedTables tables;
  TabuPlan plan;
  std::int64_t first;
  int steps;
  ConstrainedWalker* walkers;
  int* best;
  std::byte* memory;
  std::size_t bytes_each;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, int index, std::byte*) const {
    Arena arena(memory + index * bytes_each);
    ConstrainedWalker& me = walkers[index];
    ConstrainedTabu<Team> search(team, tables, plan, first + index, me,
                                 {arena, tables, tables.reference_count},
                                 best + std::size_t(index) * tables.m);
    for (int step = 0; step < steps && !plan.is_over(me); ++step) search.step();
  }
};

}  // namespace

int ConstrainedPool::resident(const DeviceTraits& device, const ConstrainedShape& shape) {
  return shape_for(shape).resident(device, kThreads * kTeams);
}

std::size_t ConstrainedPool::bytes_per_search(const ConstrainedShape& shape, int references) {
  return memory_each(shape, references) + sizeof(ConstrainedWalker) + shape.m * sizeof(int);
}

ConstrainedPool::ConstrainedPool(const Device& device, const ConstrainedProblem& problem,
                                 int references, std::int64_t first, int count)
    : device_(device),
      problem_(problem),
      most_references_(references),
      first_(first),
      tables_(problem.tables()),
      references_(device, "qapx::qap::references", std::size_t(references) * tables_.m),
      differences_(device, "qapx::qap::differences", references),
      start_(device, "qapx::qap::start", tables_.m),
      walkers_(device, "qapx::qap::walkers", count),
      best_(device, "qapx::qap::best", std::size_t(count) * tables_.m),
      memory_(device, "qapx::qap::gains", count * memory_each(tables_, references)) {
  if (!device.traits().is_gpu()) return;  // The threads of a CPU share the problem's own arrays.
  const auto upload = [&]<class T>(const std::vector<T>& values) {
    const auto bytes = std::as_bytes(std::span(values));
    arrays_.emplace_back(device, "qapx::qap::tables", bytes.size()).write(bytes);
    return reinterpret_cast<const T*>(arrays_.back().data());
  };
  tables_ = ConstrainedProblem::with_arrays(problem, [&](const auto&... arrays) {
    return ConstrainedTables{problem.shape, upload(arrays)..., 0};
  });
}

void ConstrainedPool::start(const TabuPlan& plan, const Assignment& start) {
  references_.write(problem_.references);
  differences_.write(problem_.differences);
  tables_.references = references_.data();
  tables_.differences = differences_.data();
  tables_.reference_count = static_cast<int>(problem_.differences.size());
  start_.write(start);
  plan_ = plan;
  plan_.start = start.empty() ? nullptr : start_.data();
  walkers_.zero();
  seen_.assign(walkers_.size(), {});
}

bool ConstrainedPool::advance(std::int64_t horizon) {
  const Stopwatch watch;
  plan_.horizon = horizon;
  launch<kThreads, kTeams>(
      device_, "qapx::qap::constrained_tabu", static_cast<int>(walkers_.size()), shape_for(tables_),
      AdvanceConstrained{tables_, plan_, first_, static_cast<int>(steps_), walkers_.data(),
                         best_.data(), memory_.data(), memory_each(tables_, most_references_)});
  seen_ = walkers_.read();
  if (std::ranges::all_of(seen_, [&](const auto& me) { return plan_.is_over(me); })) return false;
  steps_ = std::clamp(steps_ * std::clamp(kLaunchSeconds / watch.seconds(), 0.5, 4.0), 1.0, 1e5);
  return true;
}

Assignment ConstrainedPool::best_layout(int index) const {
  return best_.read(std::size_t(index) * tables_.m, tables_.m);
}

}  // namespace qapx::qap::detail
