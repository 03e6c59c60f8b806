// Scores and decompositions on one CPU core. The loops are compiled once for each instruction set,
// and picked at run time.
#pragma once

#include <cstddef>
#include <string_view>

#include "qapx/core/sst/math/batch.hpp"
#include "qapx/core/sst/svd.hpp"

namespace qapx::sst {

/// Ranges of tasks that start at multiples of this fill whole vectors.
inline constexpr int kMostLanes = 16;

/// A loop does the tasks from `begin` to `end` in `memory`, which is aligned to 64 bytes, and
/// returns the bytes that it needs. To ask for that size, call it with an empty range and no
/// memory.
template <class Work>
using Loop = std::size_t (*)(const Work& work, int begin, int end, std::byte* memory);

struct Loops {
  const char* name;
  Loop<Batch> ika;
  Loop<Batch> exact;
  Loop<SvdBatch<float>> single_svd;
  Loop<SvdBatch<double>> double_svd;

  [[nodiscard]] Loop<Batch> of(const Batch& batch) const {
    return batch.settings.method == Method::ika ? ika : exact;
  }
  [[nodiscard]] Loop<SvdBatch<float>> of(const SvdBatch<float>&) const { return single_svd; }
  [[nodiscard]] Loop<SvdBatch<double>> of(const SvdBatch<double>&) const { return double_svd; }
};

/// `name` is one of `instruction_set_names()`.
const Loops& loops_for(std::string_view name);

/// The loops for the widest instruction set of this CPU, or for the one that the environment
/// variable QAPX_SIMD names.
const Loops& chosen_loops();

/// At least `bytes` for a loop. They are the calling thread's until its next call.
std::byte* thread_memory(std::size_t bytes);

template <class Work>
void run_loop(const Loops& loops, const Work& work, int begin, int end) {
  const Loop<Work> loop = loops.of(work);
  loop(work, begin, end, thread_memory(loop(work, 0, 0, nullptr)));
}

}  // namespace qapx::sst
