// Solution files: QAPLIB's .sln ("n cost", then each facility's location from 1), or a table with
// the columns "facility" and "location" in the user's labels. The JSON of a result is read too.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "qapx/core/number.hpp"
#include "qapx/core/qap/model/constrained_instance.hpp"
#include "qapx/core/qap/model/formulation.hpp"
#include "qapx/core/qap/model/sparse_instance.hpp"

namespace qapx::io {

struct Solution {
  qap::Assignment assignment;
  Number objective;              ///< Of `assignment`, recomputed.
  std::optional<Number> stated;  ///< The cost that the file states.
  bool zero_based = false;
  /// The file lists the facility at each location, since only that reading gives its stated cost.
  bool inverse = false;
  bool misstated = false;  ///< Neither reading gives the stated cost.
};

/// Reads either format, and throws InputError unless it holds a feasible assignment.
Solution parse_solution(const std::string& text, const std::filesystem::path& path,
                        const qap::Formulation& formulation);
Solution parse_solution(const std::string& text, const std::filesystem::path& path,
                        const qap::SparseInstance& instance);

/// This solution may break any constraint, even that of one facility at each location.
Solution parse_solution(const std::string& text, const std::filesystem::path& path,
                        const qap::ConstrainedInstance& instance);

std::string format_sln(std::span<const int> assignment, const Number& objective);

/// A table if `path` ends in .csv or .tsv, else a .sln.
std::string format_solution(const std::filesystem::path& path, const qap::Formulation& formulation,
                            std::span<const int> assignment);
std::string format_solution(const std::filesystem::path& path, const qap::SparseInstance& instance,
                            std::span<const int> assignment);
/// In a table, each of the `others` adds a column.
std::string format_solution(const std::filesystem::path& path,
                            const qap::ConstrainedInstance& instance,
                            std::span<const int> assignment,
                            std::span<const qap::Assignment> others = {});

}  // namespace qapx::io
