// The lowest published costs that we found for the benchmark instances of QAPLIB, Drezner,
// Taillard, Palubeckis, and de Carvalho and Rahmann.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "qapx/core/qap/model/formulation.hpp"

namespace qapx::qap {

struct BestKnown {
  std::string_view name;
  Cost cost = 0;
  bool proven_optimal = false;
  std::uint64_t fingerprint = 0;  ///< The hash of the Problem that the published file holds.
};

/// The record of the benchmark that has this content, whatever the file is called. Pins, bans,
/// linear costs and maximizing make another problem. `name` only chooses between equal benchmarks.
std::optional<BestKnown> recognise(const Formulation& formulation, std::string_view name = {});

/// The record of the benchmark whose Problem has this fingerprint.
std::optional<BestKnown> best_known_by_content(std::uint64_t content);

/// The record of the benchmark of this name, which need not be what a file of that name holds.
std::optional<BestKnown> best_known_by_name(std::string_view name);

/// Whether the instance is two matrices of one size to minimise, as every benchmark is.
bool is_plain(const Instance& instance);

}  // namespace qapx::qap
