// Communities, triangles, cores, strong components and betweenness against their definitions. Rank
// 0 compares.
#include <gmock/gmock.h>

#include "parallel/analytics_references.hpp"
#include "parallel/graph_jobs.hpp"
#include "support/input_error.hpp"

namespace qapx::parallel {
namespace {

using namespace graph_jobs;
using testing::PlainAnalytics;

class Analytics : public GraphTest {};

double real_figure(const Found& found, const char* name) {
  return std::get<double>(found.figures.at(name));
}

std::int64_t whole_figure(const Found& found, const char* name) {
  return std::get<std::int64_t>(found.figures.at(name));
}

void expect_groups(const Found& found, const std::vector<Id>& expected) {
  EXPECT_EQ(found.groups, expected);
  std::map<Id, std::int64_t> sizes;
  std::int64_t largest = 0;
  for (const Id group : expected) largest = std::max(largest, ++sizes[group]);
  EXPECT_EQ(found.summary.groups, std::ssize(sizes));
  EXPECT_EQ(found.summary.largest_group, largest);
}

/// With all vertices as sources, this is NetworkX's normalisation.
void expect_betweenness(const Found& found, const PlainAnalytics& plain, std::set<Id> sources) {
  std::erase_if(sources, [&](Id id) { return plain.out[plain.index(id)].empty(); });
  const double starts =
      std::ranges::count_if(plain.out, [](const auto& arcs) { return !arcs.empty(); });
  const double n = plain.ids.size();
  Values expected = plain.dependencies(sources);
  for (double& score : expected)
    score *= score > 0 ? starts / sources.size() / ((n - 1) * (n - 2)) : 0;
  ASSERT_EQ(found.columns.size(), 1);
  expect_close(found.columns[0], expected, 1e-11);
}

void expect_connected_communities(const Found& found, const PlainAnalytics& plain,
                                  double resolution) {
  expect_groups(found, plain.pieces(found.groups));
  EXPECT_NEAR(real_figure(found, "modularity"), plain.modularity(found.groups, resolution), 1e-9);
}

Found run_alone(const GraphJob& job, const EdgeList& list, bool weighted) {
  const Communicator alone(MPI_COMM_SELF);
  return run(DeviceSet(alone, {0}), job, list, weighted, {}, alone);
}

void add_edge(EdgeList& list, Id from, Id to) {
  list.sources.push_back(from);
  list.targets.push_back(to);
}

TEST_P(Analytics, LabelsAreTheMostFrequent) {
  for (const int iterations : {1, 9}) {
    GraphJob job = job_for("cdlp");
    job.limits = {-1, iterations};
    const Found found = find(job, false);
    if (world->is_root()) expect_groups(found, PlainAnalytics(list).propagate_labels(iterations));
  }
}

TEST_P(Analytics, CoresAreThoseOfPeeling) {
  const Found found = find(job_for("kcore"), false);
  if (!world->is_root()) return;
  const Values expected = PlainAnalytics(list).core_numbers();
  EXPECT_EQ(found.columns.at(0), expected);
  EXPECT_EQ(whole_figure(found, "degeneracy"), std::ranges::max(expected));
}

TEST_P(Analytics, TrianglesAreThoseOfAllPairs) {
  const Found counts = find(job_for("triangles"), false);
  const Found shares = find(job_for("lcc"), false);
  if (!world->is_root()) return;
  const PlainAnalytics plain(list);
  const auto [triangles, clustering] = plain.triangles();
  EXPECT_EQ(counts.columns.at(0), triangles);
  expect_close(shares.columns.at(0), clustering, 1e-11);
  const double corners = std::reduce(triangles.begin(), triangles.end());
  double pairs = 0;
  for (const auto& others : plain.around) pairs += others.size() * (others.size() - 1.0) / 2;
  EXPECT_EQ(3 * whole_figure(shares, "triangles"), corners);
  EXPECT_DOUBLE_EQ(real_figure(shares, "transitivity"), pairs > 0 ? corners / pairs : 0);
  EXPECT_NEAR(real_figure(shares, "average_clustering"),
              std::reduce(clustering.begin(), clustering.end()) / clustering.size(), 1e-12);
  EXPECT_EQ(shares.built.counts.edges, plain.edges(undirected));
}

TEST_P(Analytics, StrongComponentsAreKosarajus) {
  const Found found = find(job_for("scc"), false);
  if (world->is_root()) expect_groups(found, PlainAnalytics(list).strong_components());
}

TEST_P(Analytics, BetweennessIsThatOfOneSourceAtATime) {
  GraphJob job = job_for("betweenness");
  const Shape shape = std::get<0>(GetParam());
  const std::vector<Id> sources = add_sources(job, shape == Shape::tiny     ? 0
                                                   : shape == Shape::ladder ? 5
                                                                            : 45);
  const Found found = find(job, false);
  if (!world->is_root()) return;
  const PlainAnalytics plain(list);
  const std::vector<Id>& all = sources.empty() ? plain.ids : sources;
  expect_betweenness(found, plain, {all.begin(), all.end()});
}

TEST_P(Analytics, CommunitiesAreConnectedAndTheSameOnAnyParts) {
  const bool weighted = static_cast<int>(std::get<0>(GetParam())) / 2 % 2 == undirected;
  GraphJob job = job_for("louvain");
  job.settings.resolution = weighted ? 1 : 1.5;
  const Found found = find(job, weighted);
  if (!world->is_root()) return;
  const PlainAnalytics plain(list, weighted);
  expect_connected_communities(found, plain, job.settings.resolution);
  EXPECT_GE(real_figure(found, "modularity"),
            plain.modularity(plain.ids, job.settings.resolution) - 1e-12);
  EXPECT_EQ(found.groups, run_alone(job, list, weighted).groups);
}

/// Two batches, of which the second outgrows the room for vertices and ghosts.
TEST_P(Analytics, AllFollowUpdates) {
  const Shape shape = std::get<0>(GetParam());
  if (shape == Shape::star || shape == Shape::ladder) GTEST_SKIP() << "slow, and no other path";
  const Story story(list, false, false);
  graph::UpdateBatch first;
  for (int b = 0; b < 4; ++b) {
    for (const graph::Update& update : story.batches[b].updates) first.updates.push_back(update);
  }
  first.lines = std::ssize(first.updates);
  std::vector batches{first, story.batches[4]};
  batches.back().last = true;
  const PlainAnalytics plain(story.graphs[4]);
  for (const std::string name : {"cdlp", "kcore", "lcc", "scc", "betweenness", "louvain"}) {
    SCOPED_TRACE(name);
    GraphJob job = job_for(name);
    job.follows_updates = true;
    if (name == "cdlp") job.limits = {-1, 3};
    const std::vector<Id> sources = add_sources(job, name == "betweenness" ? 9 : 0);
    const Found found = run(devices, job, list, false, batches);
    if (!world->is_root()) continue;
    EXPECT_FALSE(found.batches.at(0).incremental);
    if (name == "cdlp") expect_groups(found, plain.propagate_labels(3));
    if (name == "kcore") EXPECT_EQ(found.columns.at(0), plain.core_numbers());
    if (name == "lcc") expect_close(found.columns.at(0), plain.triangles().second, 1e-11);
    if (name == "scc") expect_groups(found, plain.strong_components());
    if (name == "betweenness") expect_betweenness(found, plain, {sources.begin(), sources.end()});
    if (name == "louvain")
      EXPECT_EQ(found.groups, run_alone(job_for(name), story.graphs[4], false).groups);
  }
}

INSTANTIATE_TEST_SUITE_P(, Analytics, every_graph());

/// Trimming removes nothing here, and one phase finds only a few of the cycles.
TEST(StrongComponents, TakeManyPhasesOnCyclesThatPointOneWay) {
  Random random(5);
  std::vector<int> ids(600);
  random.permute(ids, 600);
  EdgeList list;
  for (int v = 0; v < 600; ++v) {
    add_edge(list, ids[v], ids[v % 3 == 2 ? v - 2 : v + 1]);
    if (v < 580) add_edge(list, ids[v], ids[v + 3 + random.below(15)]);
  }
  const Found found = run(*testing::devices, job_for("scc"), list, false);
  if (!world->is_root()) return;
  expect_groups(found, PlainAnalytics(list).strong_components());
  EXPECT_EQ(found.summary.groups, 200);
}

/// The rows of the first side are longer than a team's set, and the bounds of the cores than a
/// team's histogram. The second side has a ring.
TEST(LongRows, OfACompleteBipartiteGraphAreTakenInPieces) {
  if (world->size() > 2) GTEST_SKIP() << "slow, and no other path";
  constexpr Id kSide = 1030;
  constexpr Id kLeaves = 5000;
  EdgeList list{.undirected = true};
  for (Id b = 0; b < kSide; ++b) {
    for (Id a = 0; a < kSide; ++a) add_edge(list, a, kSide + b);
    add_edge(list, kSide + b, kSide + (b + 1) % kSide);
  }
  for (Id leaf = 0; leaf < kLeaves; ++leaf) add_edge(list, kSide, 2 * kSide + leaf);
  const Found triangles = run(*testing::devices, job_for("triangles"), list, false);
  const Found cores = run(*testing::devices, job_for("kcore"), list, false);
  if (!world->is_root()) return;
  Values expected(kSide, kSide);
  expected.resize(2 * kSide, 2 * kSide);
  expected.resize(2 * kSide + kLeaves, 0);
  EXPECT_EQ(triangles.columns.at(0), expected);
  expected.assign(2 * kSide, kSide);
  expected.resize(2 * kSide + kLeaves, 1);
  EXPECT_EQ(cores.columns.at(0), expected);
}

/// Twenty groups of 40, with 14 edge ends within for every 3 between.
TEST(Communities, AreThePlantedOnes) {
  Random random(8);
  EdgeList list{.undirected = true};
  std::vector<Id> planted;
  for (int v = 0; v < 800; ++v) {
    planted.push_back(v % 20);
    for (int k = 0; k < 7; ++k) add_edge(list, v, v % 20 + 20 * random.below(40));
    for (int k = 0; k < 1 + v / 20 % 2; ++k) add_edge(list, v, random.below(800));
  }
  const Found found = run(*testing::devices, job_for("louvain"), list, false);
  if (world->is_root()) expect_groups(found, planted);
}

TEST(Betweenness, ResumesAfterABatchOnOtherParts) {
  const EdgeList list = random_graph(Shape::hubs, false, 4);
  GraphJob job = job_for("betweenness");
  job.random_sources = 70;
  job.checkpoint_interval = 0;
  const Found first = run(DeviceSet(*world, {0, 0}), job, list, false);
  const auto second = std::ranges::find(first.checkpoints, 2, &GraphProgress::iterations);
  const GraphProgress saved = second == first.checkpoints.end() ? GraphProgress{} : *second;
  const Found resumed = run(*testing::devices, job, list, false, {}, *world, saved);
  if (!world->is_root()) return;
  EXPECT_EQ(resumed.iterations, 1);
  std::set<Id> sources;
  for (const std::string& name : resumed.built.sources) sources.insert(std::stoull(name));
  expect_betweenness(resumed, PlainAnalytics(list), sources);
}

/// In a chain of diamonds the paths double at each joint.
TEST(Betweenness, CountsPathsBeyondADoubleAndRefusesTooMany) {
  if (world->size() > 1) GTEST_SKIP() << "slow, and no other path";
  GraphJob job = job_for("betweenness");
  job.sources = {"0"};
  const auto diamonds = [](Id count) {
    EdgeList list;
    for (Id joint = 0; joint < 3 * count; joint += 3) {
      for (const Id side : {joint + 1, joint + 2})
        add_edge(list, joint, side), add_edge(list, side, joint + 3);
    }
    return list;
  };
  const Values scores = run(*testing::devices, job, diamonds(1500), false).columns.at(0);
  // All that lie beyond a joint pass through it, and half of those through each side before it.
  EXPECT_NEAR(scores.at(4200) * 4499, 300, 1e-9);
  EXPECT_NEAR(scores.at(4199) * 4499, 150.5, 1e-9);
  EXPECT_INPUT_ERROR(run(*testing::devices, job, diamonds(2100), false), "shortest paths");
}

}  // namespace
}  // namespace qapx::parallel
