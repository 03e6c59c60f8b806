#include "qapx/core/qap/search/pool.hpp"

#include <algorithm>
#include <tuple>

#include "qapx/core/qap/search/tabu_phases.hpp"

namespace qapx::qap {
namespace {

// A launch is long enough to hide its overhead, and short enough for a prompt stop.
constexpr double kGpuLaunchSeconds = 1.5e-3;
constexpr double kCpuLaunchSeconds = 2.5e-4;

std::unique_ptr<Method> make_method(const MethodRequest& request, const Device& device,
                                    int walkers) {
  switch (request.params.algorithm) {
    case Algorithm::ga:
      return make_ga(request, device, walkers);
    case Algorithm::tempering:
      return make_tempering(request, device, walkers);
    default:
      return make_tabu_search(request, device, walkers);
  }
}

std::vector<Gene> to_genes(const Permutation& permutation) {
  return {permutation.begin(), permutation.end()};
}

}  // namespace

bool Finding::beats(const Finding& other, Cost target) const {
  const auto order = [target](const Finding& f) {
    return std::tuple(f.cost <= target ? f.found_at : kForever, f.cost, f.found_at, f.search,
                      f.member);
  };
  return order(*this) < order(other);
}

Footprint footprint(const MethodRequest& request) {
  switch (request.params.algorithm) {
    case Algorithm::ga:
      return ga_footprint(request);
    case Algorithm::tempering:
      return tempering_footprint(request);
    default:
      return tabu_search_footprint(request);
  }
}

Pool::Pool(const Device& device, const Model& model, const Params& params, std::int64_t first,
           int count, TeamChoice teams)
    : device_(device),
      model_(model),
      footprint_(qap::footprint({model, params, device.traits(), teams})),
      walker_count_(count * footprint_.members),
      method_(make_method({model, params, device.traits(), teams}, device, walker_count_)),
      walkers_(device, "qapx::qap::walkers", walker_count_),
      genes_(device, "qapx::qap::genes", walkers_.size() * footprint_.genes),
      start_(device, "qapx::qap::start", model.size()),
      own_horizons_(device, "qapx::qap::horizons", count),
      device_status_(device, "qapx::qap::status", 1),
      status_(std::static_pointer_cast<Status>(
          device.allocate("qapx::qap::host_status", sizeof(Status), true))) {
  slice_.walkers = walkers_.data();
  slice_.genes = genes_.data();
  slice_.status = device_status_.data();
  slice_.first_search = first;
  slice_.genes_each = footprint_.genes;
  slice_.members = footprint_.members;
  slice_.steps = 1;
  genes_.zero();

  // Launches with nothing to do load the kernels, which would otherwise delay the first run.
  Goal idle;
  idle.iterations = 0;
  start(idle);
  launch();
  method_->regroup(slice_, slice_.members);
  wait();
}

void Pool::start(const Goal& goal) {
  slice_.seed = goal.seed;
  slice_.target = goal.target == kNoTarget ? kNoTarget : model_.from_problem(goal.target);
  slice_.exact = goal.race != Race::first;
  slice_.first = 0;
  slice_.start = goal.start.empty() ? nullptr : start_.data();
  slice_.own_horizons = goal.race == Race::none ? own_horizons_.data() : nullptr;
  if (slice_.start != nullptr) start_.write(to_genes(goal.start));
  if (slice_.own_horizons != nullptr) own_horizons_.write(std::vector(count(), goal.iterations));
  walkers_.zero();
  at_round_start_ = *status_ = {goal.iterations, kNoCost, 0, 0};
  write_status();
  regroup_due_ = finished_ = false;
}

void Pool::restore(std::span<const Walker> walkers, std::span<const Gene> genes) {
  std::vector<Walker> unbuilt(walkers.begin(), walkers.end());
  for (Walker& walker : unbuilt) walker.built = 0;
  walkers_.write(unbuilt);
  genes_.write(genes);
}

SearchState Pool::save() const { return {walkers_.read(), genes_.read()}; }

void Pool::launch() {
  if (finished_) return;
  since_launch_ = {};
  busy_at_launch_ = status_->busy;
  if (regroup_due_) method_->regroup(slice_, walker_count_);
  regroup_due_ = false;
  method_->advance(slice_, std::min(footprint_.resident, walker_count_ - slice_.first));
  device_.copy_to_host(status_.get(), device_status_.data(), sizeof(Status));
}

void Pool::wait() {
  if (finished_) return;
  device_.fence();
  // Only a launch in which some walker used its whole slice tells how long a slice takes.
  if (status_->busy != busy_at_launch_) pace(since_launch_.seconds());
  slice_.first += footprint_.resident;
  if (slice_.first < walker_count_) return;

  slice_.first = 0;
  const bool more = status_->busy != at_round_start_.busy;
  regroup_due_ = !more && status_->waiting != at_round_start_.waiting;
  finished_ = !more && !regroup_due_;
  at_round_start_ = *status_;
}

void Pool::pace(double seconds) {
  const double wanted = device_.traits().is_gpu() ? kGpuLaunchSeconds : kCpuLaunchSeconds;
  const double steps = slice_.steps * std::clamp(stretch_ * wanted / seconds, 0.5, 8.0);
  slice_.steps = static_cast<int>(std::clamp(steps + 0.5, 1.0, 1e5));
}

Cost Pool::best_cost() const {
  return status_->best_cost == kNoCost ? kNoCost : model_.to_problem(status_->best_cost);
}

void Pool::limit(std::int64_t horizon) {
  if (horizon >= status_->horizon) return;
  status_->horizon = horizon;
  write_status();
}

void Pool::extend(std::int64_t horizon) {
  status_->horizon = horizon;
  write_status();
  finished_ = false;
}

void Pool::write_status() const {
  device_.copy_to_device(device_status_.data(), status_.get(), sizeof(Status));
  device_.fence();
}

std::vector<Finding> Pool::findings() const {
  const std::vector<Walker> walkers = walkers_.read();
  const Cost target = slice_.target == kNoTarget ? kNoTarget : model_.to_problem(slice_.target);
  std::vector<Finding> findings(count());
  for (int w = 0; w < walker_count_; ++w) {
    const Walker& walker = walkers[w];
    Finding& search = findings[w / slice_.members];
    search.search = slice_.search_of(w);
    search.iterations = std::max(search.iterations, walker.iterations);
    search.evaluations += walker.evaluations;
    search.restarts += walker.restarts;
    if (walker.iterations == 0) continue;
    Finding own = search;
    own.cost = model_.to_problem(walker.best_cost);
    own.found_at = walker.best_iteration;
    own.member = w % slice_.members;
    if (own.beats(search, target)) search = own;
  }
  return findings;
}

Permutation Pool::permutation(const Finding& finding) const {
  const std::size_t walker = (finding.search - first()) * slice_.members + finding.member;
  const std::vector<Gene> genes = genes_.read(walker * footprint_.genes, model_.size());
  return {genes.begin(), genes.end()};
}

void Pool::immigrate(const Permutation& permutation, Cost cost) {
  const int last = slice_.members - 1;
  std::vector<Walker> walker = walkers_.read(last, 1);
  walker.front().home_cost = model_.from_problem(cost);
  walkers_.write(walker, last);
  const TabuGenes genes{slice_.genes_of(last), model_.size()};
  genes_.write(to_genes(permutation), genes.home() - genes_.data());
}

}  // namespace qapx::qap
