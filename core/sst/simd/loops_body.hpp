// The loops of loops.hpp, for the vector width that the including file is compiled for. Every
// template is given a type of this file or a vector of that width, so no wide instruction leaks
// into other files.
//
// `ika` puts a score in each lane, which leaves no sum across lanes and no unaligned load. The
// Jacobi method spreads a column over the lanes instead, so that one matrix fills the cache.
#pragma once

#include "qapx/core/sst/math/decompose.hpp"
#include "qapx/core/sst/math/hankel.hpp"
#include "qapx/core/sst/math/krylov.hpp"
#include "qapx/core/sst/simd/fourier.hpp"
#include "qapx/core/sst/simd/loops.hpp"

namespace qapx::sst {
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces)

#if defined(__AVX512F__)
constexpr int kLanes = 16;
#elif defined(__AVX2__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif

using Floats __attribute__((vector_size(4 * kLanes))) = float;
using Doubles __attribute__((vector_size(4 * kLanes))) = double;

struct Solo : Alone {};

class LaneProduct {
 public:
  using Real = Floats;
  // Ten sums, five weights and a sample fill the 16 registers of AVX2.
  static constexpr int kBlock = 5;
  static constexpr int kTile = 10;

  LaneProduct(const Settings& settings, Workspace& memory)
      : length_(settings.length()), fourier_(transform_size(settings), memory) {}

  void start() { fourier_.find_twiddles(); }

  void prepare(const Real* x) {
    if (fourier_.size() > 0) fourier_.prepare(x, length_);
  }

  __attribute__((noinline)) void operator()(const Team<Solo>& team, const Real* x, const Real* v,
                                            int inner, Real* y, int outer) {
    if (fourier_.size() > 0) return fourier_.multiply(v, inner, y, outer, round_up(outer, kTile));
    hankel_product<kBlock, kTile / kBlock>(team, x, v, inner, y, outer);
  }

 private:
  /// The size of the Fourier transform, or 0 where the direct product is faster.
  static int transform_size(const Settings& settings) {
    constexpr int kButterflyCost = 9;
    const int size = Fourier<Real>::size_for(settings.length());
    const int cost = kButterflyCost * size * __builtin_ctz(size);
    return cost < settings.window * settings.columns ? size : 0;
  }

  int length_;
  Fourier<Real> fourier_;
};

/// The scores of `count` lanes. A vector of floats makes two of doubles.
inline void finish_lanes(const Settings& settings, const Floats* result, int count,
                         double* scores) {
  constexpr int kHalf = kLanes / 2;
  Spectrum<Doubles> halves[2];
  for (int half = 0; half < 2; ++half) {
    Doubles entries[2 * kMostSteps];
    for (int k = 0; k < 2 * settings.steps(); ++k) {
      for (int lane = 0; lane < kHalf; ++lane) entries[k][lane] = result[k][half * kHalf + lane];
    }
    halves[half].start({entries, settings.steps()});
  }
  Spectrum<Doubles>::solve(halves);
  const Doubles found[2] = {halves[0].score(settings.rank), halves[1].score(settings.rank)};
  for (int lane = 0; lane < count; ++lane) scores[lane] = found[lane / kHalf][lane % kHalf];
}

inline std::size_t ika_loop(const Batch& batch, int begin, int end, std::byte* bytes) {
  Workspace workspace{.slab = Arena(bytes)};
  const KrylovMemory<LaneProduct> memory(batch.settings, workspace);
  LaneProduct product(batch.settings, workspace);
  const Solo solo;
  const Team team(solo, nullptr);
  if (begin < end) product.start();
  for (int first = begin; first < end; first += kLanes) {
    const int count = least(kLanes, end - first);
    Samples samples[kLanes];
    for (int lane = 0; lane < count; ++lane) samples[lane] = {team, nullptr, batch, first + lane};
    Krylov(team, batch.settings, memory, product).run([&](Side side) {
      for (int i = 0; i < memory.samples; ++i) memory.x[i] = Floats{};
      for (int lane = 0; lane < count; ++lane) {
        for (int i = 0; i < batch.settings.length(); ++i) {
          memory.x[i][lane] = static_cast<float>(samples[lane].at(side, i));
        }
      }
    });
    finish_lanes(batch.settings, memory.result, count, batch.scores + first);
  }
  return workspace.slab.used();
}

template <class Worker, class Work>
std::size_t jacobi_loop(const Work& work, int begin, int end, std::byte* bytes) {
  Workspace workspace{.slab = Arena(bytes)};
  const Worker worker(work, workspace);
  const Solo solo;
  const Team team(solo, nullptr);
  for (int task = begin; task < end; ++task) worker.run(team, task);
  return workspace.slab.used();
}

constexpr Loops make_loops(const char* name) {
  return {name, ika_loop, jacobi_loop<ExactWork<Doubles>>, jacobi_loop<SvdWork<float, Floats>>,
          jacobi_loop<SvdWork<double, Doubles>>};
}

}  // namespace
}  // namespace qapx::sst
