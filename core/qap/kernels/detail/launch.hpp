#pragma once

#include "qapx/core/portable/launch.hpp"

namespace qapx::qap::detail {

/// `launch_teams`, for any device and also for Device::one_core.
template <unsigned MaxThreads, unsigned MinTeams, class Kernel>
void launch(const Device& device, const char* label, int teams, TeamShape shape,
            const Kernel& kernel) {
  if constexpr (!kWideTeams) {
    if (device.instance().one_core) {
      const Alone alone;
      Team team(alone, nullptr);
      for (int index = 0; index < teams; ++index) kernel(team, index, nullptr);
      return;
    }
  }
  launch_teams<MaxThreads, MinTeams>(device, label, teams, shape, kernel);
}

}  // namespace qapx::qap::detail
