#include "qapx/core/sst/kernels/teams.hpp"

#include <algorithm>
#include <stdexcept>

#include "qapx/core/portable/detail/whole_warps.hpp"
#include "qapx/core/portable/loops.hpp"
#include "qapx/core/sst/math/decompose.hpp"
#include "qapx/core/sst/math/ika.hpp"
#include "qapx/core/sst/simd/loops.hpp"

namespace qapx::sst {
namespace {

constexpr int kUnitThreads = 1024;  // Threads on a multiprocessor, so that each has 64 registers.
constexpr int kLanczosThreads = 256;
constexpr int kJacobiThreads = 32 * kMostWarps;
static_assert(kMostWarps >= kFoldSlots);

/// Only as many teams are launched as can run at once. Each loops over tasks, and reuses its one
/// slab of device memory.
template <class Worker, class Work>
struct TeamKernel {
  Work work;
  int tasks;
  int teams;
  std::size_t room;
  std::size_t slab;
  std::byte* slabs;

  template <class Member>
  QAPX_INLINE void operator()(const Team<Member>& team, int index, std::byte* scratch) const {
    Workspace memory{room, Arena(scratch), Arena(slabs + index * slab)};
    const Worker worker(work, memory);
    for (int task = index; task < tasks; task += teams) worker.run(team, task);
  }
};

template <class T>
void reserve(const Device& device, const char* label, Buffer<T>& buffer, std::size_t size) {
  if (buffer.size() >= size) return;
  device.fence();  // A kernel may still use the old one.
  buffer = Buffer<T>(device, label, size);
}

/// A team has about `threads` threads. That depends on the work alone, and so does every result.
template <class Worker, int MostThreads, class Work>
void launch(const Device& device, const char* label, const Work& work, int tasks, int most_tasks,
            int threads, Buffer<std::byte>& slabs) {
  constexpr std::size_t kMostSlabBytes = std::size_t{1} << 30;
  constexpr int kTeams = kUnitThreads / MostThreads;
  Workspace sizer{device.traits().scratch_room(MostThreads, kTeams)};
  const Worker sized(work, sizer);
  const TeamShape shape{kWideTeams ? std::min(qapx::detail::whole_warps(threads), MostThreads) : 1,
                        sizer.scratch.used()};
  const std::size_t slab = round_up<std::size_t>(sizer.slab.used() + 1, 128);
  const int most_teams = std::min({most_tasks, shape.resident(device.traits(), kUnitThreads),
                                   static_cast<int>(kMostSlabBytes / slab)});
  reserve(device, "qapx::sst::slabs", slabs, slab * most_teams);
  const int teams = std::min(tasks, most_teams);
  launch_teams<MostThreads, kTeams>(
      device, label, teams, shape,
      TeamKernel<Worker, Work>{work, tasks, teams, sizer.room, slab, slabs.data()});
}

int jacobi_threads(int columns) { return kPairThreads * divide_up(columns, 2); }

struct RitzKernel {
  IkaBatch work;
  QAPX_INLINE void operator()(std::size_t task) const { work.finish(static_cast<int>(task)); }
};

/// Each thread gets one run of tasks, in multiples of `grain`.
template <class Work>
void share_among_threads(const Device& device, const char* label, const Work& work, int tasks,
                         int grain) {
  const Loops& loops = chosen_loops();
  const int share = round_up(divide_up(tasks, device.traits().units), grain);
  const auto run = [&](std::size_t part) {
    const int begin = static_cast<int>(part) * share;
    run_loop(loops, work, begin, std::min(tasks, begin + share));
  };
  if constexpr (kOnGpu) {
    throw std::logic_error("a GPU has no host threads");
  } else {
    for_each(device, label, divide_up(tasks, share), run);
    device.fence();  // `run` refers to this frame.
  }
}

}  // namespace

TeamQueue::TeamQueue(const Device& device, int most_tasks)
    : device_(device), most_tasks_(most_tasks), slabs_(device), bidiagonals_(device) {}

void TeamQueue::score(const Batch& batch) {
  const Settings& settings = batch.settings;
  if (settings.method == Method::exact) {
    launch<ExactWork<>, kJacobiThreads>(device_, "qapx::sst::exact", batch, batch.tasks,
                                        most_tasks_, jacobi_threads(settings.columns), slabs_);
    return;
  }
  reserve(device_, "qapx::sst::bidiagonals", bidiagonals_,
          std::size_t{2} * settings.steps() * most_tasks_);
  const IkaBatch work{batch, bidiagonals_.data()};
  const int tiles = divide_up(std::max(settings.window, settings.columns), TeamProduct::kTile);
  launch<IkaWork, kLanczosThreads>(device_, "qapx::sst::lanczos", work, batch.tasks, most_tasks_,
                                   tiles, slabs_);
  for_each(device_, "qapx::sst::ritz", batch.tasks, RitzKernel{work});
}

void score_on_threads(const Device& device, const Batch& batch) {
  share_among_threads(device, "qapx::sst::scores", batch, batch.tasks,
                      batch.settings.method == Method::ika ? kMostLanes : 1);
}

template <class T>
void batched_svd(const Device& device, const SvdBatch<T>& batch) {
  const int side = std::min(batch.rows, batch.columns);
  if (side < 1 || std::max(batch.rows, batch.columns) > kMostSvdSide) {
    throw std::invalid_argument("batched_svd takes matrices with sides from 1 to 1024");
  }
  if (batch.count <= 0) return;
  if constexpr (kWideTeams) {
    Buffer<std::byte> slabs(device);
    launch<SvdWork<T>, kJacobiThreads>(device, "qapx::sst::svd", batch, batch.count, batch.count,
                                       jacobi_threads(side), slabs);
    device.fence();
  } else {
    share_among_threads(device, "qapx::sst::svd", batch, batch.count, 1);
  }
}

template void batched_svd(const Device&, const SvdBatch<float>&);
template void batched_svd(const Device&, const SvdBatch<double>&);

}  // namespace qapx::sst
