#include "qapx/app/graph/input.hpp"

namespace qapx::app {

FileRoles graph_roles(const Invocation& call, const io::GraphSource& source) {
  const io::GraphSource both = io::paired(source);
  FileRoles files(call);
  files.input("the graph", both.path.string());
  if (both.vertices) files.input("the list of vertices", both.vertices->string());
  return files;
}

std::vector<graph::EdgeList> read_shares(const Invocation& call, io::GraphSource source,
                                         const parallel::DeviceSet& devices) {
  const parallel::Communicator& world = call.world;
  const auto slots = static_cast<int>(devices.slots().size());
  std::vector<graph::EdgeList> lists(slots);
  std::vector<io::PartSummary> summaries(slots);
  world.agree([&] {
    for (int slot = 0; slot < slots; ++slot) {
      source.max_bytes = devices.slots()[slot].memory;
      source.warn = [&](const std::string& doubt) {
        if (slot == 0) call.warn(doubt);
      };
      lists[slot] =
          read_graph(source, world.rank() * slots + slot, world.size() * slots, &summaries[slot]);
    }
  });
  source.warn = {};
  summaries = world.gather(summaries);
  world.broadcast_resized(summaries);
  world.agree([&] {
    for (graph::EdgeList& list : lists) reconcile(source, summaries, list);
  });
  return lists;
}

}  // namespace qapx::app
