// What can be tuned, and under which conditions it will run.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/tune/expression.hpp"

namespace qapx::tune {

/// A value for each feature.
using Situation = std::vector<double>;
/// A value for each parameter, and then a Situation.
using Setting = std::vector<double>;

/// A parameter or a feature. It has a finite number of values, and a level is the index of one.
struct Parameter {
  enum class Kind { integer, real, categorical };

  /// The numbers in rising order, without repeats.
  static Parameter of_numbers(std::string name, std::vector<double> numbers);
  static Parameter of_words(std::string name, std::vector<std::string> words);

  [[nodiscard]] double value(std::int64_t level) const;
  /// The level of the nearest value. A categorical value must match exactly.
  [[nodiscard]] std::optional<std::int64_t> level(double number) const;
  [[nodiscard]] std::string text(double number) const;

  /// Whether it looks like a block size or an unroll factor, whose costs need not lie on a curve: a
  /// few whole numbers, but no long run of consecutive ones.
  [[nodiscard]] bool has_irregular_values() const {
    const bool consecutive = high - low < static_cast<double>(size);
    return kind == Kind::integer && size > 2 && size <= (consecutive ? 8 : 64);
  }
  /// Whether the parameter has irregular values and `number` is not a power of two. Hardware tends
  /// to favour powers of two.
  [[nodiscard]] bool is_awkward(double number) const;

  std::string name;
  Kind kind = Kind::integer;
  std::int64_t size = 1;
  double low = 0;
  double high = 0;
  bool geometric = false;               ///< Values differ by their ratio.
  std::vector<double> values = {};      ///< Empty for even steps from `low` to `high`.
  std::vector<std::string> words = {};  ///< Of a categorical one.
};

/// A cheaper value of one feature, for trials only.
struct Reduction {
  std::size_t feature = 0;
  double value = 0;
};

struct Space {
  std::vector<Parameter> parameters;
  std::vector<Parameter> features;
  std::vector<Expression> constraints;  ///< Formulas in the values of a Setting.
  std::vector<Setting> rows;            ///< Sorted. If there are any, nothing else is allowed.
  std::vector<double> defaults;         ///< One for each parameter, or none.
  std::optional<Reduction> smaller;

  /// The parameters, and then the features.
  [[nodiscard]] std::size_t width() const { return parameters.size() + features.size(); }
  [[nodiscard]] const Parameter& column(std::size_t index) const;

  [[nodiscard]] bool allows(const Setting& setting) const;
  /// How many of the setting's parameters are awkward.
  [[nodiscard]] int awkwardness(const Setting& setting) const;

  /// Every combination of the features' values: one empty Situation if there are no features.
  [[nodiscard]] std::vector<Situation> situations() const;
  [[nodiscard]] Situation situation_of(const Setting& setting) const;
  /// The parameters of `setting`, in another situation.
  [[nodiscard]] Setting moved(Setting setting, const Situation& situation) const;
  /// The default setting, if there is one and it is allowed.
  [[nodiscard]] std::optional<Setting> default_in(const Situation& situation) const;
  /// The setting on the smaller problem, if there is one and it is allowed.
  [[nodiscard]] std::optional<Setting> reduced(Setting setting) const;

  /// Such as "block=32 order=rows".
  [[nodiscard]] std::string describe(const Setting& setting) const;
};

/// The number of combinations, whatever the constraints.
double combinations(std::span<const Parameter> parameters);

/// The allowed settings of one situation: listed if they are few, else sampled.
class Candidates {
 public:
  static constexpr double kMostListed = 250'000;  ///< Combinations, over all situations.

  /// Gives each setting a score; minus infinity rules it out.
  using Scorer = std::function<std::vector<double>(std::span<const Setting>)>;

  struct Scored {
    Setting setting;
    double score = 0;
  };

  /// `space` must outlive this. Throws InputError if it finds no allowed setting.
  Candidates(const Space& space, Situation situation);

  [[nodiscard]] const Situation& situation() const { return situation_; }
  [[nodiscard]] bool listed() const { return listed_; }
  /// All settings if they are listed, else a few.
  [[nodiscard]] const std::vector<Setting>& known() const { return known_; }

  /// About `count` random settings, or all if there are no more.
  [[nodiscard]] std::vector<Setting> sample(std::size_t count, Random& random) const;

  /// Scores `starts` and a sample, and climbs from the best by changing one parameter at a time.
  [[nodiscard]] std::optional<Scored> best(const Scorer& scorer, std::vector<Setting> starts,
                                           std::size_t samples, Random& random) const;

  /// The allowed settings that differ in one parameter. Long ranges are crossed in doubling steps.
  [[nodiscard]] std::vector<Setting> neighbours(const Setting& setting) const;

 private:
  [[nodiscard]] std::vector<Setting> draw(std::size_t count, std::size_t attempts,
                                          Random& random) const;

  const Space* space_;
  Situation situation_;
  bool listed_;
  std::vector<Setting> known_;
};

}  // namespace qapx::tune
