// A class of users from what its files and its options say.
#pragma once

#include <string>
#include <vector>

#include "qapx/core/traffic/equilibrium.hpp"
#include "qapx/io/traffic/read.hpp"

namespace qapx::io::detail {

struct ClassOptions {
  std::string name{};  ///< Empty for the only class.
  CostFactors factors{};
  double pce = 1;
  double scale = 1;  ///< Multiplies the trips.
};

/// A factor is that of the options, or else of the trips' file, or else of the network's, or else
/// 0. It warns if tolls thus count for nothing.
traffic::UserClass user_class(const ClassOptions& options, NamedDemand trips,
                              const NamedNetwork& roads, const Caution& warn);

}  // namespace qapx::io::detail
