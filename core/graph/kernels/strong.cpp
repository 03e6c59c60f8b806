// Strongly connected components, by forward and backward colouring (after Fleischer, Hendrickson
// and Pinar, and Orzan).
//
// Each vertex takes the least colour that reaches it, and the least that it reaches. Where the two
// are equal, it lies in that colour's component. The members of any other component share both, so
// the next phase keeps only the arcs between equal pairs, and trims the vertices on no cycle.
#include "qapx/core/graph/programs/strong.hpp"

#include "qapx/core/graph/detail/groups.hpp"
#include "qapx/core/graph/phases.hpp"

namespace qapx::graph::detail {
namespace {

/// The vertex with the most paths of two arcs through it. It most likely lies in a giant component.
Id find_hub(const Graph& graph) {
  const Device& device = graph.part.device;
  Peers& peers = graph.part.peers;
  const Index own = graph.vertices.size();
  const Adjacency in = incoming(graph);
  const VertexTable vertices(graph, graph.forward);
  const auto negated_paths = KOKKOS_LAMBDA(std::size_t v) {
    return -vertices[v].out_weight() * in.length(v);
  };
  const double best =
      peers.min(least_of<double>(device, "qapx::graph::find_hub", own, negated_paths));
  return peers.min(least_of<Id>(
      device, "qapx::graph::find_hub", own, KOKKOS_LAMBDA(std::size_t v) {
        return negated_paths(v) == best ? vertices[v].id() : ~Id{0};
      }));
}

/// Whether any part has a vertex that is not left out. Collective.
bool any_left(const Graph& graph, const Buffer<Id>& classes) {
  const Id* const class_of = classes.data();
  const Id lowest = least_of<Id>(
      graph.part.device, "qapx::graph::count", graph.vertices.size(),
      KOKKOS_LAMBDA(std::size_t v) { return class_of[v]; });
  return graph.part.peers.min(lowest) != kLeftOut;
}

/// The least id in each vertex's component, by local index.
Buffer<Id> find_components(const Graph& graph, Monitor& monitor) {
  const Device& device = graph.part.device;
  const Id* const id = graph.vertices.ids.data();
  // For each vertex, some member of its component. A trimmed vertex is a component on its own.
  Buffer<Id> members = tabulate<Id>(
      device, "qapx::graph::members", graph.vertices.size(),
      KOKKOS_LAMBDA(std::size_t v) { return id[v]; });
  Id* const member = members.data();

  Phases phases(graph, monitor);
  do {
    const LeastColour colour{find_hub(phases.graph())};
    const Buffer<Id> upstream = phases.along(colour);
    const Buffer<Id> downstream = phases.against(colour);
    if (monitor.interrupted()) break;
    const Id* const up = upstream.data();
    const Id* const down = downstream.data();
    const Phases::Origin origin = phases.origin();
    Buffer<Id> classes = tabulate<Id>(
        device, "qapx::graph::classes", phases.graph().vertices.size(),
        KOKKOS_LAMBDA(std::size_t v) {
          // A hash collision only keeps more arcs than needed.
          if (up[v] != down[v]) return subkey(up[v], down[v]) / 2;
          member[origin(v)] = colour.origin(up[v]);
          return kLeftOut;
        });
    classes = phases.along(Trim{classes.data()});
    classes = phases.against(Trim{classes.data()});
    if (!any_left(phases.graph(), classes)) break;  // This avoids building an empty graph.
    phases.narrow(classes);
  } while (!phases.ended());

  name_by_least(graph, members);
  device.fence();  // The monitor's clock must include the queued kernels.
  return members;
}

void scc(const Graph& graph, const Settings&, Monitor& monitor, const Outlet& outlet) {
  const Buffer<Id> components = find_components(graph, monitor);
  outlet.groups(gather(graph.part.device, components.data(), graph.vertices.rising));
}

}  // namespace

Algorithm scc_algorithm() {
  return {"scc",
          "Strongly connected components",
          {.push = true, .backward = true},
          Algorithm::Sources::none,
          Algorithm::Weights::never,
          Algorithm::Yields::groups,
          true,
          scc};
}

}  // namespace qapx::graph::detail
