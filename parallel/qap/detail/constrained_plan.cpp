#include "qapx/parallel/qap/detail/constrained_plan.hpp"

#include "qapx/core/option_name.hpp"
#include "qapx/parallel/qap/detail/aim.hpp"

namespace qapx::qap::detail {
namespace {

/// Seconds that a proof may have of those that are `left`.
double proof_seconds(const ConstrainedInstance& instance, const Options& options, double left) {
  constexpr int kAlwaysProved = 7;
  constexpr int kOftenProved = 24;
  constexpr int kFewMoves = 6;
  constexpr double kOpenAttempt = 0.5;
  const int m = instance.facilities();
  if (options.exact) return HUGE_VAL;
  if (!is_provable(instance) || options.bound_time == 0) return 0;
  // A caller who sets the searches' length, number or target wants to observe them, so only tiny
  // problems get a proof.
  if (options.iterations || options.searches > 0 || options.runs > 1 || options.target)
    return std::max(m, instance.locations()) <= kAlwaysProved ? kOpenAttempt : 0;
  if (m > kOftenProved && instance.max_moves.value_or(m) > kFewMoves) return 0;
  return options.bound_time.value_or(options.time_limit ? std::min(left / 3, 60.0)
                                                        : options.effort * kOpenAttempt);
}

}  // namespace

void refuse_unsupported(const Options& options, const std::string& obstacle) {
  const auto refuse = [&](bool given, const char* name) {
    if (given) throw InputError("{} does not go with {}", option_name(name), obstacle);
  };
  refuse(options.gap.has_value(), "gap");
  refuse(options.sample, "sample");
  refuse(options.resume != nullptr, "resume");
  refuse(options.checkpoint_interval.has_value(), "checkpoint");
  refuse(options.migration_interval.has_value(), "migration_interval");
  refuse(options.frank_wolfe.has_value(), "frank_wolfe");
  refuse(!options.members.empty(), "members");
  if (options.algorithm.value_or(Algorithm::tabu) != Algorithm::tabu)
    throw InputError("only {} tabu goes with {}", option_name("algorithm"), obstacle);
}

/// The figures come from sweeps on QAPLIB's instances under each kind of constraint.
Params constrained_params(int facilities, const Overrides& given) {
  Overrides overrides = given;
  if (!given.phase) overrides.phase = std::max(16, 3 * facilities);
  if (!given.patience) overrides.patience = 10;
  return resolve_params(Algorithm::tabu, {.size = facilities, .dominance = 1}, {}, overrides);
}

Errand::Limits plan_errand(const ConstrainedInstance& instance, const Options& options,
                           std::uint64_t seed, double now, double end) {
  Errand::Limits limits{
      .seed = seed, .end = end, .proof_seconds = proof_seconds(instance, options, end - now)};
  if (options.iterations) {
    limits.iterations = *options.iterations;
  } else if (!options.time_limit) {
    constexpr double kOpenWork = 5e8;  // Cells that a core rates in about a second.
    const double m = instance.facilities();
    const double usual =
        std::max(4 * m, std::min(100 * m * m, kOpenWork / (m * instance.locations())));
    limits.iterations =
        std::llround(std::ceil(usual * options.effort * (options.target ? kEffortFactor : 1)));
  }
  return limits;
}

}  // namespace qapx::qap::detail
