// The open nodes of one rank, and its best permutation. Any thread may call any member.
//
// A node stays open while a worker has it, and its children replace it in one step. So a snapshot
// at any moment accounts for all of the rank's subtrees, and no worker need pause for it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <set>

#include "qapx/core/portable/random.hpp"
#include "qapx/core/qap/exact/detail/census.hpp"
#include "qapx/core/qap/exact/detail/node.hpp"

namespace qapx::qap::detail {

class Frontier {
 public:
  using Ticket = std::uint64_t;

  struct Load {
    std::int64_t waiting = 0;
    std::int64_t open = 0;  ///< Including the nodes that workers hold.
    Cost bound = 0;         ///< The least of the open nodes' bounds and the best cost.
    Cost best = 0;          ///< The cost of this rank's best permutation.
  };

  struct Record {
    std::vector<std::int64_t> open;
    std::int64_t covered = 0;
    Permutation best;
  };

  /// The nodes and their warm starts take about `memory` bytes at most. The sample that estimates
  /// the tree's size has about `probes` nodes of each depth.
  Frontier(const Root& root, Permutation best, std::size_t memory, int probes);

  /// Only costs up to this are of interest.
  [[nodiscard]] Cost cutoff() const { return least_ - root_.step(); }

  void offer(const Permutation& permutation);
  void hear_of(Cost cost);  ///< Takes the cost of another rank's best permutation.
  [[nodiscard]] Permutation best() const;

  void add(std::vector<Node> nodes);

  /// Removes waiting nodes for another rank, the shallowest first.
  std::vector<Node> give(std::size_t count);

  /// Hands nodes of one depth to a worker that already holds `held` and has room for `capacity`. It
  /// gets no more than its share of the open nodes. An idle worker waits briefly for some to
  /// arrive.
  std::vector<std::pair<Ticket, Node>> take(int held, int capacity);

  /// Sets the job's number of workers and the other ranks' open nodes, from which `take` computes a
  /// worker's share.
  void set_demand(int workers, std::int64_t open_elsewhere);

  void raise(Ticket ticket, Cost bound);

  /// Replaces a node by its children. If there are none, the node is closed: no permutation under
  /// it costs the cutoff or less.
  void finish(Ticket ticket, std::vector<Node> children, DepthTally work);

  /// Makes a warm start of `more` bytes, which count against the memory limit while it lives.
  /// Returns null if they do not fit.
  std::shared_ptr<const WarmStart> keep(std::size_t more, const std::function<WarmStart()>& make);

  [[nodiscard]] Load load() const;
  [[nodiscard]] std::vector<DepthCensus> census() const;
  [[nodiscard]] Record record() const;

 private:
  using Nodes = std::map<Ticket, Node>;

  void insert(Node node);
  void forget(const Node& node);
  [[nodiscard]] int next_depth() const;
  [[nodiscard]] std::size_t bytes() const;

  const Root& root_;
  std::size_t memory_;
  int probes_;
  std::atomic<Cost> least_;
  // Declared before the nodes, whose warm starts decrease it when they are destroyed.
  std::atomic<std::size_t> start_bytes_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable arrival_;
  Permutation best_;
  Cost best_cost_;
  std::vector<Nodes> waiting_;  ///< By depth. The tickets put probes first, and the rest at random.
  Nodes taken_;
  std::multiset<Cost> bounds_;
  std::vector<DepthCensus> census_;
  std::vector<int> branched_probes_;
  std::int64_t covered_ = 0;
  Random random_{0};
  int workers_ = 1;
  std::int64_t open_elsewhere_ = 0;
};

}  // namespace qapx::qap::detail
