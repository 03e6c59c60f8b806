#include "qapx/core/sst/findings.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "qapx/core/error.hpp"
#include "qapx/core/option_name.hpp"

namespace qapx::sst {

void Kinds::add(std::string_view name) {
  const auto found = std::ranges::find(kKindNames, name);
  if (found != kKindNames.end()) {
    add(static_cast<Kind>(found - kKindNames.begin()));
  } else if (name == "all") {
    *this = all();
  } else {
    throw InputError("{} '{}': give all, or some of {}", option_name("detect"), name,
                     fmt::join(kKindNames, ", "));
  }
}

std::vector<std::string_view> Kinds::names() const {
  std::vector<std::string_view> names;
  for (std::size_t k = 0; k < kKindNames.size(); ++k) {
    if (has(static_cast<Kind>(k))) names.push_back(kKindNames[k]);
  }
  return names;
}

void Detection::check() const {
  constexpr double kLeastRate = 1e-12;
  constexpr double kMostRate = 0.01;
  if (kinds == Kinds()) throw InputError("{}: give at least one kind", option_name("detect"));
  if (!(false_alarms >= kLeastRate && false_alarms <= kMostRate)) {
    throw InputError("{} {}: give alarms for each sample, from {} to {}",
                     option_name("false_alarms"), false_alarms, kLeastRate, kMostRate);
  }
}

}  // namespace qapx::sst
