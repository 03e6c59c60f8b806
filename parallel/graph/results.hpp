#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "qapx/core/graph/algorithm.hpp"
#include "qapx/parallel/graph/names.hpp"

namespace qapx::parallel {

/// The summary of a result. Algorithm::Yields says which members have a meaning.
struct GraphSummary {
  struct Ranked {
    std::string vertex;
    double score;
  };

  std::vector<Ranked> top;  ///< The highest scores of the first column.
  std::int64_t groups = 0;
  std::int64_t largest_group = 0;
  std::int64_t reached = 0;  ///< The number of finite distances in all columns.
  double greatest = 0;       ///< The greatest of them.
  double sum = 0;            ///< Their sum.
  std::vector<double> neighbourhood;
};

/// Consecutive rows of a result, with their values row by row.
struct GraphRows {
  std::variant<std::span<const graph::Id>, std::span<const std::string>> vertices;
  std::variant<std::span<const double>, std::span<const graph::Id>, std::span<const std::string>>
      values;
};

/// One part's share of a result. Its latest column stays on the device until it is streamed.
class GraphResults {
 public:
  /// `ids` are the part's own, rising. Without `keep`, columns only add to the summary.
  GraphResults(const graph::Graph& graph, const Names& names, std::span<const graph::Id> ids,
               graph::Algorithm::Yields yields, bool keep);

  [[nodiscard]] graph::Outlet outlet();
  [[nodiscard]] std::size_t column_count() const { return column_count_; }

  /// Collective, as is `stream`.
  [[nodiscard]] GraphSummary summarise() const;

  /// Hands all parts' rows to part 0's `take`, a few at a time and by rising id.
  void stream(const std::function<void(const GraphRows&)>& take);

 private:
  struct Scored {
    double score;
    graph::Id id;
  };

  void add(const Buffer<double>& column);
  void fetch_latest();
  void count_groups(GraphSummary& summary) const;

  const graph::Graph& graph_;
  Peers& peers_;
  const Names& names_;
  std::span<const graph::Id> ids_;
  graph::Algorithm::Yields yields_;
  bool keep_;
  std::size_t column_count_ = 0;
  std::vector<std::vector<double>> columns_;
  std::optional<Buffer<double>> latest_;
  std::optional<Buffer<graph::Id>> groups_;
  std::vector<Scored> top_;
  GraphSummary own_;
};

}  // namespace qapx::parallel
