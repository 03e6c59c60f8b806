// What the detectors look for, and what they find. Beside SST's score, each stream has a monitor:
// cheap causal tests on its seasonally adjusted samples.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace qapx::sst {

enum class Kind {
  sst,       ///< The score rose. The size is the score.
  level,     ///< The size is the shift.
  variance,  ///< The size is the new spread over the old.
  trend,     ///< The size is the change of the slope, for each sample.
  novel,     ///< A value unlike all before it. The size is its distance from the forecast.
  season,    ///< The size is what remains of the season's amplitude: 0 if it is gone.
};

inline constexpr std::array<std::string_view, 6> kKindNames{"sst",   "level", "variance",
                                                            "trend", "novel", "season"};

constexpr std::string_view name_of(Kind kind) { return kKindNames[static_cast<int>(kind)]; }

/// A set of kinds.
class Kinds {
 public:
  constexpr Kinds() = default;
  constexpr Kinds(std::initializer_list<Kind> kinds) {
    for (const Kind kind : kinds) add(kind);
  }

  static constexpr Kinds all() {
    return {Kind::sst, Kind::level, Kind::variance, Kind::trend, Kind::novel, Kind::season};
  }

  /// Takes a kind's name, or "all". Throws InputError for another word.
  void add(std::string_view name);
  constexpr void add(Kind kind) { bits_ |= 1U << static_cast<int>(kind); }
  [[nodiscard]] constexpr bool has(Kind kind) const {
    return (bits_ >> static_cast<int>(kind) & 1U) != 0;
  }

  [[nodiscard]] std::vector<std::string_view> names() const;

  bool operator==(const Kinds&) const = default;

 private:
  unsigned bits_ = 0;
};

inline constexpr double kUsualFalseAlarms = 1.0 / 20'000;

struct Detection {
  Kinds kinds = Kinds::all();  ///< Those that are reported.
  /// The most alarms of all kinds together, for each sample of a stream that does not change.
  double false_alarms = kUsualFalseAlarms;

  static constexpr Detection score_alone() { return {{Kind::sst}}; }

  /// What is detected if the user names no kinds: all of them, unless the user has set the score's
  /// threshold and no rate of false alarms, which asks for the score alone.
  static constexpr Detection by_default(bool threshold_given, bool rate_given) {
    return threshold_given && !rate_given ? score_alone() : Detection();
  }

  /// Whether monitors run.
  [[nodiscard]] bool monitored() const { return kinds != Kinds{Kind::sst}; }

  /// Throws InputError if there is no kind, or the rate is out of range.
  void check() const;
};

/// What a monitor says about one row.
struct Finding {
  enum class Type {
    alarm,
    suspicion,  ///< A test is near its threshold. That can confirm an alarm of the score.
    period,     ///< The season's length is now `size` samples, or there is none if that is 0.
  };

  Type type = Type::alarm;
  Kind kind = Kind::level;
  int channel = 0;  ///< The stream's first channel.
  std::int64_t row = 0;
  std::int64_t onset = 0;
  double size = 0;
  double evidence = 0;  ///< A log-likelihood ratio, or the negated logarithm of a probability.
  double threshold = 0;
};

struct Alarm {
  int channel = 0;  ///< The stream's first channel, unless the kind is `sst`.
  std::int64_t row = 0;
  std::int64_t onset = 0;  ///< The row at which the change, or the rise of the score, began.
  double score = 0;        ///< The evidence, unless the kind is `sst`.
  double threshold = 0;    ///< The value that `score` has passed.
  Kind kind = Kind::sst;
  double size = 0;
};

}  // namespace qapx::sst
