// qapx traffic simulate --iterations
#include "qapx/app/options.hpp"
#include "qapx/app/traffic/detail/actions.hpp"
#include "qapx/io/traffic/detail/checkpoints.hpp"
#include "qapx/traffic.hpp"

namespace qapx::app::detail {

Exit run_learning(const Invocation& call, const TrafficOptions& options, const Executor& executor,
                  const traffic::Scenario& scenario, std::optional<TrafficOutcome>& outcome) {
  const Checkpointing& files = options.checkpointing;
  traffic::Experience resumed;
  traffic::LearningOptions wanted{options.learning.value(), options.planning, &resumed};
  call.world.on_root([&] {
    const std::uint64_t fingerprint =
        io::detail::learning_fingerprint(scenario, options.planning, wanted.settings.time_bin);
    if (files.from)
      resumed =
          io::detail::experience_of(io::read_checkpoint(*files.from), *files.from, fingerprint);
    wanted.progress = [&](const traffic::Census& census) { outcome->note(census); };
    wanted.day = [&](const std::vector<traffic::Day>& days) { outcome->note(days); };
    wanted.checkpoint_interval = files.interval;
    if (!files.to) return;
    wanted.checkpoint = [&, fingerprint](const traffic::Experience& known) {
      outcome->attempt(
          [&] { io::write_checkpoint(*files.to, io::detail::to_checkpoint(known, fingerprint)); });
    };
  });
  const traffic::LearningResult result = traffic::learn(executor, scenario, wanted);
  Exit exit = Exit::done;
  call.world.on_root([&] {
    exit = outcome->finish(result);
    if (exit != Exit::done || !given(call, "gap")) return;
    if (result.days.back().relative_gap < wanted.settings.gap) return;
    call.warn(fmt::format("the relative gap of {:g} was not reached", wanted.settings.gap));
    exit = Exit::target_missed;
  });
  return exit;
}

}  // namespace qapx::app::detail
