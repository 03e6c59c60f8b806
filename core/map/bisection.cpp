#include "qapx/core/map/bisection.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace qapx::map {
namespace {

constexpr int kCoarsest = 16;    // Vertices.
constexpr int kCoarseTries = 3;  // Splits of the coarsest graph.
constexpr int kMaxPasses = 8;    // On one level.
// Moves without a gain that end a pass, unless the graph is large.
constexpr int kLongestClimb = 64;
constexpr std::size_t kLargeGraph = 100'000;  // Arcs.

/// A bisection whose vertices each stand for `sizes` of the original's.
struct Level {
  const Bisection& task;
  std::vector<int> sizes;
  const std::function<bool()>& stop;

  [[nodiscard]] bool is_stopped() const { return task.graph.arcs() > kLargeGraph && stop(); }
};

/// Ranks splits by how far they miss the bounds on the size of side 0, and then by cost.
struct Quality {
  int excess = std::numeric_limits<int>::max();
  double cost = 0;

  [[nodiscard]] bool beats(const Quality& other) const {
    if (excess != other.excess) return excess < other.excess;
    return cost < other.cost - 1e-9 * std::abs(other.cost);
  }
};

struct Split {
  Sides sides;
  Quality quality;

  void keep_better(Split other) {
    if (other.quality.beats(quality)) *this = std::move(other);
  }
};

/// Fiduccia-Mattheyses refinement. A pass moves one vertex after the other, each at most once and
/// even at a loss, and then returns to the best split that it saw.
class Refiner {
 public:
  Refiner(const Level& level, Sides sides)
      : level_(level),
        task_(level.task),
        sizes_(level.sizes),
        slack_(std::ranges::max(sizes_) - 1),
        sides_(std::move(sides)),
        gains_(sides_.size()),
        touched_(sides_.size()) {
    for (int v = 0; v < task_.graph.size(); ++v) {
      double cut = 0;
      double uncut = 0;
      for (const Edge& edge : task_.graph[v]) {
        const double across = edge.weight * static_cast<float>(sides_[edge.to] ^ sides_[v]);
        cut += across;
        uncut += edge.weight - across;
      }
      gains_[v] = cut - uncut + (sides_[v] == 1 ? task_.tolls[v] : -task_.tolls[v]);
      cost_ += cut / 2 + sides_[v] * task_.tolls[v];
      if (sides_[v] == 0) load_ += sizes_[v];
    }
  }

  Split run() && {
    for (int passes = 0; passes < kMaxPasses && !level_.is_stopped() && pass();) ++passes;
    return {std::move(sides_), quality()};
  }

 private:
  [[nodiscard]] Quality quality() const {
    return {std::max({0, task_.least - slack_ - load_, load_ - task_.most - slack_}), cost_};
  }

  void move(int v) {
    cost_ -= gains_[v];
    gains_[v] = -gains_[v];
    load_ += sides_[v] == 1 ? sizes_[v] : -sizes_[v];
    sides_[v] ^= 1;
    ++clock_;
    for (const Edge& edge : task_.graph[v]) {
      gains_[edge.to] += edge.weight * static_cast<float>(4 * (sides_[edge.to] ^ sides_[v]) - 2);
      touched_[edge.to] = clock_;
    }
  }

  /// Among equal gains the best move is the one nearest to the last, so that a whole row of a mesh
  /// can change sides. A move is outdated once its vertex has been touched again.
  struct Move {
    double gain;
    int touched;
    int vertex;

    bool operator<(const Move& other) const {
      return gain != other.gain ? gain < other.gain : touched < other.touched;
    }
  };

  /// Removes and returns the best vertex that may move, or -1.
  int take_best() {
    const bool may_leave[2]{load_ >= task_.least, load_ <= task_.most};
    std::vector<Move>* best = nullptr;
    const auto pop = [](std::vector<Move>& heap) {
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    };
    for (const int side : {0, 1}) {
      std::vector<Move>& heap = moves_[side];
      while (!heap.empty() && heap.front().touched != touched_[heap.front().vertex]) pop(heap);
      if (!may_leave[side] || heap.empty()) continue;
      if (best == nullptr || best->front() < heap.front()) best = &heap;
    }
    if (best == nullptr) return -1;
    const int vertex = best->front().vertex;
    pop(*best);
    return vertex;
  }

  bool pass() {
    const int n = task_.graph.size();
    for (std::vector<Move>& heap : moves_) heap.clear();
    for (int v = 0; v < n; ++v) moves_[sides_[v]].push_back({gains_[v], touched_[v], v});
    for (std::vector<Move>& heap : moves_) std::make_heap(heap.begin(), heap.end());
    moved_.assign(n, 0);
    const Quality before = quality();
    Quality best = before;
    const int climb = std::min(std::max(kLongestClimb, n / 16), 4 + n / 3);
    since_best_.clear();
    while (std::ssize(since_best_) < climb) {
      const int v = take_best();
      if (v < 0) break;
      move(v);
      moved_[v] = 1;
      for (const Edge& edge : task_.graph[v]) {
        if (moved_[edge.to] != 0) continue;
        std::vector<Move>& heap = moves_[sides_[edge.to]];
        heap.push_back({gains_[edge.to], clock_, edge.to});
        std::push_heap(heap.begin(), heap.end());
      }
      since_best_.push_back(v);
      if (!quality().beats(best)) continue;
      best = quality();
      since_best_.clear();
    }
    for (const int v : since_best_) move(v);
    return best.beats(before);
  }

