// Which problems go to the portfolio, and in what form.
#include <algorithm>

#include "qapx/core/qap/sparse/detail/dense_search.hpp"
#include "qapx/parallel/detail/broadcast_matrix.hpp"
#include "qapx/parallel/qap/detail/portfolio_job.hpp"

namespace qapx::qap::detail {
namespace {

constexpr int kAlwaysDense = 63;
constexpr int kLargestDenseMatching = 2048;   // Beyond it, the sparse form takes too long to build.
constexpr int kLargestWithoutClusters = 248;  // Up to here the dense searches move clusters too.
constexpr double kSparseShare = 0.1;

double filled_share(const Values& values) {
  const auto share = [](const auto& matrix) {
    const auto zeros = std::ranges::count(matrix.values(), 0);
    return 1 - static_cast<double>(zeros) / static_cast<double>(matrix.values().size());
  };
  return std::visit(share, values);
}

using parallel::detail::broadcast;

void broadcast(const parallel::Communicator& ranks, SparseMatrix& matrix) {
  ranks.broadcast(matrix.rows);
  ranks.broadcast(matrix.columns);
  ranks.broadcast_resized(matrix.entries);
}

void broadcast(const parallel::Communicator& ranks, Coordinates& places) {
  broadcast(ranks, places.points);
  ranks.broadcast(places.metric);
}

void broadcast(const parallel::Communicator& ranks, Hierarchy& tree) {
  broadcast(ranks, tree.parts);
  ranks.broadcast_resized(tree.costs);
  broadcast(ranks, tree.between);
}

}  // namespace

bool allow_portfolio(const Options& options) {
  return options.algorithm.value_or(Algorithm::portfolio) == Algorithm::portfolio &&
         settings_of(options.parameters).empty() && !options.sample && !options.migration_interval;
}

bool prefers_portfolio(const Formulation& formulation) {
  const Instance& instance = formulation.instance();
  const int n = formulation.problem().size();
  if (n <= kAlwaysDense) return false;
  return std::min(filled_share(instance.flow), filled_share(instance.distance)) <= kSparseShare ||
         (instance.maximize && n <= kLargestDenseMatching) ||
         (n > kLargestWithoutClusters && Clustering::is_likely(formulation.problem()));
}

SparseInstance sparse_form(const Instance& instance, bool& inverted) {
  inverted = instance.facilities() == instance.locations() &&
             2 * filled_share(instance.distance) < filled_share(instance.flow);
  if (!inverted) return to_sparse(instance);
  SparseInstance sparse =
      to_sparse({instance.distance, instance.flow, instance.linear, instance.location_labels,
                 instance.facility_labels, instance.pins, instance.bans, instance.maximize});
  for (Entry& entry : sparse.linear.entries) std::swap(entry.row, entry.column);
  for (auto* pairings : {&sparse.pins, &sparse.bans}) {
    for (Pairing& pairing : *pairings) std::swap(pairing.facility, pairing.location);
  }
  return sparse;
}

const SparseInstance& share(const parallel::Communicator& ranks, const SparseInstance* instance,
                            SparseInstance& copy) {
  if (ranks.size() == 1) return *instance;
  if (ranks.is_root()) copy = *instance;
  std::size_t kind = copy.distance.index();
  ranks.broadcast(kind);
  const std::array<Distances, 4> blanks{Coordinates(), Hierarchy(), SparseMatrix(),
                                        Matrix<double>()};
  if (!ranks.is_root()) copy.distance = blanks[kind];
  std::visit([&](auto& distances) { broadcast(ranks, distances); }, copy.distance);
  broadcast(ranks, copy.flow);
  broadcast(ranks, copy.linear);
  ranks.broadcast_resized(copy.pins);
  ranks.broadcast_resized(copy.bans);
  ranks.broadcast_resized(copy.facility_groups);
  ranks.broadcast_resized(copy.location_groups);
  ranks.broadcast(copy.maximize);
  if (!ranks.is_root()) return copy;
  copy = {};
  return *instance;
}

}  // namespace qapx::qap::detail
