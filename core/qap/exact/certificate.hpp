// What a lower bound rests on, for a check without qapx. docs/proofs.md gives the formulas.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "qapx/core/qap/problem.hpp"

namespace qapx::qap {

/// Duals and multipliers are to be multiplied by `unit`.
struct DnnWitness {
  double unit = 0;
  std::vector<float> dual;         ///< A row and a column for each pairing.
  std::vector<float> multipliers;  ///< By triple of facilities, region and inequality.
  std::vector<double> row_prices;  ///< For each pairing, the price of each other facility.
};

struct Certificate {
  std::string method;  ///< gilmore-lawler, projection or dnn.
  Cost bound = 0;
  std::vector<double> prices;  ///< The locations' dual values in the outer assignment problem.
  Problem problem{};           ///< With zero diagonals.
  bool transposed = false;     ///< Whether its facilities are the instance's locations.
  std::vector<std::uint32_t> regions{};  ///< For each location, a bit for each region that has it.
  DnnWitness dnn{};
};

}  // namespace qapx::qap
