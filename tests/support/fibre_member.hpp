// A team member whose folds run on fibres, in code that is otherwise compiled for the host.
#pragma once

#include <bit>

#include "qapx/core/portable/fold.hpp"

#include "support/fibre_team.hpp"

namespace qapx::testing {

template <int WarpSize>
struct Fibre {
  static int team_rank() { return FibreTeam::running().rank(); }
  static int team_size() { return FibreTeam::running().size(); }
  static void team_barrier() { FibreTeam::running().barrier(); }
};

/// Calls body(team) on each thread. The team has no slots, and so no `min` or `sum`.
template <int WarpSize, class Body>
void on_fibres(int threads, bool backwards, const Body& body) {
  const Fibre<WarpSize> member;
  FibreTeam(threads, WarpSize).run(backwards, [&] { body(Team(member, nullptr)); });
}

}  // namespace qapx::testing

template <int WarpSize>
struct qapx::Warp<qapx::testing::Fibre<WarpSize>> {
  static constexpr int kSize = WarpSize;

  template <class T>
  static T read(T value, int from) {
    const std::uint64_t* const lanes =
        testing::FibreTeam::running().share(std::bit_cast<std::uint64_t>(double{value}));
    return static_cast<T>(std::bit_cast<double>(lanes[from % kSize]));
  }
};
