#include "qapx/parallel/qap/detail/resume.hpp"

#include <algorithm>

#include "qapx/core/option_name.hpp"

namespace qapx::qap::detail {

void require_same_course(std::string_view name, const Options& options, const Snapshot& saved) {
  const auto refuse = [&](std::string option, const auto& value) {
    std::ranges::replace(option, '-', '_');
    throw InputError("{0} was written with {1} {2}; resume it with that, or without {1}", name,
                     option_name(option), value);
  };
  if (options.algorithm.value_or(saved.algorithm) != saved.algorithm) {
    refuse("algorithm", name_of(saved.algorithm));
  }
  if (options.seed.value_or(saved.seed) != saved.seed) refuse("seed", saved.seed);
  if (options.searches != 0 && options.searches < saved.searches)
    refuse("searches", saved.searches);
  // This throws if a parameter belongs to another algorithm.
  resolve_params(saved.algorithm, {}, {}, options.parameters);
  const Settings wanted = settings_of(options.parameters);
  for (const auto& [setting, value] : saved.settings) {
    if (wanted.contains(setting) && wanted.at(setting) != value) refuse(setting, value);
  }
}

}  // namespace qapx::qap::detail
