// qapx generate: input files of any size, with known answers.
#include "qapx/app/graph/generate.hpp"

#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/commands.hpp"
#include "qapx/app/generated.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/qap_input.hpp"
#include "qapx/app/sst/generate.hpp"
#include "qapx/app/traffic/generate.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/builtin.hpp"
#include "qapx/core/qap/model/planted.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/qap/dat.hpp"

namespace qapx::app {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kDefaultSeed = 1;

/// The file for the optimal solution, beside the instance. There is none if the instance goes to a
/// pipe or a device.
std::optional<fs::path> solution_path(const fs::path& instance) {
  if (io::is_stream(instance)) return std::nullopt;
  fs::path path = io::without_gz(instance).replace_extension(".sln");
  if (path == instance) throw InputError("-o {}: name the instance's file, *.dat", path.string());
  io::require_writable(path);
  return path;
}

int requested_size(const Invocation& call) {
  if (call.arguments.size() != 2) throw InputError("give one size, as in: qapx generate qap 100");
  const std::string& text = call.arguments[1];
  const auto size = whole_number(text, 1, qap::kMaxSize);
  if (!size) {
    throw InputError("size {} is not from 1 to the limit of {}", text, qap::kMaxSize);
  }
  return static_cast<int>(*size);
}

void deliver(const Invocation& call, const qap::Problem& problem, const fs::path& path,
             const std::string& summary, Json result, const Stopwatch& work) {
  io::write_file(path, io::format_dat(problem));
  result["n"] = problem.size();
  result["instance_file"] = path.string();
  report_generated(call, path, summary, std::move(result), work.seconds());
}

void generate_planted(const Invocation& call) {
  warn_of_unused(call, "a qap", {"seed", "family"});
  const int size = requested_size(call);
  const std::string family = call.get<std::string>("family").value_or("dense");
  if (family != "dense" && family != "sparse") {
    throw InputError("--family {}: give dense or sparse", family);
  }
  const std::uint64_t seed = call.seed().value_or(kDefaultSeed);
  const fs::path path = generated_file(call);
  const auto optimum_path = solution_path(path);

  const Stopwatch work;
  const qap::Planted planted =
      (family == "dense" ? qap::plant_dense : qap::plant_sparse)(size, seed);
  const qap::Cost optimum = qap::cost(planted.problem, planted.optimum);
  std::string summary = fmt::format("size {}, optimum {}", size, optimum);
  Json result{{"family", family}, {"seed", seed}, {"optimum", optimum}};
  if (optimum_path) {
    io::write_file(*optimum_path, io::format_sln(planted.optimum, optimum));
    result["solution_file"] = optimum_path->string();
    summary += fmt::format(" in {}", optimum_path->string());
  }
  deliver(call, planted.problem, path, summary, std::move(result), work);
}

void write_builtin(const Invocation& call, qap::Instance instance) {
  const std::string& name = call.arguments.front();
  if (call.arguments.size() > 1) throw InputError("{} has a fixed size; give none", name);
  warn_of_unused(call, name, {});
  const fs::path path = generated_file(call);
  const Stopwatch work;
  const qap::Formulation formulation(std::move(instance));
  const qap::Cost best = qap::recognise(formulation).value().cost;
  deliver(call, formulation.problem(), path,
          fmt::format("size {}, best-known cost {}", formulation.problem().size(), best),
          {{"best_known", best}}, work);
}

Exit generate(const Invocation& call) {
  const std::string kind = call.arguments.empty() ? "" : call.arguments.front();
  if (kind == "qap") {
    generate_planted(call);
  } else if (kind == "roads") {
    generate_roads(call);
  } else if (kind == "series") {
    generate_series(call);
  } else if (is_generated_graph(kind)) {
    generate_graph(call);
  } else if (auto builtin = qap::builtin_instance(kind)) {
    write_builtin(call, std::move(*builtin));
  } else {
    throw InputError(
        "{}; give 'qap SIZE', 'rmat SCALE', 'grid SIDE', 'roads SIDE', 'series ROWS' or one of {}",
        kind.empty() ? "no kind is named" : fmt::format("unknown kind '{}'", kind),
        fmt::join(qap::builtin_names(), ", "));
  }
  return Exit::done;
}

void add_generate_options(po::options_description& options) {
  options.add_options()("family", po::value<std::string>()->value_name("dense|sparse"),
                        "of a qap: dense flows on a grid (default), or sparse flows, which are "
                        "much harder to search");
  add_graph_generator_options(options);
  add_series_generator_options(options);
}

}  // namespace

const Command kGenerate{
    "generate",
    "KIND [SIZE]",
    "Write an instance with a known optimum, a built-in one, a graph, roads or series.",
    "  qapx generate qap 200 -o big.dat      (the optimum goes to big.sln)\n"
    "  qapx generate qap 60 --family sparse --seed 7 -o hard.dat\n"
    "  qapx generate tai50a -o tai50a.dat\n"
    "  qapx generate rmat 20 --weighted -o rmat20.h5\n"
    "  qapx generate roads 100 -o city.csv   (the nodes go to city-nodes.csv)\n"
    "  qapx generate series 2000 --streams 8 -o series.csv\n",
    false,
    add_generate_options,
    generate};

}  // namespace qapx::app
