#include "qapx/core/qap/exact/detail/frontier.hpp"

#include <chrono>

namespace qapx::qap::detail {

Frontier::Frontier(const Root& root, Permutation best, std::size_t memory, int probes)
    : root_(root),
      memory_(memory),
      probes_(probes),
      least_(cost(root.problem(), best)),
      best_(std::move(best)),
      best_cost_(least_),
      waiting_(root.size() + 1),
      census_(root.size() + 1),
      branched_probes_(root.size() + 1) {}

void Frontier::offer(const Permutation& permutation) {
  const Cost found = cost(root_.problem(), permutation);
  const std::scoped_lock lock(mutex_);
  if (found >= best_cost_) return;
  best_ = permutation;
  best_cost_ = found;
  least_ = std::min<Cost>(least_, found);
}

void Frontier::hear_of(Cost cost) {
  const std::scoped_lock lock(mutex_);
  least_ = std::min<Cost>(least_, cost);
}

Permutation Frontier::best() const {
  const std::scoped_lock lock(mutex_);
  return best_;
}

void Frontier::insert(Node node) {
  DepthCensus& depth = census_[node.depth()];
  ++depth.open;
  depth.probes += node.is_probe ? 1 : 0;
  bounds_.insert(node.bound);
  Ticket ticket = 0;
  do {
    ticket = random_.bits() >> 10 | Ticket{node.is_probe ? 0U : 1U} << 63;
    ticket |= static_cast<Ticket>(node.depth()) << 54;
  } while (waiting_[node.depth()].contains(ticket) || taken_.contains(ticket));
  waiting_[node.depth()].emplace(ticket, std::move(node));
}

void Frontier::forget(const Node& node) {
  DepthCensus& depth = census_[node.depth()];
  --depth.open;
  depth.probes -= node.is_probe ? 1 : 0;
  bounds_.erase(bounds_.find(node.bound));
}

void Frontier::add(std::vector<Node> nodes) {
  const std::scoped_lock lock(mutex_);
  for (Node& node : nodes) insert(std::move(node));
  arrival_.notify_all();
}

std::vector<Node> Frontier::give(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  std::vector<Node> given;
  for (Nodes& nodes : waiting_) {
    while (given.size() < count && !nodes.empty()) {
      forget(given.emplace_back(std::move(nodes.extract(nodes.begin()).mapped())));
    }
  }
  return given;
}

std::size_t Frontier::bytes() const {
  return start_bytes_ + bounds_.size() * (2 * sizeof(Node) + 64 + root_.size() * sizeof(Pairing));
}

/// Probes go first. Then the shallowest nodes, which raises the bound soonest and fills batches.
/// When half the memory is taken the deepest go first, which frees it.
int Frontier::next_depth() const {
  int shallowest = -1;
  int deepest = -1;
  int probe = -1;
  for (int depth = 0; depth < std::ssize(waiting_); ++depth) {
    if (waiting_[depth].empty()) continue;
    if (probe < 0 && waiting_[depth].begin()->second.is_probe) probe = depth;
    if (shallowest < 0) shallowest = depth;
    deepest = depth;
  }
  return probe >= 0 ? probe : bytes() > memory_ / 2 ? deepest : shallowest;
}

std::vector<std::pair<Frontier::Ticket, Node>> Frontier::take(int held, int capacity) {
  std::unique_lock lock(mutex_);
  if (held == 0 && next_depth() < 0) arrival_.wait_for(lock, std::chrono::milliseconds(2));
  std::vector<std::pair<Ticket, Node>> nodes;
  const int depth = next_depth();
  const std::int64_t share =
      divide_up<std::int64_t>(std::ssize(bounds_) + open_elsewhere_, workers_);
  while (depth >= 0 && !waiting_[depth].empty() &&
         held + std::ssize(nodes) < std::min<std::int64_t>(capacity, share)) {
    nodes.emplace_back(*taken_.insert(waiting_[depth].extract(waiting_[depth].begin())).position);
  }
  return nodes;
}

void Frontier::set_demand(int workers, std::int64_t open_elsewhere) {
  const std::scoped_lock lock(mutex_);
  workers_ = workers;
  open_elsewhere_ = open_elsewhere;
}

void Frontier::raise(Ticket ticket, Cost bound) {
  const std::scoped_lock lock(mutex_);
  Node& node = taken_.at(ticket);
  if (bound <= node.bound) return;
  bounds_.erase(bounds_.find(node.bound));
  bounds_.insert(node.bound = bound);
}

void Frontier::finish(Ticket ticket, std::vector<Node> children, DepthTally work) {
  const std::scoped_lock lock(mutex_);
  const Node node = std::move(taken_.at(ticket));
  taken_.erase(ticket);
  DepthCensus& depth = census_[node.depth()];
  work.nodes = 1;
  work.children = std::ssize(children);
  depth.done += work;
  if (children.empty()) covered_ = add_counts(covered_, permutations_under(node, root_.size()));
  // Easy nodes end first, so the probes that are still open will mostly branch too.
  std::int64_t probes = 0;
  if (node.is_probe && !children.empty())
    probes = divide_up<std::int64_t>(probes_, depth.probes + branched_probes_[node.depth()]++);
  forget(node);
  for (int left = static_cast<int>(children.size()); Node & child : children) {
    child.is_probe = random_.below(left--) < probes;
    probes -= child.is_probe ? 1 : 0;
    child.bound = node.bound;
    insert(std::move(child));
  }
  arrival_.notify_all();
}

std::shared_ptr<const WarmStart> Frontier::keep(std::size_t more,
                                                const std::function<WarmStart()>& make) {
  {
    const std::scoped_lock lock(mutex_);
    if (bytes() + more > memory_) return nullptr;
    start_bytes_ += more;
  }
  return {new WarmStart(make()), [this, more](const WarmStart* start) {
            start_bytes_ -= more;
            delete start;
          }};
}

Frontier::Load Frontier::load() const {
  const std::scoped_lock lock(mutex_);
  const auto open = std::ssize(bounds_);
  return {open - std::ssize(taken_), open,
          open == 0 ? best_cost_ : std::min(best_cost_, *bounds_.begin()), best_cost_};
}

std::vector<DepthCensus> Frontier::census() const {
  const std::scoped_lock lock(mutex_);
  return census_;
}

Frontier::Record Frontier::record() const {
  const std::scoped_lock lock(mutex_);
  Record record{{}, covered_, best_};
  for (const auto& [ticket, node] : taken_) append_node(root_, node, record.open);
  for (const Nodes& nodes : waiting_) {
    for (const auto& [ticket, node] : nodes) append_node(root_, node, record.open);
  }
  return record;
}

}  // namespace qapx::qap::detail
