// Runs the launches of kernels that were compiled with QAPX_EMULATED_WARP on fibres.
#include "qapx/core/portable/detail/emulation.hpp"

#include <algorithm>
#include <map>

#include "support/fibre_team.hpp"

namespace qapx::emulation {

using testing::FibreTeam;

int Member::team_rank() { return FibreTeam::running().rank(); }
int Member::team_size() { return FibreTeam::running().size(); }
void Member::team_barrier() { FibreTeam::running().barrier(); }

const std::uint64_t* share(std::uint64_t value) { return FibreTeam::running().share(value); }

/// Teams run forwards and backwards in turn. Scratch starts as a pattern that nothing may depend
/// on, and the pattern must survive beyond its end.
void run_teams(int teams, int threads, int lanes, std::size_t scratch_bytes,
               const std::function<void(int, std::byte*)>& body) {
  constexpr std::byte kPattern{0xff};
  constexpr std::size_t kGuardBytes = 4096;
  static thread_local bool backwards = false;
  static thread_local std::map<int, FibreTeam> by_size;  // New stacks for each launch are slow.
  FibreTeam& team = by_size.try_emplace(threads, threads, lanes).first->second;
  std::vector<std::byte> scratch;
  for (int index = 0; index < teams; ++index) {
    scratch.assign(scratch_bytes + kGuardBytes, kPattern);
    backwards = !backwards;
    team.run(backwards, [&] { body(index, scratch.data()); });
    if (std::count(scratch.end() - kGuardBytes, scratch.end(), kPattern) != kGuardBytes) {
      throw std::logic_error("a team wrote beyond its scratch");
    }
  }
}

}  // namespace qapx::emulation
