#include "qapx/core/qap/sparse/detail/members.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/core/qap/sparse/detail/soft_matrix.hpp"

namespace qapx::qap::detail {
namespace {

// Sizes up to which a member can get going within seconds.
constexpr int kLargestForTabu = 400;
constexpr int kLargestDenseForTabu = 2048;
constexpr int kLargestForBisection = 300'000;
/// A problem is dense if over this share of its pairs have a flow.
constexpr double kDenseShare = 0.05;

// A construction is followed by a short, cool annealing, so that all are judged as local optima.
constexpr double kPolishingHeat = 0.003;
constexpr double kPolishingSweeps = 16;

constexpr double kSweeps = 64;  ///< Sweeps of annealing for each unit of effort.
constexpr double kMeltingHeat = 0.2;
constexpr double kFewestSoftIterations = 15;

double log_uniform(Random& random, double low, double high) {
  return low * std::pow(high / low, random.unit());
}

bool suits_mapper(const SparseInstance& instance) {
  const auto none_negative = [](const auto& values) {
    return std::ranges::none_of(values, [](double value) { return value < 0; });
  };
  if (instance.maximize ||
      !none_negative(instance.flow.entries | std::views::transform(&Entry::value)))
    return false;
  if (const auto* table = std::get_if<Matrix<double>>(&instance.distance))
    return none_negative(table->values());
  if (const auto* tree = std::get_if<Hierarchy>(&instance.distance)) {
    return none_negative(tree->costs) && none_negative(tree->between.values());
  }
  return std::holds_alternative<Coordinates>(instance.distance);
}

}  // namespace

Member parse_member(std::string_view name) {
  const auto* const found = std::ranges::find(kMemberNames, name);
  if (found == kMemberNames.end()) {
    throw InputError("{} {}: give some of {}", option_name("members"), name,
                     fmt::join(kMemberNames, ", "));
  }
  return static_cast<Member>(found - kMemberNames.begin());
}

Portfolio::Portfolio(const SparseProblem& problem, std::span<const Member> allowed)
    : problem_(problem) {
  for (std::size_t k = 0; k < kMemberNames.size(); ++k) {
    const auto member = static_cast<Member>(k);
    const bool wanted = allowed.empty() || std::ranges::count(allowed, member) > 0;
    if (wanted && suits(member)) members_.push_back(member);
  }
}

bool Portfolio::suits(Member member) const {
  const SparseProblem& problem = problem_;
  const int n = problem.size();
  const bool has_flows = !problem.flows.empty();
  const bool dense = static_cast<double>(problem.flows.to.size()) > kDenseShare * n * n;
  const bool in_tree = problem.geometry == Geometry::hierarchy;
  // A dense form has a ban for each facility and each location of another group.
  const bool has_dense_form = problem.instance.facility_groups.empty() || n <= kLargestForTabu;
  switch (member) {
    case Member::embedding:
      return may_embed(problem);
    case Member::growth:
    case Member::softassign:
      return has_flows && problem.is_matching();
    case Member::spectral:
      if (problem.is_matching()) return is_mesh_like(problem.flows) && is_mesh_like(problem.links);
      return has_flows && problem.is_placement() && !in_tree && !dense;
    case Member::bisection:
      return has_flows && suits_mapper(problem.instance) &&
             (in_tree || (n <= kLargestForBisection && !dense));
    case Member::clusters:
      return has_dense_form && dense && n <= Clustering::kLargestProblem;
    case Member::tabu:
      return has_dense_form && n <= (dense ? kLargestDenseForTabu : kLargestForTabu);
    default:
      return true;
  }
}

const DenseForm* Portfolio::dense() const {
  std::call_once(dense_built_, [&] {
    try {
      if (dense_.emplace(to_dense(problem_.instance)).model.useful_swaps < 2) dense_.reset();
    } catch (const InputError&) {
      dense_.reset();  // Its costs overflow 64-bit integers, which the other members do not need.
    }
  });
  return dense_ ? &*dense_ : nullptr;
}

const DenseForm* Portfolio::coarse() const {
  std::call_once(coarse_built_, [&] {
    if (dense() == nullptr) return;
    const Problem& fine = dense_->formulation.problem();
    clustering_ = Clustering::find(fine);
    if (!clustering_) return;
    if (coarse_.emplace(clustering_->coarse(fine)).model.useful_swaps < 2) coarse_.reset();
  });
  return coarse_ ? &*coarse_ : nullptr;
}

const map::Mapper& Portfolio::mapper() const {
  std::call_once(mapper_built_, [&] { mapper_.emplace(problem_.instance); });
  return *mapper_;
}

Members::Members(const Portfolio& portfolio, const Device& device, std::size_t memory,
                 double target)
    : portfolio_(portfolio),
      device_(device),
      memory_(memory),
      target_(target),
      view_(portfolio.problem().view(device, arrays_)),
      annealer_(device, portfolio.problem(), view_) {}

std::int64_t Members::evaluations() const {
  return annealer_.evaluations() + (dense_ ? dense_->evaluations() : 0) +
         (coarse_ ? coarse_->evaluations() : 0);
}

std::nullopt_t Members::give_up(Member member) {
  spent_[static_cast<int>(member)] = true;
  return std::nullopt;
}

/// The search goes on from trial to trial, unless another member has overtaken it.
std::optional<Partial> Members::search_densely(const Trial& trial, const Permutation& best) {
  const DenseForm* const form = portfolio_.dense();
  if (form == nullptr) return give_up(Member::tabu);
  const SparseProblem& problem = trial.problem;
  const Formulation& formulation = form->formulation;
  if (!dense_) dense_.emplace(device_, *form);
  if (const double cost = problem.cost(best); cost < dense_cost_) {
    const Number target = problem.instance.maximize ? -target_ : target_;
    dense_->restart(trial.random.bits(),
                    formulation.encode(std::span(best).first(problem.facilities())),
                    std::isfinite(target_) ? formulation.to_target(target) : kNoTarget);
    dense_cost_ = cost;
  }
  const std::optional<Permutation> found = dense_->run(trial.effort, trial.meter);
  if (!found) return std::nullopt;
  Assignment assignment = formulation.decode(*found);
  dense_cost_ = std::min(dense_cost_, problem.cost(assignment));
  return assignment;
}

std::optional<Partial> Members::search_clusters(const Trial& trial) {
  const DenseForm* const form = portfolio_.coarse();
  if (form == nullptr) return give_up(Member::clusters);
  const Formulation& fine = portfolio_.dense()->formulation;
  if (!coarse_) coarse_.emplace(device_, *form).restart(trial.random.bits(), {});
  const std::optional<Permutation> clusters = coarse_->run(8 * trial.effort, trial.meter, 0.8);
  const Permutation start = clusters ? portfolio_.clustering().refine(*clusters) : Permutation();
  if (start.empty()) return std::nullopt;

  // The coarse costs are means, so the facilities of each cluster still have to be put in order.
  if (!dense_) dense_.emplace(device_, *portfolio_.dense());
  dense_->restart(trial.random.bits(), start);
  Assignment assignment =
      fine.decode(dense_->run(std::sqrt(trial.effort), trial.meter).value_or(start));
  dense_cost_ = trial.problem.cost(assignment);
  return assignment;
}

std::optional<Partial> Members::bisect(const Trial& trial, const Permutation& best) {
  const double each = 1500.0 * trial.problem.flows.to.size() / trial.problem.facilities();
  const auto steps =
      static_cast<std::int64_t>(std::min(1e15, trial.effort * trial.problem.size() / 16));
  Permutation found = portfolio_.mapper().improve(best, trial.random.bits(), 1 + steps,
                                                  [&] { return !trial.meter.spend(each); });
  if (found == best) return std::nullopt;
  return found;
}

std::optional<Partial> Members::construct(Member member, const Trial& trial,
                                          const Permutation& best) {
  switch (member) {
    case Member::embedding:
      return embed(trial);
    case Member::growth:
      return grow(trial);
    case Member::spectral:
      return place_spectrally(trial);
    case Member::softassign: {
      const double iteration = SoftMatrix::operations(device_.traits(), trial.problem);
      if (SoftMatrix::bytes(trial.problem.size()) > memory_ / 2 ||
          kFewestSoftIterations * iteration * Meter::kSecondsPerOperation > trial.meter.left()) {
        return give_up(member);
      }
      return softassign(trial, device_, view_);
    }
    case Member::bisection:
      return bisect(trial, best);
    case Member::clusters:
      return search_clusters(trial);
    case Member::tabu:
      return search_densely(trial, best);
    default:
      return Partial();
  }
}

std::optional<Permutation> Members::run(Member member, const Trial& trial,
                                        const Permutation& best) {
  const auto& [problem, effort, random, meter] = trial;
  if (member == Member::reannealing) {
    last_heat_ = std::clamp(good_heat_ * log_uniform(random, 0.3, 5), 0.001, kMeltingHeat);
    return annealer_.anneal(best, last_heat_, kSweeps * effort, random, meter);
  }
  std::optional<Partial> partial = construct(member, trial, best);
  if (!partial) return std::nullopt;
  Permutation start = complete(problem, std::move(*partial), random);
  const double cost = problem.cost(start);
  if (member == Member::tabu || member == Member::clusters || cost <= target_) return start;

  Permutation polished = annealer_.anneal(start, kPolishingHeat, kPolishingSweeps, random, meter);
  if (member == Member::annealing && !meter.over()) {
    const double heat = log_uniform(random, kMeltingHeat / 4, kMeltingHeat);
    return annealer_.anneal(polished, heat, kSweeps * effort, random, meter);
  }
  return recombine(problem, std::move(start), polished);
}

}  // namespace qapx::qap::detail
