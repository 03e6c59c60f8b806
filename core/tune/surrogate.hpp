// The cost model that trials give: a Gaussian process on the logarithm of the cost.
#pragma once

#include <map>
#include <set>

#include "qapx/core/tune/gaussian_process.hpp"
#include "qapx/core/tune/trial.hpp"

namespace qapx::tune {

/// Each situation has its own scale for beliefs: the logarithm of the cost over its median cost,
/// compressed above 0. The variation among bad settings would otherwise drown the differences among
/// good ones.
class Surrogate {
 public:
  /// `history` holds a usable setting. `pending` are being measured. `space` must outlive this.
  /// Costs that are `negated` stand for a metric that is maximised.
  Surrogate(const Space& space, const History& history, std::span<const Setting> pending = {},
            bool negated = false);

  [[nodiscard]] std::vector<Belief> predict(std::span<const Setting> settings) const;
  [[nodiscard]] double covariance(const Setting& first, const Setting& second) const;
  [[nodiscard]] double prior_variance() const { return process_.prior_variance(); }

  /// The variance of one trial, and the number of repeated trials that it is estimated from.
  [[nodiscard]] double noise() const { return noise_; }
  [[nodiscard]] std::size_t repeats() const { return repeats_; }

  /// Whether the setting's trials are in the model, which holds only so many settings.
  [[nodiscard]] bool knows(const Setting& setting) const { return observed_.contains(setting); }

  /// Between costs and beliefs. A situation without trials has the scale of the nearest one.
  [[nodiscard]] double to_cost(double belief, const Situation& situation) const;
  [[nodiscard]] double to_belief(double cost, const Situation& situation) const;

 private:
  struct Scale {
    int group = 0;
    double median = 0;  ///< Of the logarithms.
    double knee = 1;    ///< How far above the median the flattening sets in.
    double worst = 0;   ///< The greatest belief that was measured.
  };

  [[nodiscard]] double logarithm(double cost) const;
  [[nodiscard]] double mean_logarithm(const Tally& tally) const;
  [[nodiscard]] const Scale& scale_of(const Situation& situation) const;
  [[nodiscard]] Point locate(const Setting& setting, std::vector<double>* weights = nullptr) const;
  [[nodiscard]] std::vector<Point> locate(std::span<const Setting> settings) const;
  void estimate_shift_and_noise(const History& history);
  void choose_scales(const History& history);
  [[nodiscard]] Observation observe(const Setting& setting, const Tally& tally) const;
  [[nodiscard]] GaussianProcess fit(const History& history);

  const Space& space_;
  bool inverted_;     ///< A positive metric is maximised, so its reciprocal serves as the cost.
  double shift_ = 0;  ///< Added to all costs if some are not positive.
  double noise_ = 0;
  std::size_t repeats_ = 0;
  std::map<Situation, Scale> scales_;
  std::set<Setting> observed_;
  GaussianProcess process_;  // Last, as `fit` sets the others.
};

}  // namespace qapx::tune
