// A quadratic assignment problem whose memory grows with its non-zero flows, in the user's terms.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "qapx/core/number.hpp"
#include "qapx/core/qap/model/geometry.hpp"
#include "qapx/core/qap/model/instance.hpp"

namespace qapx::qap {

inline constexpr int kMaxSparseSize = 1 << 24;
inline constexpr std::size_t kMaxEntries = std::size_t{1} << 29;  ///< In one sparse matrix.

struct Entry {
  int row = 0;
  int column = 0;
  double value = 1;
};

/// Entries may come in any order. Repeated ones add up, and missing ones are 0.
struct SparseMatrix {
  int rows = 0;
  int columns = 0;
  std::vector<Entry> entries{};
};

/// A row for each location, with one to three columns.
struct Coordinates {
  Matrix<double> points;
  Metric metric = Metric::euclidean;
};

/// Locations in nested parts, such as the slots in the sockets of the hosts of a switch.
struct Hierarchy {
  /// A row for each location: the number of its part at each level, from the outermost. A number
  /// counts from 0, within the part above or over the whole level.
  Matrix<int> parts;
  /// The distance of two locations that first differ at each level, and one more for two that
  /// differ at none. A location is at 0 from itself.
  std::vector<double> costs;
  /// Unless empty, the distances between the outermost parts, in the place of `costs[0]`.
  Matrix<double> between{};
};

using Distances = std::variant<Coordinates, Hierarchy, SparseMatrix, Matrix<double>>;

int location_count(const Distances& distances);

/// objective(a) = sum_i linear(i, a[i]) + sum_ij flow(i, j) * distance(a[i], a[j])
struct SparseInstance {
  SparseMatrix flow;  ///< Facilities x facilities.
  Distances distance;
  SparseMatrix linear{};                       ///< Facilities x locations, or without entries.
  std::vector<std::string> facility_labels{};  ///< One for each facility, or none.
  std::vector<std::string> location_labels{};  ///< One for each location, or none.
  std::vector<Pairing> pins{};                 ///< Every solution has these.
  std::vector<Pairing> bans{};                 ///< No solution has these.
  /// The group of each facility and each location, or both empty. A facility may only have a
  /// location of its own group.
  std::vector<int> facility_groups{};
  std::vector<int> location_groups{};
  bool maximize = false;

  [[nodiscard]] int facilities() const { return flow.rows; }
  [[nodiscard]] int locations() const { return location_count(distance); }
  [[nodiscard]] bool has_labels() const {
    return !facility_labels.empty() || !location_labels.empty();
  }

  /// The label, or else the number from 1.
  [[nodiscard]] std::string facility_name(int facility) const;
  [[nodiscard]] std::string location_name(int location) const;
};

/// Throws InputError unless the shapes agree and are within the limits, the entries are finite, and
/// no pin contradicts another pin, a ban or the groups.
void validate(const SparseInstance& instance);

/// Throws InputError unless `assignment` gives each facility a location of its own, and keeps the
/// pins, the bans and the groups.
void require_feasible(const SparseInstance& instance, std::span<const int> assignment);

/// An exact integer if all flows, distances and linear costs are whole, else a real. The instance
/// must have passed `validate`. Throws InputError unless `assignment` gives each facility a
/// location of its own.
Number objective(const SparseInstance& instance, std::span<const int> assignment);

/// A hash of the instance's content, without its labels. Checkpoints store it.
std::uint64_t fingerprint(const SparseInstance& instance);

SparseInstance to_sparse(const Instance& instance);

/// For at most kMaxSize locations. Groups become bans.
Instance to_dense(const SparseInstance& instance);

}  // namespace qapx::qap
