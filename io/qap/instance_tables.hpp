// An instance from separate tables of flows, distances and linear costs.
#pragma once

#include <optional>

#include "qapx/core/qap/model/geometry.hpp"
#include "qapx/core/qap/model/instance.hpp"
#include "qapx/io/qap/edge_table.hpp"

namespace qapx::io {

/// Reads the tables in this order: locations, facilities, linear costs. A table is a matrix unless
/// the caller or the table says otherwise; any doubt is refused or goes to `warn`.
class InstanceTables {
 public:
  /// `base` may already hold flows and distances, to which linear costs are then added.
  explicit InstanceTables(Warn warn, qap::Instance base = {})
      : warn_(std::move(warn)), instance_(std::move(base)) {}

  /// `note` is told how blank cells were filled. By default that goes to `warn`.
  void send_notes_to(Warn note) { note_ = std::move(note); }
  /// Numbers up to `count` in an edge list are positions, even beyond the number of locations.
  void allow_facilities(int count) { most_facilities_ = count; }

  /// A matrix, or coordinates under a header. A metric is refused for a matrix.
  void add_distance(const Table& table, std::optional<qap::Metric> metric);
  void add_coordinates(const Table& table, std::optional<qap::Metric> metric);

  /// A matrix, or an edge list that can be no matrix.
  void add_flow(const Table& table);
  void add_edges(const Table& table);

  /// A row for each facility and a column for each location, matched by label where it has labels.
  /// It may name facilities that an edge list lacks, since they have no flow.
  void add_linear(const Table& table);

  [[nodiscard]] qap::Instance take() && { return std::move(instance_); }

 private:
  void add_idle_facilities(const LabelledMatrix& linear);

  Warn warn_;
  qap::Instance instance_;
  Warn note_ = warn_;
  int most_facilities_ = 0;
  bool flow_is_sparse_ = false;
};

}  // namespace qapx::io
