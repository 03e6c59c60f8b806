#include "qapx/core/qap/exact/detail/worker.hpp"

#include <cmath>

namespace qapx::qap::detail {

Worker::Worker(const Root& root, Frontier& frontier, WorkerSetup setup)
    : root_(root), frontier_(frontier), setup_(std::move(setup)), misses_(root.size() + 1) {}

void Worker::step(const GiveUp& give_up) {
  auto taken = frontier_.take(static_cast<int>(jobs_.size()), std::max(1, setup_.capacity));
  uncharged_ = {};
  for (auto& [ticket, node] : taken) admit(jobs_.emplace_back(ticket, std::move(node)), give_up);
  std::map<int, std::vector<Job*>> batches;
  for (Job& job : jobs_) {
    if (job.relaxation) batches[job.node.depth()].push_back(&job);
  }
  for (const auto& [depth, batch] : batches) advance(batch, give_up);
  jobs_.remove_if([](const Job& job) { return job.is_finished; });
}

/// The budget for enumerating a node: about the time that its DNN bound would take. Less is spent
/// unconditionally at depths where enumeration keeps failing.
Effort Worker::effort_at(int depth) const {
  constexpr double kIterations = 30;
  constexpr double kWithoutDnn = 0.02;
  constexpr double kGpuLaunches = 3e-5;
  constexpr double kGpuStart = 0.5;  // The seconds that a GPU's libraries take to load.
  if (setup_.capacity == 0) return {kWithoutDnn * setup_.effort, kWithoutDnn * setup_.effort};
  const DeviceTraits& device = setup_.device.traits();
  double seconds = kIterations * (DnnSolver::iteration_seconds(device, root_.size() - depth) +
                                  (device.is_gpu() ? kGpuLaunches : 0));
  if (depth == 0) seconds = 10 * seconds + (device.is_gpu() ? kGpuStart : 0);
  seconds *= setup_.effort;
  return {seconds, seconds / (depth == 0 ? 64 : std::min(128, 4 << std::min(misses_[depth], 8)))};
}

bool Worker::can_relax(const Problem& problem) {
  if (setup_.capacity == 0 || !has_relaxation(problem)) return false;
  try {
    if (!solver_) solver_.emplace(setup_.device, root_, setup_.capacity);
  } catch (const qapx::detail::LibraryMissing& missing) {
    handicap_ = missing.what();
    setup_.capacity = 0;
  }
  return solver_.has_value();
}

void Worker::admit(Job& job, const GiveUp& give_up) {
  if (give_up()) return;
  if (job.node.bound > frontier_.cutoff()) return finish(job, {});
  Subproblem part = subproblem(root_.problem(), job.node.pins);
  const int depth = job.node.depth();
  const Enumerated tried =
      enumerate(part.problem, frontier_.cutoff(), root_.step(), effort_at(depth), give_up);
  if (tried.found) frontier_.offer(part.complete(tried.best));
  job.node.bound = std::max(job.node.bound, root_.round_up(tried.bound));
  frontier_.raise(job.ticket, job.node.bound);
  misses_[depth] = tried.finished ? misses_[depth] / 2 : misses_[depth] + 1;
  if (!tried.finished && !give_up() && can_relax(part.problem)) {
    job.relaxation = solver_->start(std::move(part), job.node.start);
    return charge(std::array{&job});
  }
  charge(std::array{&job});
  job.work.enumerated = tried.finished ? tried.nodes - 1 : 0;
  finish(job,
         tried.finished ? std::vector<Node>() : Branching(part).children(job.node, tried.line));
}

/// By how much the estimate exceeds the cutoff.
double Worker::surplus(const Job& job) const {
  const Cost room = frontier_.cutoff() - job.relaxation->part.problem.constant;
  return job.relaxation->estimate.value - static_cast<double>(room);
}

/// Whether to stop iterating and branch. Iterations on a node that branches are not lost, as all
/// its children start from them.
bool Worker::is_hopeless(const Job& job) const {
  const Relaxation& relaxation = *job.relaxation;
  const int size = relaxation.shape.size;
  if (!std::isfinite(relaxation.estimate.value) || job.refusals > 4) return true;
  // These limits are in iterations for each free facility.
  const int young = relaxation.is_warm ? 2 : 6;
  constexpr int kOld = 15;
  if (relaxation.iterations < size * young) return false;
  if (relaxation.iterations >= size * kOld) return true;
  const double gain = job.estimates.back() - job.estimates[job.estimates.size() / 2];
  const double gap = relaxation.estimate.value - job.estimates.back() - surplus(job);
  return 2 * gain < gap;
}

/// Certifies each job's estimate, with an allowance of `share_of_surplus` times its distance from
/// the cutoff. The jobs for which that succeeds are removed from `jobs`.
void Worker::certify(std::vector<Job*>& jobs, double share_of_surplus) {
  if (jobs.empty()) return;
  std::vector<Relaxation*> batch;
  std::vector<double> allowances;
  for (Job* const job : jobs) {
    batch.push_back(&*job->relaxation);
    allowances.push_back(share_of_surplus * std::abs(surplus(*job)));
  }
  const std::vector<double> bounds = solver_->certify(batch, allowances);
  std::vector<Job*> failed;
  for (std::size_t k = 0; k < jobs.size(); ++k) {
    Node& node = jobs[k]->node;
    node.bound = std::max(node.bound, root_.round_up(batch[k]->part.problem.constant, bounds[k]));
    frontier_.raise(jobs[k]->ticket, node.bound);
    if (!(bounds[k] > batch[k]->estimate.value - 2 * allowances[k])) failed.push_back(jobs[k]);
  }
  jobs = failed;
}

void Worker::advance(std::span<Job* const> batch, const GiveUp& give_up) {
  constexpr int kWindow = 10;
  std::vector<Relaxation*> relaxations;
  for (Job* const job : batch) relaxations.push_back(&*job->relaxation);
  if (!solver_->iterate(relaxations, kWindow, setup_.sign_steps, give_up)) return;

  std::vector<Job*> promising;
  std::vector<Job*> branching;
  for (Job* const job : batch) {
    const double estimate = job->relaxation->estimate.value;
    job->estimates.push_back(job->estimates.empty() ? estimate
                                                    : std::max(job->estimates.back(), estimate));
    if (surplus(*job) > 0) promising.push_back(job);
  }
  certify(promising, 0.99);
  for (Job* const job : promising) ++job->refusals;
  for (Job* const job : batch) {
    if (job->node.bound <= frontier_.cutoff() && is_hopeless(*job)) branching.push_back(job);
  }
  // Children inherit their parent's bound, so a node is certified before it branches. The root
  // always is, since its bound is the one that the user sees.
  std::vector<Job*> uncertified = batch[0]->node.depth() == 0 ? std::vector{batch[0]} : branching;
  for (const double share : {0.005, 0.05, 0.5, 5.0}) certify(uncertified, share);

  charge(batch);
  for (Job* const job : branching) branch(*job);
  for (Job* const job : batch) {
    if (!job->is_finished && job->node.bound > frontier_.cutoff()) finish(*job, {});
  }
}

void Worker::branch(Job& job) {
  const Relaxation& relaxation = *job.relaxation;
  frontier_.offer(round_relaxation(root_.problem(), relaxation));
  if (job.node.bound > frontier_.cutoff()) return;
  if (std::isfinite(relaxation.estimate.value)) {
    auto start = frontier_.keep(DnnSolver::saved_bytes(relaxation),
                                [&] { return solver_->save(relaxation); });
    if (start) job.node.start = std::move(start);
  }
  const Branching branching(relaxation.part);
  charge(std::array{&job});
  finish(job, branching.children(job.node, branching.choose(relaxation.pairings)));
}

void Worker::finish(Job& job, std::vector<Node> children) {
  if (job.relaxation) {
    job.work.relaxed = 1;
    job.work.iterations = job.relaxation->iterations;
    solver_->retire(std::move(*job.relaxation));
    job.relaxation.reset();
  }
  frontier_.finish(job.ticket, std::move(children), job.work);
  job.is_finished = true;
}

/// Shares the time since the last charge among the jobs.
void Worker::charge(std::span<Job* const> jobs) {
  const double seconds = std::exchange(uncharged_, {}).seconds() * setup_.share;
  for (Job* const job : jobs)
    job->work.nanoseconds += std::llround(1e9 * seconds / static_cast<double>(jobs.size()));
}

}  // namespace qapx::qap::detail
