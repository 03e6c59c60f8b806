#include "qapx/parallel/qap/detail/stealing.hpp"

#include <numeric>

namespace qapx::qap::detail {
namespace {

void send_nodes(const parallel::Communicator& ranks, int to, const Root& root,
                const std::vector<Node>& nodes) {
  std::vector<std::int64_t> words;
  std::vector<const WarmStart*> starts{nullptr};
  std::vector<int> marks;
  for (const Node& node : nodes) {
    append_node(root, node, words);
    const auto index = std::ranges::find(starts, node.start.get()) - starts.begin();
    if (index == std::ssize(starts)) starts.push_back(node.start.get());
    marks.push_back(static_cast<int>(2 * index) + (node.is_probe ? 1 : 0));
  }
  ranks.send(to, words);
  ranks.send(to, marks);
  for (const WarmStart* const start : std::span(starts).subspan(1)) {
    ranks.send(to, start->facilities);
    ranks.send(to, start->locations);
    ranks.send(to, std::vector{start->penalty});
    ranks.send(to, start->arrays);
  }
}

std::vector<Node> receive_nodes(const parallel::Communicator& ranks, int from, const Root& root,
                                Frontier& frontier) {
  std::vector<Node> nodes = read_nodes(root, ranks.receive<std::int64_t>(from));
  const std::vector<int> marks = ranks.receive<int>(from);
  std::vector<std::shared_ptr<const WarmStart>> starts{nullptr};
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    if (marks[k] / 2 == std::ssize(starts)) {
      WarmStart start{ranks.receive<int>(from), ranks.receive<int>(from),
                      ranks.receive<double>(from).at(0), ranks.receive<float>(from)};
      starts.push_back(
          frontier.keep(start.arrays.size() * sizeof(float), [&] { return std::move(start); }));
    }
    nodes[k].start = starts[marks[k] / 2];
    nodes[k].is_probe = marks[k] % 2 == 1;
  }
  return nodes;
}

}  // namespace

std::vector<Theft> plan_thefts(std::vector<RankLoad> loads) {
  constexpr int kMostBatches = 4;  // More would only carry more warm starts along.
  std::vector<int> thieves(loads.size());
  std::iota(thieves.begin(), thieves.end(), 0);
  std::erase_if(thieves,
                [&](int r) { return loads[r].nodes.waiting > 0 || loads[r].capacity == 0; });
  std::ranges::stable_sort(thieves, {}, [&](int r) { return loads[r].nodes.open; });
  std::vector<Theft> thefts;
  for (auto left = std::ssize(thieves); const int thief : thieves) {
    const auto victim = std::ranges::max_element(
        loads, {}, [](const RankLoad& load) { return load.nodes.waiting; });
    const std::int64_t surplus = victim->nodes.open - loads[thief].nodes.open;
    // The later thieves need something too.
    const std::int64_t count =
        std::min({victim->nodes.waiting, surplus / 2, divide_up<std::int64_t>(surplus, 1 + left--),
                  kMostBatches * loads[thief].capacity});
    if (count <= 0) continue;
    victim->nodes.waiting -= count;
    victim->nodes.open -= count;
    thefts.push_back({static_cast<int>(victim - loads.begin()), thief, count});
  }
  return thefts;
}

void carry_out(const parallel::Communicator& ranks, const Root& root, Frontier& frontier,
               std::span<const Theft> thefts) {
  for (const auto [victim, thief, count] : thefts) {
    if (ranks.rank() == victim) send_nodes(ranks, thief, root, frontier.give(count));
    if (ranks.rank() == thief) frontier.add(receive_nodes(ranks, victim, root, frontier));
  }
}

}  // namespace qapx::qap::detail
