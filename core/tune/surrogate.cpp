#include "qapx/core/tune/surrogate.hpp"

#include <algorithm>

namespace qapx::tune {
namespace {

// These bound the time of a choice, which is cubic in the number of observations.
constexpr std::size_t kMostObserved = 200;
constexpr std::size_t kMostFitted = 100;

/// Until settings have been repeated, a trial is taken to scatter by 2%.
constexpr double kPriorNoise = 0.02 * 0.02;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double flatten(double excess, double knee) {
  return excess <= 0 ? excess : knee * std::log1p(excess / knee);
}

/// From 0 at the least value to 1 at the greatest.
double position(const Parameter& parameter, double low, double value) {
  const double high = parameter.high;
  if (high <= low) return 0;
  value = std::clamp(value, low, high);
  return parameter.geometric && low > 0 ? std::log(value / low) / std::log(high / low)
                                        : (value - low) / (high - low);
}

}  // namespace

Surrogate::Surrogate(const Space& space, const History& history, std::span<const Setting> pending,
                     bool negated)
    : space_(space), inverted_(negated), process_(fit(history)) {
  process_.anticipate(locate(pending.first(std::min(pending.size(), kMostFitted))), noise_);
}

double Surrogate::logarithm(double cost) const {
  if (inverted_) return -std::log(std::max(-cost, std::numeric_limits<double>::min()));
  return std::log(std::max(cost + shift_, std::numeric_limits<double>::min()));
}

double Surrogate::mean_logarithm(const Tally& tally) const {
  if (tally.costs.empty()) return logarithm(tally.bound);
  double sum = 0;
  for (const double cost : tally.costs) sum += logarithm(cost);
  return sum / static_cast<double>(tally.costs.size());
}

void Surrogate::estimate_shift_and_noise(const History& history) {
  std::vector<double> costs;
  for (const auto& [setting, tally] : history.tallies) {
    costs.insert(costs.end(), tally.costs.begin(), tally.costs.end());
  }
  inverted_ = inverted_ && std::ranges::max(costs) < 0;
  if (const double least = std::ranges::min(costs); least <= 0 && !inverted_) {
    const double spread = mean_of(costs) - least;
    shift_ = (spread > 0 ? spread / 10 : 1) - least;
  }
  double squares = 0;
  for (const auto& [setting, tally] : history.tallies) {
    if (tally.costs.size() < 2) continue;
    const double mean = mean_logarithm(tally);
    for (const double cost : tally.costs) squares += std::pow(logarithm(cost) - mean, 2);
    repeats_ += tally.costs.size() - 1;
  }
  // Some costs have no noise at all, which two exact repeats show.
  const double prior = repeats_ >= 2 && squares < 1e-20 ? 0 : kPriorNoise * std::pow(0.5, repeats_);
  noise_ = std::max(1e-10, (prior + squares) / std::max(1.0, static_cast<double>(repeats_)));
}

void Surrogate::choose_scales(const History& history) {
  std::map<Situation, std::vector<double>> logs;
  for (const auto& [setting, tally] : history.tallies) {
    if (tally.failed || !tally.informs()) continue;
    logs[space_.situation_of(setting)].push_back(mean_logarithm(tally));
  }
  for (auto& [situation, values] : logs) {
    const auto [least, most] = std::ranges::minmax(values);
    Scale scale{static_cast<int>(scales_.size()), median_of(values)};
    scale.knee = std::max({0.6 * (scale.median - least), 2 * std::sqrt(noise_), 0.01});
    scale.worst = flatten(most - scale.median, scale.knee);
    scales_.emplace(situation, scale);
  }
}

const Surrogate::Scale& Surrogate::scale_of(const Situation& situation) const {
  const auto distance = [&](const auto& entry) {
    double sum = 0;
    for (std::size_t k = 0; k < situation.size(); ++k) {
      const double a = entry.first[k];
      const double b = situation[k];
      if (a != b) sum += std::abs(a - b) / (std::abs(a) + std::abs(b));
    }
    return sum;
  };
  return std::ranges::min_element(scales_, {}, distance)->second;
}

double Surrogate::to_belief(double cost, const Situation& situation) const {
  const Scale& scale = scale_of(situation);
  return flatten(logarithm(cost) - scale.median, scale.knee);
}

double Surrogate::to_cost(double belief, const Situation& situation) const {
  const Scale& scale = scale_of(situation);
  if (belief > 0) belief = scale.knee * std::expm1(std::min(belief, scale.worst) / scale.knee);
  return inverted_ ? -std::exp(-scale.median - belief) : std::exp(scale.median + belief) - shift_;
}

/// A number has up to three coordinates: its size, which value it is, and whether it is awkward.
Point Surrogate::locate(const Setting& setting, std::vector<double>* weights) const {
  constexpr double kClassWeight = 0.3;
  Point point{scale_of(space_.situation_of(setting)).group, {}};
  point.coordinates.reserve(3 * setting.size());
  const double share = 6 / static_cast<double>(std::max<std::size_t>(3, space_.parameters.size()));
  const auto add = [&](double coordinate, double weight) {
    point.coordinates.push_back(coordinate);
    if (weights != nullptr) weights->push_back(weight * share);
  };
  for (std::size_t k = 0; k < setting.size(); ++k) {
    const Parameter& column = space_.column(k);
    const auto level = [&] { return static_cast<double>(column.level(setting[k]).value_or(0)); };
    if (column.kind == Parameter::Kind::categorical) {
      add(level(), kClassWeight);
    } else if (k >= space_.parameters.size()) {
      const bool reduced =
          space_.smaller && space_.smaller->feature == k - space_.parameters.size();
      const double low = reduced ? std::min(column.low, space_.smaller->value) : column.low;
      add(position(column, low, setting[k]), 0.1);
    } else {
      add(position(column, column.low, setting[k]), column.size > 2 ? 1 : kClassWeight);
      if (!column.has_irregular_values()) continue;
      add(level(), 0.02);
      add(column.is_awkward(setting[k]) ? 1 : 0, 0.5);
    }
  }
  return point;
}

std::vector<Point> Surrogate::locate(std::span<const Setting> settings) const {
  std::vector<Point> points;
  points.reserve(settings.size());
  for (const Setting& setting : settings) points.push_back(locate(setting));
  return points;
}

/// A failure counts as the worst cost seen, which keeps trials away from its neighbours.
Observation Surrogate::observe(const Setting& setting, const Tally& tally) const {
  const Scale& scale = scale_of(space_.situation_of(setting));
  if (tally.failed) return {locate(setting), std::max(scale.worst, 0.05), noise_};
  return {locate(setting), flatten(mean_logarithm(tally) - scale.median, scale.knee),
          noise_ / static_cast<double>(std::max<std::size_t>(1, tally.costs.size())),
          tally.costs.empty()};
}

GaussianProcess Surrogate::fit(const History& history) {
  estimate_shift_and_noise(history);
  choose_scales(history);

  struct Entry {
    const Setting* setting;
    Observation observation;
    std::size_t age;
    std::pair<int, std::uint64_t> order = {};
  };
  std::vector<Entry> entries;
  for (const auto& [setting, tally] : history.tallies) {
    if (tally.informs()) {
      entries.push_back({&setting, observe(setting, tally), history.informative - tally.latest});
    }
  }
  // The model has room for only so many settings. In order of priority they are each situation's
  // leaders, the best of all, the latest, and a random choice of the rest.
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.observation.value; });
  std::vector<int> leaders(scales_.size());
  for (std::size_t place = 0; Entry & entry : entries) {
    const bool leads =
        history.tallies.at(*entry.setting).usable() && leaders[entry.observation.point.group]++ < 2;
    const bool good = place++ < kMostFitted / 2;
    entry.order = {leads ? 0 : good ? 1 : entry.age < kMostFitted / 4 ? 2 : 3, mix(entry.age)};
  }
  std::ranges::stable_sort(entries, {}, &Entry::order);
  entries.resize(std::min(entries.size(), kMostObserved));

  std::vector<Observation> observations;
  for (Entry& entry : entries) {
    observed_.insert(*entry.setting);
    observations.push_back(std::move(entry.observation));
  }
  std::vector<double> weights;
  std::ignore = locate(*observed_.begin(), &weights);
  return {observations, std::min(observations.size(), kMostFitted), weights};
}

std::vector<Belief> Surrogate::predict(std::span<const Setting> settings) const {
  return process_.predict(locate(settings));
}

double Surrogate::covariance(const Setting& first, const Setting& second) const {
  return process_.covariance(locate(first), locate(second));
}

}  // namespace qapx::tune
