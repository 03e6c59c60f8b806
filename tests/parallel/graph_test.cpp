// The graph engine against serial references, with one and with two devices a rank. Rank 0
// compares.
#include <gtest/gtest.h>

#include "qapx/parallel/crew.hpp"

#include "parallel/graph_jobs.hpp"
#include "support/input_error.hpp"

namespace qapx::parallel {
namespace {

using namespace graph_jobs;

class Graphs : public GraphTest {};

TEST_P(Graphs, DistancesAreDijkstras) {
  for (const auto& [name, weighted] : {std::pair{"bfs", false}, {"sssp", true}, {"apsp", true}}) {
    GraphJob job = job_for(name);
    const std::vector<Id> sources = add_sources(job, name == std::string("apsp") ? 9 : 3);
    const Found found = find(job, weighted);
    if (!world->is_root()) continue;
    const PlainGraph plain(list, weighted ? Repeats::least : Repeats::ignore, undirected);
    EXPECT_EQ(found.ids, plain.ids);
    EXPECT_EQ(found.built.counts.edges, plain.edges(undirected));
    for (std::size_t i = 0; i < sources.size(); ++i) {
      EXPECT_EQ(found.columns.at(i), plain.dijkstra(plain.index(sources[i]))) << name << ' ' << i;
    }
  }
}

TEST_P(Graphs, ComponentsAreThoseOfASearch) {
  const Found found = find(job_for("components"), false);
  if (!world->is_root()) return;
  const std::vector<Id> expected = PlainGraph(list, Repeats::ignore, true).components();
  EXPECT_EQ(found.groups, expected);
  std::map<Id, std::int64_t> sizes;
  std::int64_t largest = 0;
  for (const Id group : expected) largest = std::max(largest, ++sizes[group]);
  EXPECT_EQ(found.summary.groups, std::ssize(sizes));
  EXPECT_EQ(found.summary.largest_group, largest);
  EXPECT_EQ(found.built.counts.edges,
            PlainGraph(list, Repeats::ignore, undirected).edges(undirected));
}

TEST_P(Graphs, ScoresAreThoseOfPlainIteration) {
  constexpr int kIterations = 5;
  for (const bool weighted : {false, true}) {
    const PlainGraph plain(list, weighted ? Repeats::add : Repeats::ignore, undirected);
    const std::size_t n = plain.ids.size();
    for (const std::string name : {"pagerank", "rwr", "hits"}) {
      SCOPED_TRACE(name + (weighted ? ", weighted" : ""));
      GraphJob job = job_for(name);
      job.limits = {-1, kIterations};
      job.settings.damping = 0.7;
      job.settings.single_precision = weighted == undirected;
      std::vector<Values> expected;
      if (name == "hits") expected = plain.hits(kIterations);
      if (name == "pagerank") expected = {plain.walk(Values(n, 1.0 / n), 0.7, kIterations)};
      for (const Id source : add_sources(job, name != "rwr" ? 0 : weighted ? 1 : 10)) {
        Values restart(n);
        restart[plain.index(source)] = 1;
        expected.push_back(plain.walk(restart, 0.7, kIterations));
      }
      const Found found = find(job, weighted);
      for (std::size_t i = 0; world->is_root() && i < expected.size(); ++i) {
        expect_close(found.columns.at(i), expected[i],
                     job.settings.single_precision ? 1e-4 : 1e-11);
      }
    }
  }
}

TEST_P(Graphs, DistancesFollowUpdates) {
  for (const bool weighted : {false, true}) {
    GraphJob job = job_for(weighted ? "sssp" : "bfs");
    job.follows_updates = true;
    const std::vector<Id> sources = add_sources(job, 3);
    const Story story(list, weighted, false);
    const Found found = run(devices, job, list, weighted, story.batches);
    if (!world->is_root()) continue;
    for (std::size_t b = 0; b < story.graphs.size(); ++b) {
      const PlainGraph plain(story.graphs[b], weighted ? Repeats::least : Repeats::ignore,
                             undirected);
      GraphSummary expected;
      for (std::size_t i = 0; i < sources.size(); ++i) {
        const Values distances = plain.dijkstra(plain.index(sources[i]));
        for (const double d : distances)
          expected.reached += d < HUGE_VAL, expected.sum += d < HUGE_VAL ? d : 0;
        if (story.batches[b].last) EXPECT_EQ(found.columns.at(i), distances);
      }
      const BatchReport& report = found.batches.at(b);
      EXPECT_EQ(report.counts.edges, plain.edges(undirected)) << "batch " << b;
      EXPECT_EQ(report.summary.reached, expected.reached) << "batch " << b;
      EXPECT_NEAR(report.summary.sum, expected.sum, 1e-6) << "batch " << b;
    }
    EXPECT_GE(std::ranges::count(found.batches, true, &BatchReport::incremental), 3);
  }
}

TEST_P(Graphs, ComponentsFollowUpdates) {
  GraphJob job = job_for("components");
  job.follows_updates = true;
  const Story story(list, false, false);
  const Found found = run(devices, job, list, false, story.batches);
  for (std::size_t b = 0; world->is_root() && b < story.graphs.size(); ++b) {
    const std::vector<Id> expected =
        PlainGraph(story.graphs[b], Repeats::ignore, true).components();
    EXPECT_EQ(found.batches.at(b).summary.groups,
              std::ssize(std::set(expected.begin(), expected.end())));
    EXPECT_EQ(found.batches.at(b).counts.edges,
              PlainGraph(story.graphs[b], Repeats::ignore, undirected).edges(undirected));
    if (story.batches[b].last) EXPECT_EQ(found.groups, expected);
  }
}

TEST_P(Graphs, ScoresFollowUpdates) {
  const Story story(list, true, true);
  const PlainGraph plain(story.graphs.back(), Repeats::add, undirected);
  const std::size_t n = plain.ids.size();
  for (const std::string name : {undirected ? "rwr" : "pagerank", "hits"}) {
    GraphJob job = job_for(name);
    job.follows_updates = true;
    job.settings.damping = 0.2;
    job.limits = name == "hits" ? graph::Limits{-1, 2} : graph::Limits{1e-9, 100};
    Values restart(n, name == "rwr" ? 0 : 1.0 / n);
    for (const Id source : add_sources(job, name == "rwr")) restart[plain.index(source)] = 1;
    const Found found = run(devices, job, list, true, story.batches);
    if (!world->is_root()) continue;
    const Values expected = name == "hits" ? plain.hits(2)[0] : plain.walk(restart, 0.2, 20);
    EXPECT_EQ(found.ids, plain.ids);
    EXPECT_THAT(found.columns.at(0), ::testing::Pointwise(::testing::DoubleNear(1e-9), expected))
        << name;
    EXPECT_EQ(found.batches.at(0).incremental, name != "hits");
  }
}

INSTANTIATE_TEST_SUITE_P(, Graphs, every_graph());

/// The window's width underflows to 0, and values still arise within it.
TEST(Distances, CrossPartsWhenTheWindowHasNoWidth) {
  EdgeList list;
  for (Id v = 0; v < 240; ++v) {
    for (Id step = 1; step <= 12; ++step) {
      list.sources.push_back(v);
      list.targets.push_back(v + step);
      list.weights.push_back(step == 1 ? 0 : 5e-324);
    }
  }
  GraphJob job = job_for("sssp");
  job.sources = {"0"};
  const Found found = run(DeviceSet(*world, {0, 0}), job, list, true);
  if (!world->is_root()) return;
  EXPECT_EQ(found.columns.at(0), PlainGraph(list, Repeats::least, false).dijkstra(0));
}

TEST(Checkpoints, PassWholeThroughSaveAndResume) {
  const EdgeList list = random_graph(Shape::hubs, false, 4);
  const PlainGraph plain(list, Repeats::ignore, false);
  const DeviceSet two_each(*world, {0, 0});
  GraphJob job = job_for("hits");
  job.checkpoint_interval = 0;
  job.limits = {-1, 5};
  const Found first = run(two_each, job, list, false);
  const auto second = std::ranges::find(first.checkpoints, 2, &GraphProgress::iterations);
  const GraphProgress saved = second == first.checkpoints.end() ? GraphProgress{} : *second;
  const Found resumed = run(*testing::devices, job, list, false, {}, *world, saved);
  if (!world->is_root()) return;
  EXPECT_EQ(resumed.iterations, 3);
  for (const std::size_t column : {0, 1}) {
    expect_close(saved.columns.at(column), plain.hits(2)[column], 1e-11);
    expect_close(resumed.columns.at(column), plain.hits(5)[column], 1e-11);
  }
}

TEST(Hadi, EstimatesTheRadiiOfAllPairsSearch) {
  const EdgeList list = random_graph(Shape::sparse, false, 3);
  GraphJob job = job_for("diameter");
  job.settings.sketches = 16;
  const Found found = run(*testing::devices, job, list, false);
  if (!world->is_root()) return;
  const PlainGraph plain(list, Repeats::ignore, true);
  Values all(plain.ids.size());
  double error = 0;
  for (std::size_t v = 0; v < plain.ids.size(); ++v) {
    Values within(plain.ids.size());
    for (const double hops : plain.dijkstra(v)) {
      for (std::size_t h = 0; h < within.size(); ++h) within[h] += hops <= h;
    }
    for (std::size_t h = 0; h < within.size(); ++h) all[h] += within[h];
    error += std::abs(found.columns.at(0).at(v) - graph::effective_diameter(within));
  }
  const double diameter = graph::effective_diameter(all);
  EXPECT_NEAR(graph::effective_diameter(found.summary.neighbourhood), diameter, 0.05 * diameter);
  EXPECT_NEAR(found.summary.neighbourhood.back(), all.back(), 0.1 * all.back());
  EXPECT_LT(error / plain.ids.size(), 0.03 * diameter);
}

TEST(Components, CrossManyPartsInFewIterations) {
  std::vector<int> order(3000);
  Random(2).permute(order, 3000);
  EdgeList path;
  path.sources.assign(order.begin(), order.end() - 1);
  path.targets.assign(order.begin() + 1, order.end());
  const Found found = run(*testing::devices, job_for("components"), path, false);
  if (!world->is_root()) return;
  EXPECT_EQ(found.groups, std::vector<Id>(3000, 0));
  EXPECT_LT(found.iterations, 25);
}

/// Near-trees with hubs fall apart at almost every deletion, on either side of their least id.
TEST(Components, FollowCutsOfEveryKind) {
  using Kind = graph::Update::Kind;
  constexpr int kVertices = 600;
  GraphJob job = job_for("components");
  job.follows_updates = true;
  std::int64_t mended = 0;
  for (int seed = 0; seed < (world->size() == 1 ? 40 : 2); ++seed) {
    Random random(seed);
    std::vector<int> ids(kVertices);
    random.permute(ids, kVertices);
    const auto edge_at = [&](int v) -> std::pair<Id, Id> {
      const int parent = random.below(v) * random.below(v) / v * random.below(v) / v;
      return std::minmax<Id>(ids[v], ids[parent]);
    };
    std::set<std::pair<Id, Id>> edges;
    for (int e = 1; e < kVertices + 20 * seed; ++e) edges.insert(edge_at(1 + e % (kVertices - 1)));
    const auto list = [&] {
      EdgeList whole{.declared = kVertices, .undirected = true};
      for (const auto& [a, b] : edges) whole.sources.push_back(a), whole.targets.push_back(b);
      return whole;
    };
    const EdgeList first = list();
    std::vector<graph::UpdateBatch> batches(20);
    std::vector<std::vector<Id>> expected;
    for (graph::UpdateBatch& batch : batches) {
      for (batch.lines = 0; batch.lines < 1 + seed % 9; ++batch.lines) {
        // The first edges are those of the least ids.
        const auto cut = edges.extract(
            std::next(edges.begin(), random.below(random.below(4) == 0 ? 3 : edges.size())));
        const auto join = *edges.insert(edge_at(1 + random.below(kVertices - 1))).first;
        batch.updates.push_back({Kind::erase, cut.value().first, cut.value().second});
        batch.updates.push_back({Kind::insert, join.first, join.second});
      }
      expected.push_back(PlainGraph(list(), Repeats::ignore, true).components());
    }
    // Labels are only given at the end, so the runs stop at several batches.
    for (std::size_t count = 2; count <= batches.size(); count += 6) {
      std::vector some(batches.begin(), batches.begin() + count);
      some.back().last = true;
      const Found found = run(*testing::devices, job, first, false, some);
      if (!world->is_root()) continue;
      EXPECT_EQ(found.groups, expected[count - 1]) << "seed " << seed << ", batch " << count;
      for (std::size_t b = 0; b < count; ++b) {
        EXPECT_EQ(found.batches[b].summary.groups,
                  std::ssize(std::set(expected[b].begin(), expected[b].end())));
        mended += found.batches[b].incremental ? 1 : 0;
      }
    }
  }
  if (world->size() == 1) EXPECT_GT(mended, 40 * 44 / 2);
}

TEST(Parts, HoldEquallyManyArcsAndOnlyTheGhostsTheyNeed) {
  run_parts(*world, *testing::devices, [](const Part& part) {
    const graph::Graph skewed =
        graph::build(part, graph::generate(part, {graph::Recipe::Kind::rmat, 14, 2}), {});
    const double share = 1.0 * skewed.counts.arcs / part.peers.count();
    EXPECT_NEAR(skewed.forward.arcs, share, 0.1 * share);
    const graph::Graph grid =
        graph::build(part, graph::generate(part, {graph::Recipe::Kind::grid, 40}), {});
    EXPECT_EQ(grid.counts.edges, 2 * 40 * 39);
    EXPECT_LE(grid.forward.ghosts(), part.peers.count() == 1 ? 0 : 2 * 40);
  });
}

/// Its halos have many packets, some full of one value and some sparse.
TEST(Parts, SearchALargeGraphAsOneDoesAndSendLevelsAsBitmaps) {
  const Communicator alone(MPI_COMM_SELF);
  const DeviceSet one(alone, {0});
  const DeviceSet two_each(*world, {0, 0});
  for (const std::string name : {"bfs", "sssp", "components"}) {
    GraphJob job = job_for(name);
    job.recipe = {graph::Recipe::Kind::rmat, 13, 8};
    job.recipe->weighted = name == "sssp";
    job.random_sources = name == "components" ? 0 : 1;
    const Found split = run(two_each, job, {}, false);
    if (!world->is_root()) continue;
    const Found whole = run(one, job, {}, false, {}, alone);
    EXPECT_EQ(split.columns, whole.columns) << name;
    EXPECT_EQ(split.groups, whole.groups) << name;
    // A list of the ghosts with their values would take eight bytes for each.
    if (name == "bfs" && world->size() <= 8) EXPECT_LT(split.bytes, 2 * split.built.counts.ghosts);
  }
}

TEST(Parts, AllRefuseWhatOneCannotHold) {
  const DeviceSet two(*world, {0, 0});
  const auto work = [](const Part& part) {
    const bool last = part.peers.self() == part.peers.count() - 1;
    const Part small{part.device, last ? 1000 : part.memory, part.peers};
    graph::generate(small, {graph::Recipe::Kind::grid, 100});
  };
  EXPECT_INPUT_ERROR(run_parts(*world, two, work), "too large");
}

}  // namespace
}  // namespace qapx::parallel
