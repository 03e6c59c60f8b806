#include "qapx/core/tune/control.hpp"

namespace qapx::tune {
namespace {

std::optional<Setting> least(const Candidates& candidates, const CostModel& model,
                             std::size_t samples) {
  const auto scorer = [&](std::span<const Setting> settings) {
    std::vector<double> scores = model(settings);
    for (double& score : scores) score = -score;
    return scores;
  };
  Random random(0);
  const auto best = candidates.best(scorer, {}, samples, random);
  return best ? std::optional(best->setting) : std::nullopt;
}

}  // namespace

Control Family::member(const Space& space, const Setting& values) const {
  return [this, &space, values](const Situation& situation) -> std::optional<Setting> {
    const std::vector<double> variables = coefficients.moved(values, situation);
    Setting setting = space.moved({}, situation);
    for (std::size_t k = 0; k < rules.size(); ++k) {
      const auto level = space.parameters[k].level(rules[k](variables));
      if (!level) return std::nullopt;
      setting[k] = space.parameters[k].value(*level);
    }
    return space.allows(setting) ? std::optional(setting) : std::nullopt;
  };
}

CostModel given_model(const Expression& formula) {
  return [&formula](std::span<const Setting> settings) {
    std::vector<double> costs;
    for (const Setting& setting : settings) costs.push_back(formula(setting));
    return costs;
  };
}

Control cheapest(const Space& space, CostModel model) {
  return [&space, model = std::move(model)](const Situation& situation) {
    return least({space, situation}, model, 20'000);
  };
}

std::optional<Setting> best_member(const Space& space, const Family& family,
                                   const CostModel& model) {
  const std::vector<Situation> situations = space.situations();
  std::map<Setting, double> known;  // Many members pick the same settings.
  const auto cost_of = [&](const std::optional<Setting>& setting) {
    if (!setting) return kUnlimited;
    const auto [entry, is_new] = known.try_emplace(*setting);
    if (is_new) entry->second = model({&*setting, 1}).front();
    return entry->second;
  };
  const auto totals = [&](std::span<const Setting> members) {
    std::vector<double> sums(members.size());
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Control control = family.member(space, members[i]);
      for (const Situation& situation : situations) sums[i] += cost_of(control(situation));
    }
    return sums;
  };
  return least({family.coefficients, {}}, totals, 5'000);
}

Measure measure_members(const Task& task, Measure measure) {
  return [&task, measure = std::move(measure)](const Request& request) {
    const Control control = task.family.member(task.space, request.setting);
    const std::vector<Situation> situations = task.space.situations();
    const auto count = static_cast<double>(situations.size());
    Measurement mean;
    Request part = request;
    for (const Situation& situation : situations) {
      const std::optional<Setting> setting = control(situation);
      if (!setting) {
        mean.status = Status::no_cost;
        mean.message = "the rules give a setting that is not allowed";
        break;
      }
      part.setting = *setting;
      part.limit = (request.limit - mean.cost) * count;
      part.key = mix(part.key);
      const Measurement one = measure(part);
      mean = {one.status,
              mean.cost + one.cost / count,
              mean.seconds + one.seconds / count,
              mean.setup + one.setup + one.seconds * (1 - 1 / count),
              one.message,
              one.unit,
              one.printed};
      if (one.status != Status::ok) break;
    }
    return mean;
  };
}

}  // namespace qapx::tune
