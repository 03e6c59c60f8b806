#include "qapx/app/solve/detail/input.hpp"

#include <cmath>
#include <random>

#include "qapx/app/detail/overwrite.hpp"
#include "qapx/app/outputs.hpp"
#include "qapx/io/qap/checkpoint.hpp"
#include "qapx/parallel/qap/detail/resume.hpp"

namespace qapx::app::detail {
namespace {

/// Refuses outputs that cannot be written, or that would overwrite an input or one another.
void check_outputs(const Invocation& call, const SolveOptions& options, FileRoles& files) {
  files.input("--start", options.start);
  files.store("--log", options.log);
  files.store("--checkpoint", options.checkpoint);
  files.input("--resume", options.resume);
  files.release("--start");
  files.output("-o", options.output);
  files.output("--support", call.get<std::string>("support"));
}

}  // namespace

std::unique_ptr<Subject> load_to_solve(const Invocation& call, const SolveOptions& options,
                                       FileRoles& files, int largest_dense) {
  auto subject = std::make_unique<Subject>(load_subject(call, options.instance, largest_dense));
  files.input("the instance", options.instance);
  add_inputs(call, files);
  subject->check_output(call);
  files.input_option("profile");
  return subject;
}

SolveInput::SolveInput(const Invocation& call, const SolveOptions& options, const Load& load)
    : seed(options.seed.value_or(std::random_device{}())), time_limit(options.spec.time_limit) {
  FileRoles files(call);
  std::optional<io::Checkpoint> saved;  // It is read only once, since it may be a pipe.
  if (options.resume) saved = io::read_checkpoint(*options.resume);
  subject = load(files, saved);
  check_outputs(call, options, files);
  const std::string conflict =
      options.checkpoint ? checkpoint_conflict(call, "qap", subject->fingerprint()) : "";
  if (!conflict.empty()) throw InputError("{}", conflict);
  if (options.start) warm_start = subject->read_start(call, *options.start);
  if (options.resume && saved) {
    resume = io::unpack_qap_checkpoint(std::move(*saved), *options.resume, subject->fingerprint());
    qap::detail::require_same_course(*options.resume,
                                     library_options(options, options.solver, nullptr), *resume);
    seed = resume->seed;
    if (options.default_time_limit)
      time_limit += resume->proof ? qap::kNoTimeLimit : resume->seconds;
    if (resume->seconds >= time_limit) {
      call.warn(fmt::format("{} has run for {:.3g} s already; raise --time-limit to go on",
                            *options.resume, resume->seconds));
    }
  }
}

qap::Options library_options(const SolveOptions& options, const parallel::SolverSetup& setup,
                             const SolveInput* input) {
  const qap::RunSpec& spec = options.spec;
  qap::Options wanted{.target = options.target,
                      .gap = options.gap,
                      .stop_at_best_known = options.use_best_known,
                      .seed = options.seed,
                      .algorithm = setup.algorithm,
                      .parameters = qap::parse_overrides(setup.settings),
                      .searches = setup.searches,
                      .runs = options.runs,
                      .sample = spec.goal.race == qap::Race::none,
                      .tuning = {setup.load, setup.launch, setup.teams},
                      .members = options.members,
                      .exact = options.exact,
                      .proof_memory = options.proof_memory,
                      .top = options.top,
                      .apart = options.apart};
  if (options.default_time_limit) wanted.longest_sample = kLongestSample;
  if (!options.default_bound_time) wanted.bound_time = options.bound_time;
  wanted.time_limit = input != nullptr ? input->time_limit : spec.time_limit;
  if (spec.goal.iterations != qap::kForever) wanted.iterations = spec.goal.iterations;
  if (options.checkpoint) wanted.checkpoint_interval = spec.checkpoint_interval;
  if (std::isfinite(spec.migration_interval)) wanted.migration_interval = spec.migration_interval;
  if (input == nullptr) return wanted;
  wanted.seed = input->seed;
  wanted.start = input->warm_start;
  if (input->resume) wanted.resume = &*input->resume;
  return wanted;
}

}  // namespace qapx::app::detail
