// Both shapes of the swap deltas against full evaluation. Host threads stand in for a GPU team.
#include <deque>
#include <thread>

#include <gtest/gtest.h>

#include "qapx/core/instruction_set.hpp"
#include "qapx/core/qap/search/layout.hpp"
#include "qapx/core/qap/search/tiles.hpp"
#include "qapx/core/qap/simd/lanes.hpp"

#include "support/host_team.hpp"
#include "support/random_problem.hpp"

namespace qapx::qap {
namespace {

constexpr int kTenure = 2;
constexpr int kSteps = 12;
constexpr int kParts = 3;

struct Move {
  Pair pair;
  Cost change;
  bool operator==(const Move&) const = default;
};

/// Tabu search that evaluates every swap from the definition of the cost.
std::vector<Move> reference_walk(const Problem& problem, const Model& model, Permutation p) {
  std::vector<Move> moves;
  for (int step = 0; step < kSteps; ++step) {
    const Cost before = cost(problem, p);
    Move best{0, kMaxCost};
    for (int i = 0; i < problem.size(); ++i) {
      for (int j = i + 1; j < problem.size(); ++j) {
        const bool tabu = std::any_of(moves.end() - std::min(step, kTenure), moves.end(),
                                      [&](const Move& m) { return m.pair == make_pair(i, j); });
        if (tabu || model.twin[i] == model.twin[j]) continue;
        std::swap(p[i], p[j]);
        const Cost change = cost(problem, p) - before;
        std::swap(p[i], p[j]);
        if (change < best.change) best = {make_pair(i, j), change};
      }
    }
    std::swap(p[first_of(best.pair)], p[second_of(best.pair)]);
    moves.push_back(best);
  }
  return moves;
}

/// The memory of one search, filled with a pattern that nothing may depend on.
template <class Deltas>
struct Search {
  Search(const Model& model, const typename Deltas::Setup& setup, const Permutation& start)
      : model(model), setup(setup), words(Deltas::word_count(setup), 0x5a5a5a5a) {
    Arena sizer;
    const Deltas unused(setup, nullptr, sizer);
    workspace.resize(sizer.used(), std::byte{0x77});
    p.assign(start.begin(), start.end());
    while (std::ssize(p) < setup.tables.pitch) p.push_back(p.size());
  }

  template <class Member>
  void walk(const Member& member) {
    Team team(member, slots.data());
    if constexpr (sizeof(typename Deltas::Word) == 4 &&
                  !std::is_same_v<Deltas, Lanes<std::int32_t>>) {
      if (mail != nullptr) {
        detail::Cluster cluster(team, part, kParts, mail, sums.data(), nullptr);
        return walk_as(cluster);
      }
    }
    walk_as(team);
  }

  template <class AnyTeam>
  void walk_as(AnyTeam& team) {
    Arena arena(workspace.data());
    Deltas deltas(setup, words.data(), arena);
    deltas.reset(team, p.data());
    deltas.open(team);
    deltas.add_facilities(team, p.data(), 0, model.size());
    deltas.close(team);
    deltas.open(team);
    std::deque<Pair> tabu(kTenure);
    auto move = deltas.best(team);
    for (int step = 0; step < kSteps; ++step, tabu.pop_front()) {
      if (team.leads()) moves.push_back({move.pair, move.delta() * model.unit});
      tabu.push_back(move.pair);
      move = deltas.apply(team, p.data(), move.pair, tabu.front());
    }
  }

  std::vector<Move> walk_on_threads(int threads) {
    sums.resize(threads);
    slots.resize(2 * static_cast<std::size_t>(threads));
    testing::on_host_threads(threads, [&](const testing::HostThread& thread) { walk(thread); });
    return moves;
  }

