#include "qapx/app/graph/input.hpp"

#include "qapx/app/graph/detail/reading.hpp"

namespace qapx::app {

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
  return detail::GraphReading(call, std::move(source), parallel::io_threads(call.world))
      .finish(devices);
}

}  // namespace qapx::app
