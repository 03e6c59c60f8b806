#include "qapx/core/qap/search/params.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"
#include "qapx/core/qap/search/defaults.hpp"

namespace qapx::qap {
namespace {

constexpr std::array<std::string_view, 5> kAlgorithms{"ga", "tabu", "memetic", "tempering",
                                                      "portfolio"};
constexpr std::array<std::string_view, 2> kCrossovers{"pmx", "shared-pmx"};

enum Users : unsigned { kGa = 1, kTabu = 2, kMemetic = 4, kTempering = 8 };

struct Field {
  const char* name;  ///< Its key in Settings.
  unsigned users;
  double low = 0;
  double high = 0;

  [[nodiscard]] bool serves(Algorithm algorithm) const {
    return (users >> static_cast<unsigned>(algorithm) & 1U) != 0;
  }

  [[nodiscard]] std::string option() const {
    std::string member = name;
    std::ranges::replace(member, '-', '_');
    return option_name(member);
  }
};

/// Calls `visit` with each parameter, and its members in Params and in Overrides.
template <class Visit>
void for_each_field(const Visit& visit) {
  visit(Field{"population", kGa | kMemetic | kTempering, 2, 4096}, &Params::population,
        &Overrides::population);
  visit(Field{"crossover", kGa}, &Params::crossover, &Overrides::crossover);
  visit(Field{"mutation", kGa, 0, 1}, &Params::mutation, &Overrides::mutation);
  visit(Field{"restart-share", kGa, 0, 1}, &Params::restart_share, &Overrides::restart_share);
  visit(Field{"restart-interval", kGa, 0, 1e9}, &Params::restart_interval,
        &Overrides::restart_interval);
  visit(Field{"phase", kTabu | kMemetic | kTempering, 2, 1e9}, &Params::phase, &Overrides::phase);
  visit(Field{"tenure-min", kTabu | kMemetic, 1, kMaxSize}, &Params::tenure_min,
        &Overrides::tenure_min);
  visit(Field{"tenure-max", kTabu | kMemetic, 1, kMaxSize}, &Params::tenure_max,
        &Overrides::tenure_max);
  visit(Field{"kick-min", kTabu, 0, 1e6}, &Params::kick_min, &Overrides::kick_min);
  visit(Field{"kick-max", kTabu, 0, 1e6}, &Params::kick_max, &Overrides::kick_max);
  visit(Field{"patience", kTabu, 0, 1e9}, &Params::patience, &Overrides::patience);
  visit(Field{"epoch", kMemetic, 2, 1e9}, &Params::epoch, &Overrides::epoch);
  visit(Field{"diversity", kMemetic, 0, 1}, &Params::diversity, &Overrides::diversity);
  visit(Field{"hot", kTempering, 1e-9, 1e3}, &Params::hot, &Overrides::hot);
  visit(Field{"cold", kTempering, 1e-9, 1e3}, &Params::cold, &Overrides::cold);
}

template <class Number>
[[noreturn]] void refuse_value(const Field& field, const auto& value) {
  throw InputError("{} {}: give a {}number from {} to {}", field.option(), value,
                   std::is_integral_v<Number> ? "whole " : "", field.low, field.high);
}

template <class Number>
void parse(const Field& field, const std::string& text, std::optional<Number>& value) {
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value.emplace());
  if (parsed.ec != std::errc{} || parsed.ptr != end) refuse_value<Number>(field, text);
}

void parse(const Field&, const std::string& text, std::optional<Crossover>& value) {
  value = parse_crossover(text);
}

std::string print(auto value) { return fmt::format("{}", value); }
std::string print(Crossover value) { return std::string(kCrossovers[static_cast<int>(value)]); }

/// Makes `low` at most `high`. If the user gave only one of them, the other is moved to meet it.
template <class Number>
void order(const char* low_name, Number& low, bool low_given, const char* high_name, Number& high,
           bool high_given) {
  if (low <= high) return;
  if (low_given && high_given) {
    throw InputError("{} {} is above {} {}", option_name(low_name), low, option_name(high_name),
                     high);
  }
  low = high = low_given ? low : high;
}

}  // namespace

std::string_view name_of(Algorithm algorithm) { return kAlgorithms[static_cast<int>(algorithm)]; }

Algorithm parse_algorithm(std::string_view name) {
  const auto* const found = std::ranges::find(kAlgorithms, name);
  if (found == kAlgorithms.end()) {
    throw InputError("{} {}: give auto, ga, tabu, memetic, tempering or portfolio",
                     option_name("algorithm"), name);
  }
  return static_cast<Algorithm>(found - kAlgorithms.begin());
}

Crossover parse_crossover(std::string_view name) {
  const auto* const found = std::ranges::find(kCrossovers, name);
  if (found == kCrossovers.end()) {
    throw InputError("{} {}: give pmx or shared-pmx", option_name("crossover"), name);
  }
  return static_cast<Crossover>(found - kCrossovers.begin());
}

Params resolve_params(Algorithm algorithm, const Features& features, const DeviceTraits& device,
                      const Overrides& overrides) {
  Params params = default_params(algorithm, features, device);
  for_each_field([&]<class T>(const Field& field, T Params::*member, auto given) {
    if (!(overrides.*given)) return;
    if (!field.serves(algorithm)) {
      throw InputError("{} is no setting of {}; name another {}", field.option(),
                       name_of(algorithm), option_name("algorithm"));
    }
    const T value = params.*member = *(overrides.*given);
    if constexpr (std::is_arithmetic_v<T>) {
      if (!(value >= field.low && value <= field.high)) refuse_value<T>(field, value);
    }
  });
  order("tenure_min", params.tenure_min, overrides.tenure_min.has_value(), "tenure_max",
        params.tenure_max, overrides.tenure_max.has_value());
  order("kick_min", params.kick_min, overrides.kick_min.has_value(), "kick_max", params.kick_max,
        overrides.kick_max.has_value());
  order("cold", params.cold, overrides.cold.has_value(), "hot", params.hot,
        overrides.hot.has_value());
  return params;
}

Overrides parse_overrides(const Settings& settings, Overrides overrides) {
  for (const auto& setting : settings) {
    bool known = false;
    for_each_field([&](const Field& field, auto, auto given) {
      if (setting.first != field.name) return;
      parse(field, setting.second, overrides.*given);
      known = true;
    });
    if (!known) throw InputError("{} is no setting of any algorithm", option_name(setting.first));
  }
  return overrides;
}

Settings settings_of(const Overrides& overrides) {
  Settings settings;
  for_each_field([&](const Field& field, auto, auto given) {
    if (overrides.*given) settings[field.name] = print(*(overrides.*given));
  });
  return settings;
}

Params make_params(Algorithm algorithm, const Features& features, const DeviceTraits& device,
                   const Settings& settings) {
  return resolve_params(algorithm, features, device, parse_overrides(settings));
}

Settings to_settings(const Params& params) {
  Settings settings;
  for_each_field([&](const Field& field, auto member, auto) {
    if (field.serves(params.algorithm)) settings[field.name] = print(params.*member);
  });
  return settings;
}

}  // namespace qapx::qap
