// A sparse instance as the portfolio's members see it: square, minimised, and in single precision.
// view.hpp gives the meaning of the arrays.
#pragma once

#include <memory>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "qapx/core/portable/device.hpp"
#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/problem.hpp"
#include "qapx/core/qap/sparse/detail/view.hpp"

namespace qapx::qap::detail {

/// The owner of a RowsView. Rows are built in order.
struct Rows {
  std::vector<std::uint32_t> starts{0};
  std::vector<int> to;
  std::vector<float> out;
  std::vector<float> in;

  void end_row() { starts.push_back(static_cast<std::uint32_t>(to.size())); }

  [[nodiscard]] int size() const { return static_cast<int>(starts.size()) - 1; }
  [[nodiscard]] bool empty() const { return to.empty(); }
  [[nodiscard]] int degree(int row) const {
    return static_cast<int>(starts[row + 1] - starts[row]);
  }
  [[nodiscard]] auto arcs(int row) const { return std::views::iota(starts[row], starts[row + 1]); }
  [[nodiscard]] std::span<const int> operator[](int row) const {
    return {to.data() + starts[row], to.data() + starts[row + 1]};
  }

  /// An arc's weight against its direction, and the mean magnitude of both.
  [[nodiscard]] float back(std::uint32_t arc) const { return in.empty() ? out[arc] : in[arc]; }
  [[nodiscard]] float strength(std::uint32_t arc) const {
    return (std::abs(out[arc]) + std::abs(back(arc))) / 2;
  }
};

class SparseProblem {
 public:
  /// The instance has passed `validate`, and outlives the problem.
  explicit SparseProblem(const SparseInstance& given);
  SparseProblem(const SparseProblem&) = delete;
  SparseProblem& operator=(const SparseProblem&) = delete;

  [[nodiscard]] int size() const { return flows.size(); }
  [[nodiscard]] int facilities() const { return instance.facilities(); }

  /// Whether this is graph matching, in which flows should lie on the heavy links of a second
  /// graph.
  [[nodiscard]] bool is_matching() const { return !links.empty() && factor < 0; }
  /// Whether this is a placement, in which flows should lie on short distances.
  [[nodiscard]] bool is_placement() const { return links.empty() && factor > 0; }

  /// The instance's objective in double precision, negated if it is to be maximised.
  [[nodiscard]] double cost(std::span<const int> permutation) const;

  /// No permutation costs less.
  [[nodiscard]] double lower_bound() const;

  /// The distance between two different locations, as the kernels see it.
  [[nodiscard]] float distance(int from, int to) const {
    return with_geometry(geometry,
                         [&]<class Tag>(Tag) { return host.distance<Tag::kKind>(from, to); });
  }

  [[nodiscard]] bool allows(int facility, int location) const {
    return host.own_cost(facility, location) != HUGE_VALF;
  }

  /// Copies the arrays to a GPU, where they live as long as `owners` does. On a CPU the view points
  /// to the problem's own arrays.
  [[nodiscard]] SparseView view(const Device& device,
                                std::vector<std::shared_ptr<void>>& owners) const;

  const SparseInstance& instance;
  DistanceFunction exact_distance;

  /// The flows and the links are negated where most of their weight is negative. The factor's sign
  /// makes up for that, and for maximising.
  float factor = 1;
  Rows flows;  ///< Each linked pair stands in the rows of both.
  Rows linear;
  std::vector<float> loops;
  std::vector<float> own_distances;

  Geometry geometry = Geometry::table;
  std::vector<Point> points;
  std::vector<float> level_costs;
  std::vector<float> table;
  Rows links;
  std::vector<Link> link_slots;
  /// Each location's nearest locations. Empty in a matching, which uses `links` instead.
  Rows near;

  std::vector<int> facility_classes;
  std::vector<int> location_classes;
  Rows class_members;

  SparseView host{};

 private:
  template <class Place>
  SparseView view_through(const Place& place) const;

  /// Returns whether the distances are directed.
  bool take_distances();
  bool take_graph(const SparseMatrix& graph);
  void take_loops();
  void take_linear();
  void take_classes();

  int table_size_ = 0;
};

/// The location of each facility, or kNobody if it has none yet.
using Partial = std::vector<int>;

/// A permutation that keeps the pins, bans and groups, and as much of `partial` as they allow. The
/// rest is random. Throws InputError if there is none.
Permutation complete(const SparseProblem& problem, Partial partial, Random& random);

/// The best mixture of two permutations, in which each connected piece of their difference comes
/// from one of them (Whitley and others' partition crossover, 2009). It is no worse than either.
Permutation recombine(const SparseProblem& problem, Permutation one, const Permutation& other);

/// The nearest locations of each location: up to eight, nearest first. Empty if the geometry is a
/// graph.
Rows nearest_locations(const SparseProblem& problem);

}  // namespace qapx::qap::detail
