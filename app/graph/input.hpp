#pragma once

#include <vector>

#include "qapx/app/outputs.hpp"
#include "qapx/io/graph/read_graph.hpp"
#include "qapx/parallel/device_set.hpp"

namespace qapx::app {

/// The command's file roles, with the files that `source` reads registered as inputs.
FileRoles graph_roles(const Invocation& call, const io::GraphSource& source);

/// Fills this rank's `lists` with the graph from which a replay of the file starts. Collective.
void start_replay(const Invocation& call, const io::GraphSource& source,
                  const std::vector<std::string>& vertices, std::vector<graph::EdgeList>& lists);

/// A share of the input for each of this rank's devices. Collective.
std::vector<graph::EdgeList> read_shares(const Invocation& call, io::GraphSource source,
                                         const parallel::DeviceSet& devices);

}  // namespace qapx::app
