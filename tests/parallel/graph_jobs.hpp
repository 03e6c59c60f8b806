// Random graphs and updates, and a way to run a job on them that collects all it gives rank 0.
#pragma once

#include <gtest/gtest.h>

#include "qapx/core/portable/random.hpp"
#include "qapx/parallel/graph/driver.hpp"

#include "parallel/graph_references.hpp"
#include "parallel/job.hpp"

namespace qapx::parallel::graph_jobs {

using graph::EdgeList;
using graph::Id;
using testing::PlainGraph;
using testing::Values;
using testing::world;
using Repeats = PlainGraph::Repeats;

/// The shapes lead to each plan's and each kernel's branches.
enum class Shape { tiny, sparse, hubs, star, ladder };

inline EdgeList random_graph(Shape shape, bool undirected, std::uint64_t seed) {
  Random random(subkey(seed, static_cast<int>(shape)));
  const int sizes[] = {3, 300, 700, 5000, 400};
  const int degrees[] = {1, 1, 14, 2, 2};
  const int n = sizes[static_cast<int>(shape)];
  // Ids are dense, or spread over all 64 bits with both ends among them.
  const bool spread = shape == Shape::sparse || shape == Shape::tiny;
  const auto id = [&](int v) { return !spread ? Id{7} + v : v == 1 ? ~Id{0} : mix(v); };
  EdgeList list;
  list.undirected = undirected;
  for (int e = 0; e < n * degrees[static_cast<int>(shape)]; ++e) {
    int from = random.below(n);
    int to = random.below(n);
    if (shape == Shape::hubs) from = from * random.below(n) / n, to = to * random.below(n) / n;
    if (shape == Shape::star) (e % 2 == 0 ? from : to) = n / 2;
    if (shape == Shape::ladder) from = e / 2, to = from + 1 + e % 2 * random.below(3);
    list.sources.push_back(id(from));
    list.targets.push_back(id(to));
    // Some are 0; only those of the hubs fit a float.
    list.weights.push_back(random.below(20) * (shape == Shape::hubs ? 1 : 0.1));
  }
  list.vertices = {id(n + 9), id(0), id(1)};
  if (!spread) list.first_declared = 3, list.declared = 10;
  return list;
}

struct Found {
  BuiltGraph built;
  GraphSummary summary;
  std::size_t iterations = 0;
  double bytes = 0;
  graph::Figures figures;
  std::vector<Id> ids;
  std::vector<Values> columns;
  std::vector<Id> groups;
  std::vector<BatchReport> batches;
  std::vector<GraphProgress> checkpoints;
};

inline GraphJob job_for(std::string_view name) {
  GraphJob job;
  job.algorithm = &*std::ranges::find(graph::algorithms(), name, &graph::Algorithm::name);
  return job;
}

inline Found run(const DeviceSet& devices, const GraphJob& job, const EdgeList& whole,
                 bool weighted, std::vector<graph::UpdateBatch> updates = {},
                 const Communicator& ranks = *world, const GraphProgress& resume = {}) {
  const std::size_t slots = devices.slots().size();
  std::vector<EdgeList> lists(slots);
  for (std::size_t slot = 0; slot < slots; ++slot) {
    const std::size_t part = ranks.rank() * slots + slot;
    EdgeList& list = lists[slot];
    list = {{}, {}, {}, {}, {}, whole.first_declared, whole.declared, weighted, whole.undirected};
    if (part == 0) list.vertices = whole.vertices;
    for (std::size_t e = part; e < whole.sources.size(); e += ranks.size() * slots) {
      list.sources.push_back(whole.sources[e]);
      list.targets.push_back(whole.targets[e]);
      if (weighted) list.weights.push_back(whole.weights[e]);
    }
  }
  Found found;
  const auto take = [&](const GraphRows& rows) {
    for (const Id id : std::get<0>(rows.vertices)) found.ids.push_back(id);
    if (const auto* groups = std::get_if<1>(&rows.values)) {
      found.groups.insert(found.groups.end(), groups->begin(), groups->end());
      return;
    }
    std::size_t i = 0;
    for (const double x : std::get<0>(rows.values)) {
      found.columns[i++ % found.columns.size()].push_back(x);
    }
  };
  run_graph(
      ranks, devices, job, std::move(lists),
      {[&](const BuiltGraph& built) {
         found.built = built;
         return "";
       },
       [](std::int64_t, double) {},
       [&](const graph::History& history) {
         found.iterations = history.iterations.size();
         found.bytes = history.total().bytes;
         found.figures = history.figures;
       },
       [&](const GraphSummary& summary, const graph::Counts&, std::size_t columns) {
         found.summary = summary;
         found.columns.resize(columns);
       },
       take, [&] { return updates.at(found.batches.size()); },
       [&](const BatchReport& batch) { found.batches.push_back(batch); }, [&] { return resume; },
       [&](const GraphProgress& progress) { found.checkpoints.push_back(progress); }});
  return found;
}

inline void expect_close(const Values& found, const Values& expected, double relative) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t v = 0; v < found.size(); ++v) {
    ASSERT_NEAR(found[v], expected[v], relative * expected[v] + 1e-30) << "vertex number " << v;
  }
}

