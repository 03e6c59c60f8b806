// `ika` in two kernels. A team takes each score through the Lanczos process. The eigenproblem that
// is left has no work to share, so the second kernel gives each a single thread.
#pragma once

#include "qapx/core/sst/math/hankel.hpp"
#include "qapx/core/sst/math/krylov.hpp"

namespace qapx::sst {

struct IkaBatch {
  Batch batch;
  float* bidiagonals;  ///< Stored by entry and then by task, so that the threads' loads coalesce.

  QAPX_INLINE void finish(int task) const {
    const int steps = batch.settings.steps();
    double entries[2 * kMostSteps] = {};
    for (int k = 0; k < 2 * steps; ++k) entries[k] = bidiagonal(task, k);
    Spectrum<double> spectrum[1];
    spectrum[0].start({entries, steps});
    Spectrum<double>::solve(spectrum);
    batch.scores[task] = spectrum[0].score(batch.settings.rank);
  }

  [[nodiscard]] QAPX_INLINE float& bidiagonal(int task, int k) const {
    return bidiagonals[static_cast<std::size_t>(k) * batch.tasks + task];
  }
};

class IkaWork {
 public:
  QAPX_INLINE IkaWork(const IkaBatch& work, Workspace& memory)
      : work_(work),
        slots_(memory.take<double>(kMostWarps)),
        memory_(work.batch.settings, memory) {}

  template <class Member>
  QAPX_INLINE void run(const Team<Member>& team, int task) const {
    const Samples samples(team, slots_, work_.batch, task);
    TeamProduct product;
    Krylov<TeamProduct, Member>(team, work_.batch.settings, memory_, product).run([&](Side side) {
      team.each(memory_.samples, [&](int i) {
        memory_.x[i] =
            i < work_.batch.settings.length() ? static_cast<float>(samples.at(side, i)) : 0;
      });
      team.barrier();
    });
    team.each(2 * memory_.steps, [&](int k) { work_.bidiagonal(task, k) = memory_.result[k]; });
  }

 private:
  const IkaBatch& work_;
  double* slots_;
  KrylovMemory<TeamProduct> memory_;
};

}  // namespace qapx::sst
