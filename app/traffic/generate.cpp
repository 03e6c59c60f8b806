#include "qapx/app/traffic/generate.hpp"

#include <nlohmann/json.hpp>

#include "qapx/app/generated.hpp"
#include "qapx/app/traffic/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/traffic/generators.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/traffic/results.hpp"

namespace qapx::app {

void generate_roads(const Invocation& call) {
  warn_of_unused(call, "roads", {"seed"});
  if (call.arguments.size() != 2) throw InputError("give one size, as in: qapx generate roads 100");
  const int side = parse_grid_side(call.arguments[1]);
  const std::filesystem::path path = generated_file(call);

  const Stopwatch work;
  const std::uint64_t seed = call.seed().value_or(1);
  io::NamedScenario named;
  const traffic::Network& network = named.scenario.network = traffic::grid_network(side, seed);
  named.nodes = io::IdList(network.nodes);
  named.links = io::IdList(network.links.size());
  write_sheet(path, link_sheet(named));
  Json result{{"nodes", network.nodes},
              {"links", network.links.size()},
              {"seed", seed},
              {"network_file", path.string()}};
  if (!io::is_stream(path) && !io::is_geojson(path)) {
    std::filesystem::path nodes = io::without_gz(path).replace_extension();
    nodes += io::is_gzip_name(path) ? "-nodes.csv.gz" : "-nodes.csv";
    write_sheet(nodes, node_sheet(named));
    result["nodes_file"] = nodes.string();
  }
  report_generated(call, path,
                   fmt::format("{} nodes, {} links", network.nodes, network.links.size()),
                   std::move(result), work.seconds());
}

}  // namespace qapx::app
