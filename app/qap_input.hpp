// The options and files that describe a QAP instance and its solutions, for solve and eval.
// Nothing here communicates: call it on rank 0.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "qapx/app/command.hpp"
#include "qapx/core/qap/model/best_known.hpp"
#include "qapx/core/qap/model/formulation.hpp"
#include "qapx/io/qap/solution.hpp"

namespace qapx::app {

struct LoadedInstance {
  std::string name;
  qap::Formulation formulation;
  std::optional<qap::BestKnown> best_known;
  bool is_default = false;  ///< The user named no instance.
};

/// The options that name a table.
inline constexpr std::array kTableOptions{"flow", "edges", "distance", "coordinates", "linear"};

void add_instance_options(po::options_description& options);

/// The instance in a .dat file, or the built-in one of that name, or the one that the options give
/// as tables, or else a small built-in one.
LoadedInstance load_instance(const Invocation& call, const std::optional<std::string>& source);

/// Reads a solution, and warns if it is inverse, 0-based or misstates its cost.
io::Solution load_solution(const Invocation& call, const LoadedInstance& loaded,
                           const std::string& path);

/// `load_solution`, as a permutation of the formulation's problem.
qap::Permutation load_start(const Invocation& call, const LoadedInstance& loaded,
                            const std::string& path);

/// Writes a table of labels if `path` ends in .csv or .tsv, else a .sln.
void write_solution(const std::string& path, const LoadedInstance& loaded,
                    const qap::Assignment& assignment);

/// Whole lines for a terminal: the permutation, or "facility -> location" where there are labels.
std::string describe_assignment(const LoadedInstance& loaded, const qap::Assignment& assignment);

/// Sets n, cost and the 1-based permutation; `locations` if there are spare ones; and, if there
/// are labels, `assignment`: an object from each facility to its location.
void add_assignment(Json& result, const LoadedInstance& loaded, const qap::Assignment& assignment);

}  // namespace qapx::app