class GraphTest : public ::testing::TestWithParam<std::tuple<Shape, bool>> {
 protected:
  /// Each shape has two devices a rank either when directed or when not.
  static std::vector<int> gpus() {
    const auto [shape, undirected] = GetParam();
    return std::vector<int>((static_cast<int>(shape) + undirected) % 2 + 1, 0);
  }

  Found find(const GraphJob& job, bool weighted) const { return run(devices, job, list, weighted); }

  /// The first has an outgoing edge.
  std::vector<Id> add_sources(GraphJob& job, std::size_t count) const {
    std::vector<Id> sources;
    for (std::size_t i = 0; i < count; ++i) {
      sources.push_back(i == 1 ? list.vertices[0] : list.sources[i * i % list.sources.size()]);
      job.sources.push_back(std::to_string(sources.back()));
    }
    return sources;
  }

  const bool undirected = std::get<1>(GetParam());
  const EdgeList list = random_graph(std::get<0>(GetParam()), undirected, 1 + undirected);
  const DeviceSet devices{*world, gpus()};
};

/// Random batches, and the graph after each. Deletions and new weights favour existing edges.
struct Story {
  Story(EdgeList list, bool weighted, bool add_repeats) {
    std::map<std::pair<Id, Id>, double> edges;
    const auto key = [&](Id a, Id b) {
      return list.undirected && b < a ? std::pair(b, a) : std::pair(a, b);
    };
    for (std::size_t e = 0; e < list.sources.size(); ++e) {
      const auto [edge, fresh] =
          edges.try_emplace(key(list.sources[e], list.targets[e]), list.weights[e]);
      if (!fresh)
        edge->second =
            add_repeats ? edge->second + list.weights[e] : std::min(edge->second, list.weights[e]);
    }
    list.vertices = PlainGraph(list, Repeats::ignore, false).ids;
    Random random(list.vertices.size() + weighted);
    const auto any_vertex = [&] { return list.vertices[random.below(list.vertices.size())]; };
    // The fifth batch adds more vertices than there is room for.
    for (const int size :
         {1, 6, 6, 30, std::min<int>(list.vertices.size(), 1500) + 150, 3, 12, 12}) {
      graph::UpdateBatch& batch = batches.emplace_back();
      for (batch.lines = 0; batch.lines < size; ++batch.lines) {
        const int draw = random.below(10);
        std::pair ends{any_vertex(), any_vertex()};
        if (draw < 5 && !edges.empty())
          ends = std::next(edges.begin(), random.below(edges.size()))->first;
        if (draw == 9 || (size > 100 && draw > 5))
          ends.second = list.vertices.emplace_back(random.bits());
        if (random.below(4) == 0) std::swap(ends.first, ends.second);
        const double weight = random.below(8) * 0.25;
        batch.updates.push_back(
            {draw < 4 ? Kind::erase : Kind::insert, ends.first, ends.second, weight});
        edges[key(ends.first, ends.second)] = weight;
        if (draw < 4) edges.erase(key(ends.first, ends.second));
      }
      list.sources = list.targets = {};
      list.weights = {};
      for (const auto& [ends, weight] : edges) {
        list.sources.push_back(ends.first);
        list.targets.push_back(ends.second);
        list.weights.push_back(weight);
      }
      graphs.push_back(list);
    }
    batches.back().last = true;
  }

  using Kind = graph::Update::Kind;
  std::vector<graph::UpdateBatch> batches;
  std::vector<EdgeList> graphs;
};

inline auto every_graph() {
  using ::testing::Values;
  return ::testing::Combine(
      Values(Shape::tiny, Shape::sparse, Shape::hubs, Shape::star, Shape::ladder),
      ::testing::Bool());
}

}  // namespace qapx::parallel::graph_jobs
