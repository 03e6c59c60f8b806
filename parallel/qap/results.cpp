#include "qapx/parallel/qap/results.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include <fmt/core.h>

namespace qapx::parallel {
namespace {

using qap::Cost;
using qap::Finding;

void verify(const qap::Problem& problem, const Finding& finding, const qap::Permutation& p) {
  if (!qap::is_permutation(p) || qap::cost(problem, p) != finding.cost) {
    throw std::logic_error(fmt::format(
        "search {} reported the cost {}, which its permutation does not have; the device or qapx "
        "is at fault",
        finding.search, finding.cost));
  }
}

/// The iterations that a device had to do one after another: the longest search's or, where
/// searches took turns, their sum over the number that ran at once.
double iterations_in_sequence(const std::vector<Finding>& findings,
                              const qap::Footprint& footprint) {
  double longest = 0;
  double sum = 0;
  for (const Finding& finding : findings) {
    longest = std::max(longest, static_cast<double>(finding.iterations));
    sum += static_cast<double>(finding.iterations);
  }
  return std::max(longest, sum * footprint.members / footprint.resident);
}

/// The best of some searches, and their summed effort.
struct Tally {
  Finding best;
  std::int64_t searches = 0;
  std::int64_t iterations = 0;
  std::int64_t evaluations = 0;
  std::int64_t restarts = 0;

  /// Returns whether the best changed.
  bool add(const Tally& other, Cost target) {
    searches += other.searches;
    iterations += other.iterations;
    // At 1e12 evaluations a second on each GPU, the count can outgrow 64 bits. It then saturates.
    evaluations += std::min(other.evaluations, qap::kForever - evaluations);
    restarts += other.restarts;
    const bool better = other.best.beats(best, target);
    if (better) best = other.best;
    return better;
  }
};

}  // namespace

qap::Answer elect_winner(const RankPools& job, Cost target) {
  Tally own;
  const qap::Pool* holder = nullptr;
  for (const qap::Pool& pool : job.pools) {
    for (const Finding& f : pool.findings()) {
      if (own.add({f, 1, f.iterations, f.evaluations, f.restarts}, target)) holder = &pool;
    }
  }

  qap::Answer answer;
  Tally all;
  const std::vector<Tally> tallies = job.ranks.all_gather(own);
  for (int rank = 0; rank < job.ranks.size(); ++rank) {
    if (all.add(tallies[rank], target)) answer.rank = rank;
  }
  answer.finding = all.best;
  answer.finding.iterations =
      all.best.cost <= target ? all.best.found_at : all.iterations / all.searches;
  answer.finding.evaluations = all.evaluations;
  answer.finding.restarts = all.restarts;

  job.ranks.agree([&] {
    if (job.ranks.rank() != answer.rank) return;
    if (holder == nullptr) throw std::logic_error("no search has evaluated a permutation");
    answer.permutation = holder->permutation(all.best);
    verify(job.problem, all.best, answer.permutation);
  });
  job.ranks.broadcast_resized(answer.permutation, answer.rank);
  return answer;
}

std::int64_t count_reaching(const RankPools& job, Cost cost) {
  std::int64_t own = 0;
  for (const qap::Pool& pool : job.pools) {
    if (pool.best_cost() > cost) continue;
    own += std::ranges::count_if(pool.findings(), [&](const Finding& f) { return f.cost <= cost; });
  }
  const std::vector<std::int64_t> counts = job.ranks.all_gather(own);
  return std::reduce(counts.begin(), counts.end());
}

std::vector<qap::Answer> gather_samples(const RankPools& job, Cost target,
                                        const std::vector<double>& pool_seconds) {
  struct Sample {
    Finding finding;
    int rank;
    double seconds;
  };
  std::vector<Sample> samples;
  std::vector<int> permutations;
  job.ranks.agree([&] {
    for (std::size_t i = 0; i < job.pools.size(); ++i) {
      const qap::Pool& pool = job.pools[i];
      const std::vector<Finding> findings = pool.findings();
      const double pace = pool_seconds[i] / iterations_in_sequence(findings, pool.footprint());
      for (Finding finding : findings) {
        if (finding.iterations == 0) continue;  // The run ended before its first turn.
        if (finding.cost <= target) finding.iterations = finding.found_at;
        const qap::Permutation p = pool.permutation(finding);
        verify(job.problem, finding, p);
        permutations.insert(permutations.end(), p.begin(), p.end());
        samples.push_back(
            {finding, job.ranks.rank(), pace * static_cast<double>(finding.iterations)});
      }
    }
  });
  samples = job.ranks.gather(samples);
  permutations = job.ranks.gather(permutations);

  std::vector<qap::Answer> answers;
  auto next = permutations.begin();
  for (const Sample& sample : samples) {
    answers.push_back(
        {sample.finding, {next, next + job.problem.size()}, sample.rank, sample.seconds});
    next += job.problem.size();
  }
  return answers;
}

std::vector<qap::Improvement> merge_traces(const Communicator& ranks,
                                           const std::vector<qap::Improvement>& own) {
  std::vector<qap::Improvement> all = ranks.gather(own);
  std::ranges::stable_sort(all, {}, &qap::Improvement::seconds);
  std::vector<qap::Improvement> merged;
  for (const qap::Improvement& point : all) {
    if (merged.empty() || point.cost < merged.back().cost) merged.push_back(point);
  }
  return merged;
}

}  // namespace qapx::parallel
