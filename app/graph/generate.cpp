#include "qapx/app/graph/generate.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/devices.hpp"
#include "qapx/app/generated.hpp"
#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/graph/generators.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/graph/graph_file.hpp"

namespace qapx::app {
namespace {

constexpr std::uint64_t kPieceEdges = 1 << 22;

void require_disk(const std::filesystem::path& path, const graph::Recipe& recipe) {
  if (io::is_stream(path)) return;
  std::error_code unknown;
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
  warn_of_unused(call, "a graph", {"edge-factor", "weighted", "seed", "devices"});
  std::vector<std::string> words = call.arguments;
  if (const auto factor = call.get<std::string>("edge-factor")) words.push_back(*factor);
  for (std::string& word : words) {
    if (const auto number = whole_number(word, 0, 1e18)) word = std::to_string(*number);
  }
  const std::string name = fmt::format("{}", fmt::join(words, ":"));
  std::optional<graph::Recipe> recipe = graph::parse_recipe(name);
  if (!recipe) throw InputError("give a size, as in: qapx generate {} 10", name);
  recipe->weighted = call.flag("weighted");
  recipe->seed = call.seed().value_or(recipe->seed);
  const std::filesystem::path path = generated_file(call);
  require_disk(path, *recipe);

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

  report_generated(call, path,
                   fmt::format("{} vertices, {} entries", recipe->vertices(), recipe->edges()),
                   {{"vertices", recipe->vertices()},
                    {"entries", recipe->edges()},
                    {"seed", recipe->seed},
                    {"graph_file", path.string()}},
                   work.seconds());
}

}  // namespace qapx::app
