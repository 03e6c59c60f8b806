#include "qapx/app/graph/input.hpp"

#include <unordered_set>

#include "qapx/io/text/detail/look_alikes.hpp"
#include "qapx/parallel/graph/names.hpp"

namespace qapx::app {
namespace {

/// All ranks' texts, on rank 0 or `everywhere`.
std::vector<std::string> gathered(const parallel::Communicator& world,
                                  std::span<const std::string> texts, bool everywhere) {
  const auto own = parallel::PackedTexts::of(texts);
  parallel::PackedTexts all{world.gather(own.lengths), world.gather(own.bytes)};
  if (everywhere) {
    world.broadcast_resized(all.lengths);
    world.broadcast_resized(all.bytes);
  }
  return all.unpack();
}

/// Of two labels that look alike, one is not composed. Only those and their twins travel.
void warn_of_look_alikes(const Invocation& call, const io::GraphSource& source,
                         const std::vector<graph::EdgeList>& lists) {
  std::vector<std::string> suspects;
  std::vector<std::string> twins;
  for (const graph::EdgeList& list : lists) {
    for (const std::string& label : list.labels) {
      if (auto twin = io::detail::recomposed(label)) {
        suspects.push_back(label);
        twins.push_back(std::move(*twin));
      }
    }
  }
  twins = gathered(call.world, twins, true);
  if (twins.empty()) return;
  const std::unordered_set<std::string_view> wanted(twins.begin(), twins.end());
  for (const graph::EdgeList& list : lists) {
    for (const std::string& label : list.labels) {
      if (wanted.contains(label)) suspects.push_back(label);
    }
  }
  const auto doubt = io::detail::look_alike_warning(gathered(call.world, suspects, false),
                                                    source.path.string(), "vertices");
  if (doubt) call.warn(*doubt);
}

}  // namespace

FileRoles graph_roles(const Invocation& call, const io::GraphSource& source) {
  const io::GraphSource both = io::paired(source);
  FileRoles files(call);
  files.input("the graph", both.path.string());
  if (both.vertices) files.input("the list of vertices", both.vertices->string());
  return files;
}

void start_replay(const Invocation& call, const io::GraphSource& source,
                  const std::vector<std::string>& vertices, std::vector<graph::EdgeList>& lists) {
  call.world.on_root([&] { lists.front() = io::replay_start(source, vertices); });
  bool undirected = lists.front().undirected;
  call.world.broadcast(undirected);
  for (graph::EdgeList& list : lists) list.undirected = undirected;
}

std::vector<graph::EdgeList> read_shares(const Invocation& call, io::GraphSource source,
                                         const parallel::DeviceSet& devices) {
  const parallel::Communicator& world = call.world;
  const auto slots = static_cast<int>(devices.slots().size());
  std::vector<graph::EdgeList> lists(slots);
  std::vector<io::PartSummary> summaries(slots);
  int slot = 0;  // All come to the same notes and warnings, so the first speaks for them.
  source.warn = [&](const std::string& doubt) {
    if (slot == 0) call.warn(doubt);
  };
  source.note = [&](const std::string& news) {
    if (slot == 0) call.note(news);
  };
  world.agree([&] {
    for (slot = 0; slot < slots; ++slot) {
      source.max_bytes = devices.slots()[slot].memory;
      lists[slot] =
          read_graph(source, world.rank() * slots + slot, world.size() * slots, &summaries[slot]);
    }
  });
  summaries = world.gather(summaries);
  world.broadcast_resized(summaries);
  world.agree([&] {
    for (slot = 0; slot < slots; ++slot) reconcile(source, summaries, lists[slot]);
  });
  if (summaries.size() > 1) warn_of_look_alikes(call, source, lists);
  return lists;
}

}  // namespace qapx::app
