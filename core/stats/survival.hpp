// The distribution of the fastest of k independent runs, estimated without a model from single
// runs.
//
// A finished run with r runs still at risk multiplies the chance that all k are still going by
// 1 - k/r. For k = 1 this is the product-limit estimator (Kaplan and Meier, 1958). Without
// censoring the product telescopes to C(n - i, k) / C(n, k), so the mean is the unbiased
// order-statistic estimator: the average, over all subsets of k runs, of their minimum.
#pragma once

#include <span>
#include <vector>

#include "qapx/core/stats/sample.hpp"

namespace qapx::stats {

class Survival {
 public:
  /// From `time` on, the chance of still running is `share`.
  struct Step {
    double time;
    double share;
  };

  /// `copies` is k. It is positive, and need not be whole.
  explicit Survival(const Sample& sample, double copies = 1);

  /// The part of the curve that the runs show, one step for each distinct finishing time.
  [[nodiscard]] std::span<const Step> steps() const { return steps_; }

  /// These three include the exponential tail that stands in where the runs show nothing. They are
  /// infinite if no run finished.
  [[nodiscard]] double mean() const { return restricted_mean() + tail_area(); }
  [[nodiscard]] double variance() const;
  [[nodiscard]] double quantile(double probability) const;

  /// The mean if every run ended where the tail starts: a lower bound that assumes nothing.
  [[nodiscard]] double restricted_mean() const;

  /// The quantile, or infinity if it lies in the tail.
  [[nodiscard]] double observed_quantile(double probability) const;

  /// Whether the tail supplies more than 1% of the mean.
  [[nodiscard]] bool leans_on_tail() const;

 private:
  struct Tail {
    double start = 0;
    double share = 0;
    double scale = 0;
  };

  [[nodiscard]] double tail_area() const { return tail_.share * tail_.scale; }

  std::vector<Step> steps_;
  Tail tail_;
};

/// The mean gap between the few shortest finished runs; the shortest length itself if it is alone.
/// Needs a finished run, as does the next.
double shortest_gap(const Sample& sample);

/// An estimate of the least possible length: one such gap below the shortest run.
double least_length(const Sample& sample);

}  // namespace qapx::stats
