#include "qapx/core/qap/sparse/detail/dense_search.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/qap/search/defaults.hpp"

namespace qapx::qap::detail {
namespace {

int searches_at_once(const Device& device, const Model& model, const Params& params) {
  const Footprint needs = footprint({model, params, device.traits()});
  return std::max(1, needs.resident / needs.members);
}

}  // namespace

DenseSearch::DenseSearch(const Device& device, const DenseForm& form)
    : form_(form),
      params_(default_params(choose_algorithm(form.model.features), form.model.features,
                             device.traits())),
      pool_(device, form.model, params_, 0, searches_at_once(device, form.model, params_)) {
  const double n = form.model.size();
  const double walker = (200 + n * n / 8) * form.model.terms * (form.model.narrow ? 1 : 3);
  iteration_operations_ =
      walker * pool_.count() * pool_.footprint().members / device.traits().units;
}

void DenseSearch::restart(std::uint64_t seed, const Permutation& start, Cost target) {
  target_ = target;
  iterations_ = 0;
  pool_.start({seed, target, 0, Race::earliest, start});
}

std::optional<Permutation> DenseSearch::run(double effort, Meter& meter, double share) {
  const double end = meter.now() + share * meter.left();
  double wanted = effort * 2 * form_.model.size();
  if (meter.counts_work()) {
    wanted = std::min(wanted,
                      share * meter.left() / Meter::kSecondsPerOperation / iteration_operations_);
  }
  const std::int64_t more = std::llround(std::clamp(wanted, 1.0, 1e15));
  if (pool_.best_cost() > target_) pool_.extend(iterations_ += more);
  const auto effort_so_far = [](const std::vector<Finding>& findings) {
    std::int64_t sum = 0;
    for (const Finding& finding : findings) sum += finding.evaluations;
    return sum;
  };
  evaluations_ -= effort_so_far(pool_.findings());
  while (!pool_.finished() && !meter.interrupted() && meter.now() <= end) {
    pool_.launch();
    pool_.wait();
  }
  meter.spend(static_cast<double>(more) * iteration_operations_);

  const std::vector<Finding> findings = pool_.findings();
  evaluations_ += effort_so_far(findings);
  const Finding best = std::ranges::min(
      findings, [&](const Finding& a, const Finding& b) { return a.beats(b, target_); });
  if (best.cost == kNoCost) return std::nullopt;
  return pool_.permutation(best);
}

}  // namespace qapx::qap::detail
