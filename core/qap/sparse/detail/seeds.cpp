// A vertex's signature counts its edges by their direction, their weight and the degrees at their
// far ends (after Ding, Ma, Wu and Xu's degree profiles, 2021). A little noise changes it little.
#include <algorithm>
#include <numeric>

#include <Eigen/Core>

#include "qapx/core/qap/sparse/detail/starts.hpp"

namespace qapx::qap::detail {
namespace {

constexpr int kBins = 8;
constexpr int kTraits = 3;  // An edge's weight, and its far end's degrees out and in.
constexpr int kFeatures = 2 * kTraits * kBins;
constexpr int kBatch = 32;
constexpr double kSeedOperations = 4e8;

using Signatures = Eigen::MatrixXf;  ///< A column for each vertex.

/// Bins that hold equally many of the values, so that the two graphs' units need not agree.
class Quantiles {
 public:
  explicit Quantiles(std::vector<float> sample) {
    std::ranges::sort(sample);
    for (int k = 1; k < kBins; ++k) edges_[k - 1] = sample[k * sample.size() / kBins];
  }

  int operator()(float value) const {
    return static_cast<int>(std::ranges::count_if(edges_, [&](float e) { return e <= value; }));
  }

 private:
  std::array<float, kBins - 1> edges_{};
};

Signatures signatures_of(const Rows& graph) {
  constexpr std::size_t kSample = 100'000;
  const int n = graph.size();
  const int directions = graph.in.empty() ? 1 : 2;
  const auto weight = [&](int way, auto arc) {
    return way == 0 ? graph.out[arc] : graph.back(arc);
  };
  std::array degrees{std::vector<float>(n), std::vector<float>(n)};
  for (int v = 0; v < n; ++v) {
    for (const auto arc : graph.arcs(v)) {
      for (const int way : {0, 1}) degrees[way][v] += weight(way, arc) != 0 ? 1 : 0;
    }
  }
  const auto trait = [&](int which, int way, auto arc) {
    return which == 0 ? weight(way, arc) : degrees[which - 1][graph.to[arc]];
  };

  Signatures counts = Signatures::Zero(kFeatures, n);
  for (int which = 0; which <= directions; ++which) {
    std::vector<float> sample{0};
    for (std::size_t arc = 0; arc < graph.to.size(); arc += 1 + graph.to.size() / kSample) {
      if (graph.out[arc] != 0) sample.push_back(trait(which, 0, arc));
    }
    const Quantiles bin(std::move(sample));
    for (int v = 0; v < n; ++v) {
      for (const auto arc : graph.arcs(v)) {
        for (int way = 0; way < directions; ++way) {
          if (weight(way, arc) == 0) continue;
          // Noise moves a degree across a bin's edge, so those are counted cumulatively.
          const int own = bin(trait(which, way, arc));
          const int first = (way * kTraits + which) * kBins;
          counts.col(v).segment(first + own, which == 0 ? 1 : kBins - own).array() += 1;
        }
      }
    }
  }
  // The Anscombe transform gives all counts about the same variance.
  counts = (counts.array() + 0.375F).sqrt();
  for (int block = 0; block < 2 * kTraits; ++block) {
    if (block % kTraits != 0) counts.middleRows(block * kBins, kBins) *= 0.5F;
  }
  return counts;
}

}  // namespace

Partial guess_seeds(const Trial& trial) {
  const auto& [problem, effort, random, meter] = trial;
  const int n = problem.size();
  Partial seeds(n, kNobody);
  const Signatures own = signatures_of(problem.flows);
  const Signatures others = signatures_of(problem.links);
  const Eigen::VectorXf half_norms = others.colwise().squaredNorm().transpose() / 2;
  meter.spend(60.0 * static_cast<double>(problem.flows.to.size() + problem.links.to.size()));

  // Vertices of high degree have the most telling signatures.
  std::vector<int> asked(problem.facilities());
  random.permute(asked, problem.facilities());
  std::ranges::stable_sort(asked, std::greater(),
                           [&](int i) { return trial.problem.flows.degree(i); });
  const double each = 8.0 * n;
  asked.resize(std::min<std::size_t>(asked.size(), 256 + effort * kSeedOperations / each));

  struct Guess {
    float margin;
    Pairing pairing;
  };
  std::vector<Guess> guesses;
  for (std::size_t first = 0; first < asked.size() && meter.spend(kBatch * each); first += kBatch) {
    const auto batch =
        std::span(asked).subspan(first, std::min<std::size_t>(kBatch, asked.size() - first));
    Eigen::MatrixXf nearness = others.transpose() * own(Eigen::all, batch);
    nearness.colwise() -= half_norms;
    for (int k = 0; k < std::ssize(batch); ++k) {
      auto column = nearness.col(k);
      for (int l = 0; l < n && !problem.location_classes.empty(); ++l) {
        if (!problem.host.in_class(batch[k], l)) column[l] = -HUGE_VALF;
      }
      int best = 0;
      const float top = column.maxCoeff(&best);
      column[best] = -HUGE_VALF;
      guesses.push_back({top - column.maxCoeff(), {batch[k], best}});
    }
  }
  std::ranges::stable_sort(guesses, std::greater(), &Guess::margin);
  guesses.resize(
      static_cast<std::size_t>(guesses.size() * (effort > 1 ? 0.1 + 0.9 * random.unit() : 0.5)));
  std::vector<bool> taken(n);
  for (const auto [facility, location] : guesses | std::views::transform(&Guess::pairing)) {
    if (!taken[location]) seeds[facility] = location;
    taken[location] = true;
  }
  return seeds;
}

}  // namespace qapx::qap::detail
