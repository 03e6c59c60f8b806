// The options of `qapx traffic assign`, and those of `simulate --iterations`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "qapx/app/command.hpp"
#include "qapx/core/traffic/equilibrium.hpp"
#include "qapx/core/traffic/learning.hpp"
#include "qapx/io/traffic/detail/user_class.hpp"

namespace qapx::app::detail {

/// The options of one --class, or of all users if there is none.
struct ClassSource {
  io::detail::ClassOptions options;
  std::optional<std::string> trips;
  std::optional<std::string> column;
};

struct AssignOptions {
  explicit AssignOptions(const Invocation& call);

  traffic::EquilibriumSettings settings;
  std::vector<ClassSource> classes;
  bool system_optimum;
  std::optional<io::BprLaw> law;
  std::optional<std::string> skims;
};

struct Checkpointing {
  explicit Checkpointing(const Invocation& call);

  std::optional<std::string> to;
  std::optional<std::string> from;
  double interval;
};

traffic::LearningSettings learning_of(const Invocation& call);

void add_equilibrium_options(po::options_description& options);

}  // namespace qapx::app::detail
