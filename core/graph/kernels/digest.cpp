#include "qapx/core/graph/digest.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/graph/detail/poll.hpp"
#include "qapx/core/graph/detail/team_sums.hpp"
#include "qapx/core/portable/fold.hpp"

namespace qapx::graph {
namespace {

constexpr std::size_t kPieceValues = 4096;

struct Piece {
  double best;  ///< The greatest value that is not NaN.
  double finite;
  double greatest;
  double sum;
};

struct DigestPiece {
  const double* values;
  std::size_t count;
  Piece* pieces;

  template <class Team>
  QAPX_INLINE void operator()(Team& team, int index, std::byte* scratch) const {
    const std::size_t first = index * kPieceValues;
    Piece own{-HUGE_VAL, 0, 0, 0};
    team.each(static_cast<int>(least(count - first, std::size_t{kPieceValues})), [&](int i) {
      const double value = values[first + i];
      const bool finite = std::fabs(value) < HUGE_VAL;
      own.best = Greatest()(own.best, value);
      own.finite += finite ? 1 : 0;
      own.greatest = Greatest()(own.greatest, finite ? value : 0);
      own.sum += finite ? value : 0;
    });
    auto* const slots = reinterpret_cast<double*>(scratch);
    const Piece whole{
        team_fold(team, slots, own.best, Greatest()), team_fold(team, slots, own.finite, Plus()),
        team_fold(team, slots, own.greatest, Greatest()), team_fold(team, slots, own.sum, Plus())};
    if (team.leads()) pieces[index] = whole;
  }
};

std::vector<Piece> pieces_of(const Device& device, const Buffer<double>& values) {
  const Buffer<Piece> pieces(device, "qapx::graph::pieces", divide_up(values.size(), kPieceValues));
  launch_teams<kTeamSize, 1>(device, "qapx::graph::digest", static_cast<int>(pieces.size()),
                             detail::team_shape<double>(),
                             DigestPiece{values.data(), values.size(), pieces.data()});
  return pieces.read();
}

void keep_best(std::vector<Leader>& leaders, std::size_t count) {
  const auto end = leaders.begin() + std::min(count, leaders.size());
  std::ranges::partial_sort(leaders, end, {},
                            [](const Leader& one) { return std::pair(-one.score, one.position); });
  leaders.erase(end, leaders.end());
}

}  // namespace

Reach reach_of(const Device& device, const Buffer<double>& distances) {
  Reach reach;
  for (const Piece& piece : pieces_of(device, distances)) {
    reach.count += std::llround(piece.finite);
    reach.greatest = std::max(reach.greatest, piece.greatest);
    reach.sum += piece.sum;
  }
  return reach;
}

/// The best `count` scores lie in the `count` pieces with the highest maxima.
std::vector<Leader> leaders_of(const Device& device, const Buffer<double>& scores,
                               std::size_t count) {
  std::vector<Leader> pieces;
  for (const Piece& piece : pieces_of(device, scores)) {
    pieces.push_back({piece.best, pieces.size() * kPieceValues});
  }
  keep_best(pieces, count);
  std::vector<Leader> leaders;
  for (const Leader& piece : pieces) {
    std::size_t position = piece.position;
    for (const double score :
         scores.read(position, std::min(kPieceValues, scores.size() - position))) {
      if (!std::isnan(score)) leaders.push_back({score, position});
      ++position;
    }
    keep_best(leaders, count);
  }
  return leaders;
}

/// Most vertices of a sparse graph are alone or in one giant group. They are counted, not listed.
GroupCensus census_of(const Graph& graph, const Buffer<Id>& groups) {
  const Device& device = graph.part.device;
  const std::size_t count = groups.size();
  if (count == 0) return {};
  const Id giant = commonest(device, groups);
  const Id* const group = groups.data();
  const Id* const id = graph.vertices.ids.data();
  const Index* const rising = graph.vertices.rising.data();
  const auto founds = KOKKOS_LAMBDA(std::size_t i)->bool { return group[i] == id[rising[i]]; };
  const auto is_listed = KOKKOS_LAMBDA(std::size_t i)->bool {
    return group[i] != giant && !founds(i);
  };

  GroupCensus census{sum_of<std::int64_t>(device, "qapx::graph::count", count, founds), {}};
  const Buffer<GroupSize> listed(
      device, "qapx::graph::members",
      sum_of<std::size_t>(device, "qapx::graph::count", count, is_listed));
  GroupSize* const member = listed.data();
  select(
      device, "qapx::graph::list_members", count, is_listed,
      KOKKOS_LAMBDA(std::size_t i, std::size_t at) {
        member[at] = {group[i], 1};
      });
  census.others = listed.read();
  const auto unlisted = static_cast<std::int64_t>(count - listed.size());
  census.others.push_back({giant, unlisted - census.founders});
  return census;
}

}  // namespace qapx::graph
