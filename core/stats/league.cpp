#include "qapx/core/stats/league.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

namespace qapx::stats {
namespace {

using Traits = std::map<std::string, std::string>;

std::string label_of(const JobRecord& job) {
  if (const auto label = job.parameters.find("label"); label != job.parameters.end())
    return label->second;
  if (job.parameters.contains("exact")) return "exact";
  return job.algorithm.empty() ? "runs" : job.algorithm;
}

/// All that can set two groups of one instance apart.
Traits traits_of(const Group& group) {
  const JobRecord& job = group.job;
  Traits traits = job.parameters;
  traits.insert({{"algorithm", job.algorithm},
                 {"p", std::to_string(group.racers())},
                 {"sampled", std::to_string(job.sampled ? job.searches : 0)},
                 {"ranks", std::to_string(job.ranks)},
                 {"threads", std::to_string(group.threads)},
                 {"gpus", std::to_string(group.devices)},
                 {"time-limit", fmt::format("{:g}", job.time_limit)},
                 {"iterations", std::to_string(job.iteration_limit)},
                 {"target", job.target ? to_string(*job.target) : "none"},
                 {"version", job.version},
                 {"backend", job.backend},
                 {"processor", processor_models(job)}});
  return traits;
}

int index_in(std::vector<std::string>& names, const std::string& name) {
  const auto index = static_cast<int>(std::ranges::find(names, name) - names.begin());
  if (index == std::ssize(names)) names.push_back(name);
  return index;
}

struct Contender {
  int group;
  int instance;
  std::string label;
  Traits traits;
};

/// Where contenders with one label differ in some traits on the same instance, appends those traits
/// to the labels of all that share it.
void tell_apart(std::vector<Contender>& contenders) {
  std::map<std::string, std::set<std::string>> differing;
  std::map<std::pair<int, std::string>, Traits> first;
  for (Contender& one : contenders) {
    Traits& seen = first.try_emplace({one.instance, one.label}, one.traits).first->second;
    for (const Traits& side : {seen, one.traits}) {
      for (const auto& [name, value] : side) {
        if (seen[name] != one.traits[name]) differing[one.label].insert(name);
      }
    }
  }
  for (Contender& one : contenders) {
    for (const std::string& name : std::set(differing[one.label])) {
      if (!one.traits[name].empty()) one.label += fmt::format(" {}={}", name, one.traits[name]);
    }
  }
}

void rank(League& league, std::span<const Group> groups,
          std::span<const std::optional<CostSummary>> costs) {
  for (int i = 0; i < league.groups.rows(); ++i) {
    if (std::ranges::count(league.groups.row(i), -1) == 0) league.complete.push_back(i);
  }
  if (league.complete.empty() || league.algorithms.size() < 2) return;
  Matrix<double> means(static_cast<int>(league.complete.size()), league.groups.columns());
  std::vector<double> differences;
  league.mean_ranks.resize(means.columns());
  for (int row = 0; row < means.rows(); ++row) {
    for (int a = 0; a < means.columns(); ++a) {
      const int group = league.groups(league.complete[row], a);
      means(row, a) = (groups[group].job.maximize ? -1 : 1) * costs[group].value().cost.mean;
    }
    std::ranges::transform(league.mean_ranks, ranks_of(means.row(row)), league.mean_ranks.begin(),
                           std::plus());
    // Instances differ in scale, so the difference is one of gaps. Beside a reference of 0 it is
    // 100%.
    const double reference =
        std::abs(costs[league.groups(league.complete[row], 0)].value().reference.value_or(0));
    const double difference = means(row, 0) - means(row, 1);
    differences.push_back(
        difference == 0 ? 0 : difference / (reference > 0 ? reference : std::abs(difference)));
  }
  for (double& sum : league.mean_ranks) sum /= means.rows();
  league.test = means.columns() == 2 ? wilcoxon(differences) : friedman(means);
}

}  // namespace

std::optional<League> make_league(std::span<const Group> groups,
                                  std::span<const std::optional<CostSummary>> costs) {
  League league;
  std::vector<const Group*> firsts;  // Of each instance.
  std::vector<Contender> contenders;
  for (int k = 0; k < std::ssize(groups); ++k) {
    const Group& group = groups[k];
    if (!costs[k] || !group.is_search()) continue;
    const auto known = std::ranges::find_if(
        firsts, [&](const Group* first) { return share_instance(*first, group); });
    const auto instance = static_cast<int>(known - firsts.begin());
    if (known == firsts.end()) {
      const auto namesakes = std::ranges::count(
          firsts, group.job.instance, [](const Group* first) { return first->job.instance; });
      firsts.push_back(&group);
      league.instances.push_back(group.job.instance +
                                 (namesakes > 0 ? fmt::format(" ({})", namesakes + 1) : ""));
    }
    contenders.push_back({k, instance, label_of(group.job), traits_of(group)});
  }
  if (contenders.size() < 2) return std::nullopt;
  tell_apart(contenders);
  for (const Contender& one : contenders) index_in(league.algorithms, one.label);
  league.groups = {static_cast<int>(firsts.size()), static_cast<int>(league.algorithms.size()), -1};
  for (const Contender& one : contenders)
    league.groups(one.instance, index_in(league.algorithms, one.label)) = one.group;
  rank(league, groups, costs);
  return league;
}

}  // namespace qapx::stats