  const Level& level_;
  const Bisection& task_;
  const std::vector<int>& sizes_;
  int slack_;  ///< How far a split of coarse vertices may miss the bounds.
  Sides sides_;
  std::vector<double> gains_;
  std::vector<int> touched_;
  std::vector<Move> moves_[2];  ///< A heap for each side.
  std::vector<std::uint8_t> moved_;
  std::vector<int> since_best_;
  int clock_ = 0;
  int load_ = 0;  ///< The summed sizes of the vertices on side 0.
  double cost_ = 0;
};

/// Pairs vertices, in random order, with their most strongly tied neighbours. One that stays
/// single is paired with itself.
std::vector<std::pair<int, int>> match(const Level& level, Random& random) {
  const Adjacency& graph = level.task.graph;
  const int largest = std::reduce(level.sizes.begin(), level.sizes.end()) / (kCoarsest / 2);
  std::vector<int> order(graph.size());
  random.permute(order, graph.size());
  std::vector<std::uint8_t> taken(graph.size());
  std::vector<std::pair<int, int>> pairs;
  for (const int v : order) {
    if (taken[v] != 0) continue;
    int mate = v;
    double strongest = 0;
    for (const auto [to, weight] : graph[v]) {
      if (taken[to] != 0 || level.sizes[v] + level.sizes[to] > largest) continue;
      const double tie = weight * (1 + random.unit() / 16) / level.sizes[to];
      if (tie <= strongest) continue;
      strongest = tie;
      mate = to;
    }
    taken[v] = taken[mate] = 1;
    pairs.emplace_back(v, mate);
  }
  return pairs;
}

struct Contraction {
  Bisection task;
  std::vector<int> sizes;
  std::vector<int> parent;  ///< The coarse vertex of each vertex of the finer level.
};

Contraction contract(const Level& fine, const std::vector<std::pair<int, int>>& pairs) {
  const int count = static_cast<int>(pairs.size());
  Contraction coarse{{{}, std::vector<double>(count), fine.task.least, fine.task.most},
                     std::vector<int>(count),
                     std::vector<int>(fine.sizes.size())};
  for (int c = 0; c < count; ++c)
    coarse.parent[pairs[c].first] = coarse.parent[pairs[c].second] = c;
  std::vector<double> sums(count);
  std::vector<int> neighbours;
  for (int c = 0; c < count; ++c) {
    const auto absorb = [&](int v) {
      coarse.sizes[c] += fine.sizes[v];
      coarse.task.tolls[c] += fine.task.tolls[v];
      for (const Edge& edge : fine.task.graph[v]) {
        const int to = coarse.parent[edge.to];
        if (sums[to] == 0) neighbours.push_back(to);
        sums[to] += edge.weight;
      }
    };
    absorb(pairs[c].first);
    if (pairs[c].second != pairs[c].first) absorb(pairs[c].second);
    for (const int to : neighbours) {
      if (to != c) coarse.task.graph.add(to, sums[to]);
      sums[to] = 0;
    }
    neighbours.clear();
    coarse.task.graph.end_vertex();
  }
  return coarse;
}

/// One vertex alone on a side breaks the bounds, so the first pass grows a region around it.
Split grow(const Level& level, Random& random) {
  Split best;
  for (int k = 0; k < kCoarseTries && !level.is_stopped(); ++k) {
    Sides sides(level.sizes.size(), random.below(2));
    sides[random.below(level.task.graph.size())] ^= 1;
    best.keep_better(Refiner(level, std::move(sides)).run());
  }
  return best;
}

Split split_anew(const Level& level, Random& random) {
  const int n = level.task.graph.size();
  if (n <= kCoarsest) return grow(level, random);
  const auto pairs = match(level, random);
  if (10 * std::ssize(pairs) > 9 * n) return grow(level, random);
  if (level.is_stopped()) return {};
  const Contraction coarse = contract(level, pairs);
  const Split rough = split_anew({coarse.task, coarse.sizes, level.stop}, random);
  if (rough.sides.empty() || level.is_stopped()) return {};
  Sides sides(n);
  for (int v = 0; v < n; ++v) sides[v] = rough.sides[coarse.parent[v]];
  return Refiner(level, std::move(sides)).run();
}

}  // namespace

Sides bisect(const Bisection& task, int tries, const Sides& start, Random& random) {
  return bisect(task, tries, start, random, [] { return false; });
}

Sides bisect(const Bisection& task, int tries, const Sides& start, Random& random,
             const std::function<bool()>& stop) {
  const Level finest{task, std::vector<int>(task.graph.size(), 1), stop};
  Split best;
  if (!start.empty()) best.keep_better(Refiner(finest, start).run());
  for (int k = 0; k < tries; ++k) best.keep_better(split_anew(finest, random));
  return finest.is_stopped() ? Sides() : std::move(best.sides);
}

}  // namespace qapx::map
