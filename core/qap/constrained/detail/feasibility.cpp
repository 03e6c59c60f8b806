// Backtracking with forward checking, restarts and the dom/wdeg order (Boussemart, Hemery, Lecoutre
// and Sais, 2004). A deletion filter then drops each constraint that a conflict can do without.
#include "qapx/core/qap/constrained/detail/feasibility.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "qapx/core/error.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/constrained/detail/partial_layout.hpp"
#include "qapx/core/qap/model/detail/terms.hpp"

namespace qapx::qap::detail {
namespace {

/// The budget, in (facility, location) cells examined, for deciding feasibility. That takes about a
/// second. Explaining a conflict has a budget of its own.
constexpr double kDecidingWork = 3e8;

enum class Verdict { feasible, infeasible, undecided };

class Backtracking {
 public:
  /// The search subtracts the cells that it examines from the budget `work`.
  Backtracking(const ConstrainedProblem& problem, double& work,
               const std::function<bool()>& stopped)
      : problem_(problem), layout_(problem), work_(work), stopped_(stopped) {
    for (int i = 0; i < problem.shape.m; ++i) {
      weights_.push_back(1 + problem.tether_starts[i + 1] - problem.tether_starts[i] +
                         static_cast<double>(problem.sizes[i]) / problem.shape.typical_size);
    }
  }

  Verdict decide() {
    Verdict verdict = Verdict::undecided;
    for (double nodes = 4.0 * problem_.shape.m; verdict == Verdict::undecided; nodes *= 2) {
      if (work_ <= 0) break;
      nodes_ = nodes;
      verdict = extend();
    }
    return verdict;
  }

  [[nodiscard]] const Assignment& layout() const { return layout_.at(); }

 private:
  /// The facility with the fewest locations left for its weight, and those locations.
  std::pair<int, std::vector<int>> choose() {
    int chosen = kNobody;
    double least_ratio = HUGE_VAL;
    for (const int i : layout_.unplaced()) {
      int count = 0;
      for (int l = 0; l < problem_.shape.n; ++l) count += layout_.fits(i, l) ? 1 : 0;
      if (count / weights_[i] >= least_ratio) continue;
      least_ratio = count / weights_[i];
      chosen = i;
    }
    std::vector<int> locations;
    for (int l = 0; l < problem_.shape.n; ++l) {
      if (!layout_.fits(chosen, l)) continue;
      locations.push_back(l);
      std::swap(locations.back(), locations[random_.below(static_cast<int>(locations.size()))]);
    }
    std::ranges::stable_partition(locations, [&](int l) { return l == layout_.origin(chosen); });
    return {chosen, locations};
  }

  Verdict extend() {
    work_ -= static_cast<double>(layout_.unplaced().size() + 8) * problem_.shape.n;
    if (stopped_()) work_ = 0;
    if (work_ <= 0 || --nodes_ < 0) return Verdict::undecided;
    if (!layout_.is_viable()) return Verdict::infeasible;
    if (layout_.unplaced().empty()) return Verdict::feasible;
    const auto [facility, locations] = choose();
    for (const int location : locations) {
      layout_.place(facility, location);
      const Verdict verdict = extend();
      if (verdict == Verdict::feasible) return verdict;
      layout_.remove(facility);
      if (verdict == Verdict::undecided) return verdict;
    }
    ++weights_[facility];
    return Verdict::infeasible;
  }

  const ConstrainedProblem& problem_;
  PartialLayout layout_;
  double& work_;
  const std::function<bool()>& stopped_;
  std::vector<double> weights_;
  double nodes_ = 0;  ///< Nodes left until the next restart.
  Random random_{0};
};

struct Constraint {
  enum class Kind { capacities, moves, separation, locations } kind;
  int index = 0;  ///< The number of the separation or of the facility.
};

class ConflictFinder {
 public:
  ConflictFinder(const ConstrainedInstance& instance, const ConstrainedProblem& problem,
                 const std::function<bool()>& stopped)
      : instance_(instance), whole_(problem), part_(problem), loads_(instance), stopped_(stopped) {
    using enum Constraint::Kind;
    for (int i = 0; i < instance.facilities(); ++i) {
      if (std::ranges::count(bans_of(i), 1) > 0) conflict_.push_back({locations, i});
    }
    for (int k = 0; k < std::ssize(instance.separations); ++k) conflict_.push_back({separation, k});
    if (problem.shape.limits_moves) conflict_.push_back({moves});
    if (!loads_.exclusive) conflict_.push_back({capacities});
  }