  const Model& model;
  typename Deltas::Setup setup;
  std::vector<typename Deltas::Word> words;
  std::vector<std::byte> workspace;
  std::vector<std::uint64_t> slots;
  std::vector<Gene> p;
  std::vector<Move> moves;
  int part = 0;  ///< Of a cluster, if there is mail.
  std::uint64_t* mail = nullptr;
  std::vector<std::uint32_t> sums;
};

template <class Value, int Side, bool Resident>
std::vector<Move> tile_walk(const Model& model, const Permutation& start, bool as_cluster = false) {
  const TableValues<Value> values(model);
  const bool fits = packs_into<std::uint8_t>(model);
  const bool small = fits || (as_cluster && model.flow_span.width() <= UINT8_MAX);
  const auto packed =
      small ? pack_flows<std::uint8_t>(model, 16) : pack_flows<Value>(model, 16 / sizeof(Value));
  const std::vector<Pair> tiles = list_tiles(model.size(), Side);
  const int count = static_cast<int>(tiles.size());
  using Walk = Search<Tiles<Value, Side, Resident>>;
  Walk whole(model, {values.view(), {packed.data(), small, !fits}, tiles.data(), count}, start);
  if (!as_cluster) return whole.walk_on_threads(Resident ? count + 1 : 3);

  std::vector<std::uint64_t> mail(detail::Cluster<Alone>::mail_words(kParts, values.view().pitch));
  std::vector<Walk> parts(kParts, whole);
  {
    std::vector<std::jthread> teams;
    for (int part = 0; part < kParts; ++part) {
      parts[part].part = part;
      parts[part].mail = mail.data();
      teams.emplace_back(
          [&, part] { parts[part].walk_on_threads(Resident ? count / kParts + 2 : 19); });
    }
  }
  for (const Walk& part : parts) EXPECT_EQ(part.moves, parts[0].moves);
  return parts[0].moves;
}

template <class Value>
std::vector<Move> lane_walk(const Model& model, const Permutation& start,
                            const InstructionSet& set) {
  const TableValues<Value> values(model);
  const bool small = packs_into<std::int16_t>(model);
  const auto packed = small ? pack_flows<std::int16_t>(model, 2) : pack_flows<Value>(model, 1);
  Search<Lanes<Value>> search(model, {values.view(), {packed.data(), small}, set.loops<Value>()},
                              start);
  search.walk(Alone{});
  return search.moves;
}

class Deltas : public ::testing::TestWithParam<testing::ProblemKind> {};

TEST_P(Deltas, ChooseTheSwapsOfFullEvaluation) {
  for (const int n : {5, 8, 16, 19, 33, 67}) {
    SCOPED_TRACE(n);
    const Problem problem = testing::random_problem(GetParam(), n, n);
    const Model model(problem);
    Permutation start = testing::identity(n);
    std::shuffle(start.begin(), start.end(), std::mt19937(n));
    const std::vector<Move> expected = reference_walk(problem, model, start);

    for (const std::string_view name : instruction_set_names()) {
      SCOPED_TRACE(name);
      const InstructionSet& set = instruction_set(name);
      EXPECT_EQ(model.narrow ? lane_walk<std::int32_t>(model, start, set)
                             : lane_walk<std::int64_t>(model, start, set),
                expected);
    }
    if (!model.narrow) {
      EXPECT_EQ((tile_walk<std::int64_t, 4, false>(model, start)), expected);
      continue;
    }
    EXPECT_EQ((tile_walk<std::int32_t, 4, false>(model, start)), expected);
    if (n > 10) EXPECT_EQ((tile_walk<std::int32_t, 4, false>(model, start, true)), expected);
    if (n == 33) EXPECT_EQ((tile_walk<std::int32_t, 8, true>(model, start, true)), expected);
    if (n > 40) continue;  // A thread for each tile is slow on a host.
    EXPECT_EQ((tile_walk<std::int32_t, 6, true>(model, start)), expected);
    EXPECT_EQ((tile_walk<std::int32_t, 8, true>(model, start)), expected);
  }
}

INSTANTIATE_TEST_SUITE_P(, Deltas, ::testing::ValuesIn(testing::kProblemKinds),
                         [](const auto& info) { return info.param.name; });

TEST(Model, NarrowMeansThatNoSwapReaches2To30) {
  // One heavy flow, on a pair of locations that is either the nearest or the farthest.
  for (const Cost sign : {0, -1}) {
    int narrow_cases = 0;
    for (Cost heavy = 1000; heavy < 80000; heavy += heavy / 8) {
      Problem problem{Matrix<Cost>(4, 4), Matrix<Cost>(4, 4), {}, 0};
      problem.flow(0, 2) = problem.flow(2, 0) = heavy;
      problem.flow(1, 3) = problem.flow(3, 1) = heavy;
      problem.distance(1, 2) = problem.distance(2, 1) = heavy;
      problem.distance(0, 3) = problem.distance(3, 0) = heavy;
      problem.distance(0, 2) = problem.distance(2, 0) = sign * heavy;
      problem.distance(1, 3) = problem.distance(3, 1) = sign * heavy;
      const Model model(problem);
      const Cost change =
          cost(problem, Permutation{1, 0, 2, 3}) - cost(problem, testing::identity(4));
      EXPECT_EQ(model.narrow, change / model.unit < Cost{1} << 30) << heavy;
      narrow_cases += model.narrow ? 1 : 0;
    }
    EXPECT_GT(narrow_cases, 0);
  }
}

TEST(Model, TwinsAreExactlyTheFacilitiesWhoseSwapNeverMatters) {
  Problem problem = testing::random_problem(testing::kProblemKinds[0], 7, 1);
  for (int i = 0; i < 7; ++i) {  // Facilities 0 to 2 form a clique, 3 and 4 are idle.
    for (int j = 0; j < 7; ++j) problem.flow(i, j) = i < 3 && j < 3 ? 5 : 0;
  }
  problem.flow(5, 6) = 1;
  problem.distance(0, 1) += 1;
  const Model model(problem);
  EXPECT_EQ(model.twin, (std::vector{0, 0, 0, 3, 3, 5, 6}));
  EXPECT_EQ(model.useful_swaps, 21 - 3 - 1);
}

}  // namespace
}  // namespace qapx::qap
