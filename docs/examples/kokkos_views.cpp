// Counts the hops round a ring of 8 vertices, in Views that never leave the device.
#include <cstdint>
#include <cstdio>
#include <exception>

#include "qapx/kokkos.hpp"

namespace {

void print_hops(const Kokkos::DefaultExecutionSpace& space) {
  constexpr int kCount = 8;
  const Kokkos::View<std::int64_t*> from("from", kCount);
  const Kokkos::View<std::int64_t*> to("to", kCount);
  const Kokkos::View<double*> hops("hops", kCount);
  Kokkos::parallel_for(
      "ring", Kokkos::RangePolicy<>(space, 0, kCount), KOKKOS_LAMBDA(int v) {
        from(v) = v;
        to(v) = (v + 1) % kCount;
      });

  const qapx::Executor executor = qapx::kokkos::executor(space);
  qapx::kokkos::compute(executor, "bfs", {from, to, /*both_ways=*/true}, hops, {.sources = {0}});

  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), hops);
  for (int v = 0; v < kCount; ++v) std::printf("%g%c", host(v), v + 1 < kCount ? ' ' : '\n');
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  print_hops({});
} catch (const std::exception& error) {
  std::fprintf(stderr, "kokkos-views: %s\n", error.what());
  return 1;
}