  std::vector<std::string> run() {
    for (std::ptrdiff_t chunk = std::ssize(conflict_) / 2; chunk > 0; chunk /= 2) {
      for (std::ptrdiff_t first = 0; first < std::ssize(conflict_) && work_ > 0;) {
        std::vector<Constraint> rest = conflict_;
        rest.erase(rest.begin() + first, rest.begin() + std::min(first + chunk, std::ssize(rest)));
        if (is_infeasible(rest)) {
          conflict_ = std::move(rest);
        } else {
          first += chunk;
        }
      }
    }
    std::vector<std::string> names(conflict_.size());
    std::ranges::transform(conflict_, names.begin(), [&](Constraint c) { return name_of(c); });
    return names;
  }

 private:
  [[nodiscard]] std::span<const std::uint8_t> bans_of(int facility) const {
    return std::span(whole_.banned).subspan(std::size_t(facility) * whole_.shape.n, whole_.shape.n);
  }

  bool is_infeasible(const std::vector<Constraint>& constraints) {
    using enum Constraint::Kind;
    std::vector<Separation> separations;
    std::ranges::fill(part_.banned, 0);
    part_.shape.limits_moves = false;
    part_.sizes = whole_.sizes;
    if (!loads_.exclusive) std::ranges::fill(part_.sizes, 0);
    for (const auto [kind, index] : constraints) {
      if (kind == capacities) part_.sizes = whole_.sizes;
      if (kind == moves) part_.shape.limits_moves = true;
      if (kind == separation) separations.push_back(instance_.separations[index]);
      if (kind == locations)
        std::ranges::copy(bans_of(index), &part_.banned[std::size_t(index) * whole_.shape.n]);
    }
    part_.set_separations(separations);
    // One hard trial must leave work for the others.
    const double granted = std::max(work_ / 8, kDecidingWork / 1000);
    double left = granted;
    const Verdict verdict = Backtracking(part_, left, stopped_).decide();
    work_ -= granted - left;
    return verdict == Verdict::infeasible;
  }

  [[nodiscard]] std::string name_of(Constraint constraint) const {
    using enum Constraint::Kind;
    const Instance& base = instance_.base;
    const auto [kind, index] = constraint;
    if (kind == capacities) return "the capacities";
    if (kind == moves) return describe_move_limit(instance_.max_moves.value_or(0));
    if (kind == separation) return describe(base, instance_.separations[index]);
    const bool few_bans = 2 * std::ranges::count(bans_of(index), 1) < base.locations();
    std::vector<std::string> places;
    bool by_size = false;
    for (int l = 0; l < base.locations(); ++l) {
      if ((bans_of(index)[l] == 1) == few_bans) places.push_back(base.location_name(l));
      by_size = by_size || !loads_.fits_alone(index, l);
    }
    return fmt::format("{} {} at {}{}", base.facility_name(index), few_bans ? "not" : "only",
                       list_of(places), by_size ? " (with its size)" : "");
  }

  const ConstrainedInstance& instance_;
  const ConstrainedProblem& whole_;
  ConstrainedProblem part_;
  Loads loads_;
  const std::function<bool()>& stopped_;
  std::vector<Constraint> conflict_;
  double work_ = 2 * kDecidingWork;
};

}  // namespace

Assignment find_layout(const ConstrainedInstance& instance, const ConstrainedProblem& problem,
                       const std::function<bool()>& stopped) {
  if (!instance.origin.empty() && problem.is_feasible(instance.origin)) return instance.origin;
  double work = kDecidingWork;
  Backtracking search(problem, work, stopped);
  const Verdict verdict = search.decide();
  if (verdict == Verdict::feasible) return search.layout();
  if (verdict == Verdict::undecided) return {};
  const std::vector<std::string> names = ConflictFinder(instance, problem, stopped).run();
  throw InputError("no layout exists, since {}: {}",
                   names.size() == 1 ? "this cannot hold" : "these conflict",
                   fmt::join(names, "; "));
}

}  // namespace qapx::qap::detail
