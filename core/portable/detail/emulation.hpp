// What the tests supply to host code that they compile with QAPX_EMULATED_WARP, the width of a
// warp. launch_teams then runs whole teams, and the warp functions exchange values between their
// threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace qapx::emulation {

/// Stands for the thread that is running.
struct Member {
  static int team_rank();
  static int team_size();
  static void team_barrier();
};

/// Runs body(index, scratch) on each thread of each team, with warps of `lanes` threads.
void run_teams(int teams, int threads, int lanes, std::size_t scratch_bytes,
               const std::function<void(int, std::byte*)>& body);

/// An all-gather within the warp: returns the `value` of each lane. The array is valid until the
/// next call.
const std::uint64_t* share(std::uint64_t value);

}  // namespace qapx::emulation
