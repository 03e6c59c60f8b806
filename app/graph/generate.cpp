#include "qapx/app/graph/generate.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/devices.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/graph/generators.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/graph/graph_file.hpp"

namespace qapx::app {
namespace {

constexpr std::uint64_t kPieceEdges = 1 << 22;

void require_disk(const std::filesystem::path& path, const graph::Recipe& recipe) {
  std::error_code unknown;
  if (std::filesystem::is_other(path, unknown)) return;
  const auto disk = std::filesystem::space(io::resolve(path).parent_path(), unknown);
  const double least_bytes = 4.0 * static_cast<double>(recipe.edges());
  if (!unknown && least_bytes > static_cast<double>(disk.available)) {
    throw InputError("{}: {} edges need over {:.3g} GB, and the disk has {:.3g} GB free",
                     path.string(), recipe.edges(), least_bytes / 1e9, disk.available / 1e9);
  }
}

}  // namespace

void add_graph_generator_options(po::options_description& options) {
  auto add = options.add_options();
  add("edge-factor", po::value<std::string>()->value_name("K"), "of rmat: edges a vertex (16)");
  add("weighted", po::bool_switch(), "of rmat and grid: give edges weights from 1 to 255");
}

bool is_generated_graph(std::string_view kind) {
  return kind == "rmat" || kind == "grid" || graph::parse_recipe(kind);
}

void generate_graph(const Invocation& call) {
  call.warn_if_given("a graph", {"family"});
  std::vector<std::string> words = call.arguments;
  if (const auto factor = call.get<std::string>("edge-factor")) words.push_back(*factor);
  const std::string name = fmt::format("{}", fmt::join(words, ":"));
  std::optional<graph::Recipe> recipe = graph::parse_recipe(name);
  if (!recipe) throw InputError("give a size, as in: qapx generate {} 10", name);
  recipe->weighted = call.flag("weighted");
  recipe->seed = call.seed().value_or(recipe->seed);
  const std::string path = call.get<std::string>("output").value_or("/dev/stdout");
  const bool piped = path == "/dev/stdout";
  if (piped && call.flag("json")) throw InputError("with --json, name the graph's file with -o");
  io::require_writable(path);
  if (!piped) require_disk(path, *recipe);

  const parallel::Communicator alone(MPI_COMM_SELF);
  const parallel::DeviceSet devices = open_devices(alone, wanted_devices(call));
  const Stopwatch work;
  io::GraphWriter writer(path);
  std::uint64_t first = 0;
  do {
    const std::uint64_t end = std::min(first + kPieceEdges, recipe->edges());
    const graph::Edges piece = generate(devices.slots().front().device, *recipe, first, end);
    writer.append({.sources = piece.sources.read(),
                   .targets = piece.targets.read(),
                   .weights = piece.weights.read(),
                   .vertices = {},
                   .labels = {},
                   .declared = piece.declared,
                   .weighted = piece.weighted,
                   .undirected = piece.undirected});
    first = end;
  } while (first < recipe->edges());
  writer.close();

  const std::string summary =
      fmt::format("{}: {} vertices, {} entries\n", path, recipe->vertices(), recipe->edges());
  call.print_result(piped ? "" : summary,
                    {{"vertices", recipe->vertices()},
                     {"entries", recipe->edges()},
                     {"seed", recipe->seed},
                     {"graph_file", path}},
                    work.seconds());
}

}  // namespace qapx::app
