// The settings that shape a search. With the seed and the search's number they fix its course.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "qapx/core/portable/device.hpp"
#include "qapx/core/qap/search/model.hpp"

namespace qapx::qap {

enum class Algorithm { ga, tabu, memetic, tempering, portfolio };
enum class Crossover { pmx, shared_pmx };

std::string_view name_of(Algorithm algorithm);

// These throw InputError for an unknown name.
Algorithm parse_algorithm(std::string_view name);
Crossover parse_crossover(std::string_view name);

struct Params {
  Algorithm algorithm = Algorithm::tabu;
  int population = 1;  ///< Individuals or replicas in one search.

  // ga
  Crossover crossover = Crossover::pmx;
  double mutation = 0.1;
  double restart_share = 0.6;
  int restart_interval = 50;  ///< 0 for no restarts.

  // tabu and memetic
  int phase = 0;  ///< Iterations from one start to the next; in tempering, between exchanges.
  int tenure_min = 0;
  int tenure_max = 0;

  // tabu
  int kick_min = 0;
  int kick_max = 0;
  int patience = 0;

  // memetic
  int epoch = 0;
  double diversity = 0;

  // tempering
  double hot = 0;
  double cold = 0;
};

/// The members of Params that a caller sets. The others follow the problem.
struct Overrides {
  std::optional<int> population{};
  std::optional<Crossover> crossover{};
  std::optional<double> mutation{};
  std::optional<double> restart_share{};
  std::optional<int> restart_interval{};
  std::optional<int> phase{};
  std::optional<int> tenure_min{};
  std::optional<int> tenure_max{};
  std::optional<int> kick_min{};
  std::optional<int> kick_max{};
  std::optional<int> patience{};
  std::optional<int> epoch{};
  std::optional<double> diversity{};
  std::optional<double> hot{};
  std::optional<double> cold{};
};

/// Defaults for the problem's features, changed by `overrides`. Throws InputError for one that is
/// out of range or that the algorithm does not have.
Params resolve_params(Algorithm algorithm, const Features& features, const DeviceTraits& device,
                      const Overrides& overrides);

/// Parameters as logs and checkpoints hold them: as text, with hyphens in their names.
using Settings = std::map<std::string, std::string>;

/// `overrides`, changed by `settings`. Throws InputError for an unknown name or a bad value.
Overrides parse_overrides(const Settings& settings, Overrides overrides = {});

/// The reverse of `parse_overrides`.
Settings settings_of(const Overrides& overrides);

/// Like `resolve_params`, but with the overrides given as text.
Params make_params(Algorithm algorithm, const Features& features, const DeviceTraits& device,
                   const Settings& settings = {});

/// The parameters that the algorithm uses. `make_params` reads them back exactly.
Settings to_settings(const Params& params);

}  // namespace qapx::qap

#include "qapx/core/compat/params.hpp"
