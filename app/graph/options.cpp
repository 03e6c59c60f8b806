#include "qapx/app/graph/options.hpp"

#include <cmath>

#include <fmt/core.h>

#include "qapx/app/detail/option_check.hpp"
#include "qapx/app/graph/view.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/profile.hpp"
#include "qapx/core/error.hpp"
#include "qapx/graph.hpp"
#include "qapx/io/file.hpp"

namespace qapx::app {
namespace {

using graph::Algorithm;

const Algorithm& named_algorithm(const Invocation& call) {
  const Algorithm& algorithm =
      graph::find_algorithm(call.arguments.empty() ? "" : call.arguments.front());
  if (call.arguments.size() == 2) return algorithm;
  throw InputError("give one graph, as in: qapx graph {} edges.txt", algorithm.name);
}

void warn_of_idle_options(const Invocation& call, const Algorithm& algorithm) {
  const std::string_view name = algorithm.name;
  if (algorithm.sources == Algorithm::Sources::none) {
    call.warn_if_given(name, {"source", "random-sources"});
  }
  if (algorithm.weights == Algorithm::Weights::never) call.warn_if_given(name, {"weight"});
  if (algorithm.settles) call.warn_if_given(name, {"tolerance", "iterations"});
  if (algorithm.yields != Algorithm::Yields::scores || !algorithm.has_precision)
    call.warn_if_given(name, {"precision"});
  if (algorithm.yields != Algorithm::Yields::radii) call.warn_if_given(name, {"sketches"});
  if (!algorithm.damped) call.warn_if_given(name, {"damping"});
  if (!algorithm.has_resolution) call.warn_if_given(name, {"resolution"});
}

graph::Options library_options(const Invocation& call, const Algorithm& algorithm) {
  graph::Options options;
  options.damping = amount(call, "damping", true).value_or(options.damping);
  options.resolution = amount(call, "resolution", true).value_or(options.resolution);
  options.single_precision = wants_single_precision(call);
  options.seed = call.seed().value_or(options.seed);
  options.sketches = static_cast<int>(count(call, "sketches", 4096).value_or(0));
  options.iterations = count(call, "iterations", 1e9);
  options.tolerance = amount(call, "tolerance", true);
  if (algorithm.sources == Algorithm::Sources::none) return options;
  options.source_labels =
      call.get<std::vector<std::string>>("source").value_or(options.source_labels);
  options.random_sources = count(call, "random-sources", parallel::kMostSources).value_or(0);
  return options;
}

void read_stream_options(const Invocation& call, GraphOptions& options) {
  if (!given(call, "updates") && !given(call, "window")) {
    for (const char* name : {"batch", "batch-seconds", "events", "time-column"}) {
      if (given(call, name)) throw InputError("--{} needs --updates or --window", name);
    }
    return;
  }
  for (const char* name : {"updates", "window"}) refuse_together(call, name, "runs");
  refuse_together(call, "window", "weight");
  io::UpdateSource& updates = options.updates.emplace();
  options.replays_graph = !given(call, "updates");
  updates.path = call.get<std::string>("updates").value_or(call.arguments[1]);
  updates.batch_lines = count(call, "batch", 1e7).value_or(updates.batch_lines);
  updates.batch_seconds = amount(call, "batch-seconds", true).value_or(updates.batch_seconds);
  updates.window = amount(call, "window");
  updates.weighted = options.source.needs_weights || options.source.weight;
  updates.weight_column = options.source.weight.value_or("");
  updates.time_column = call.get<std::string>("time-column").value_or("");
  if (!updates.window) call.warn_if_given("updates without --window", {"time-column"});
  updates.ends = options.source.ends;
  updates.note = options.source.note;
  if (!options.source.directed) updates.warn = options.source.warn;
  options.job.follows_updates = true;
  options.job.weighted_updates = updates.weighted && !updates.window;
  options.events = call.get<std::string>("events");
  const bool printed =
      call.flag("json") || (options.output && io::is_standard_output(*options.output));
  if (!options.events && !printed) options.events.emplace("-");
  const parallel::GraphJob& job = options.job;
  if (job.algorithm->sources == Algorithm::Sources::all_by_default && job.sources.empty() &&
      job.random_sources == 0) {
    throw InputError("with updates, {} needs --source ID or --random-sources K",
                     job.algorithm->name);
  }
}

}  // namespace

bool wants_single_precision(const Invocation& call) {
  const std::string precision = call.get<std::string>("precision").value_or("double");
  if (precision == "single" || precision == "double") return precision == "single";
  throw InputError("--precision {}: give single or double", precision);
}

void add_source_options(po::options_description& options) {
  auto add = options.add_options();
  add("undirected", po::bool_switch(), "each edge stands for both directions");
  add("directed", po::bool_switch(), "each edge is one arc, whatever the file says");
  add("format", text_value("NAME"),
      fmt::format("{} (default: detected)", io::kGraphFormats).c_str());
  add("ends", text_value("FROM,TO"), "the columns of an edge's ends, by name or number");
  add("vertex-id", text_value("NAME"),
      "the column or attribute that names a vertex, such as id or label");
}

io::GraphSource flagged_source(const Invocation& call, const std::string& path) {
  refuse_together(call, "directed", "undirected");
  io::GraphSource source{.path = path,
                         .format = call.get<std::string>("format"),
                         .undirected = call.flag("undirected"),
                         .warn = [&call](const std::string& doubt) { call.warn(doubt); },
                         .note = [&call](const std::string& news) { call.note(news); },
                         .directed = call.flag("directed"),
                         .vertex_id = call.get<std::string>("vertex-id")};
  if (const auto ends = call.get<std::string>("ends")) {
    const std::vector<std::string_view> names = list_items(*ends);
    if (names.size() != 2 || names[0].empty() || names[1].empty())
      throw InputError("--ends {}: give two columns, as in --ends from,to or --ends 2,3", *ends);
    source.ends.emplace(names[0], names[1]);
  }
  return source;
}

void add_graph_options(po::options_description& options) {
  add_source_options(options);
  auto add = options.add_options();
  add("vertices", text_value("FILE"), "a list of vertices, which may have no edges");
  add("weight", text_value("COLUMN"),
      "use these weights, by name or number (sssp needs no asking)");
  add("csv", po::bool_switch(), "-o writes commas, not tabs");
  add("source", po::value<std::vector<std::string>>()->value_name("ID"),
      "where to start; repeat it for a column each, or for a sample of betweenness");
  add("random-sources", text_value("K"), "start from K random vertices that have an outgoing edge");
  add("damping", text_value("D"), "pagerank and rwr: the chance of following an edge (0.85)");
  add("tolerance", text_value("T"), "stop at this L1 change (1e-9; 1e-6 in single precision)");
  add("iterations", text_value("N"),
      "make exactly N iterations (cdlp: 10), or with --tolerance at most N (10000)");
  add("precision", text_value("single|double"), "of pagerank, rwr and hits (double)");
  add("sketches", text_value("K"), "diameter: sketches a vertex (8 to 128, by the graph's size)");
  add("resolution", text_value("R"), "louvain: more gives smaller communities (1)");
  add("runs", text_value("R"), "repeat the algorithm R times on the built graph");
  add("updates", text_value("FILE"),
      "then follow lines of '+ u v [weight]' and '- u v'; - is standard input");
  add("window", text_value("SPAN"),
      "the updates, or else FILE, are lines of 'u v time' that last so long");
  add("time-column", text_value("COLUMN"), "the times for --window, below a header");
  add("batch", text_value("N"), "lines of updates in a batch (1000)");
  add("batch-seconds", text_value("S"), "the longest that a batch waits for its lines (1)");
  add("events", text_value("FILE"), "append each batch's JSON line here, not to standard output");
  add("checkpoint", text_value("FILE"),
      "save the progress periodically, on a signal and at the end");
  add("checkpoint-interval", text_value("S"), "seconds between checkpoints (300)");
  add("resume", text_value("FILE"), "go on from a checkpoint, on any number of ranks");
  detail::add_check_option(options);
  add_profile_options(options);
  add_view_options(options);
}

GraphOptions::GraphOptions(const Invocation& call)
    : output(call.get<std::string>("output")), log(call.get<std::string>("log")) {
  const Algorithm& algorithm = named_algorithm(call);
  warn_of_idle_options(call, algorithm);
  job = graph::make_job(algorithm, library_options(call, algorithm));
  job.settings.wants_values = output.has_value();
  job.runs = count(call, "runs", 1e6).value_or(1);
  explicit_tolerance = given(call, "tolerance") && !algorithm.settles;

  if (call.flag("csv")) output_separator = ',';
  if (!output) call.warn_if_given("a job without -o", {"csv"});
  if (output && !call.flag("csv") && io::extension_of(*output) == ".csv")
    call.warn(fmt::format("-o {} gets tabs between its columns; add --csv for commas", *output));

  source = flagged_source(call, call.arguments[1]);
  source.vertices = call.get<std::string>("vertices");
  source.needs_weights = algorithm.weights == Algorithm::Weights::if_present;
  if (algorithm.weights != Algorithm::Weights::never)
    source.weight = call.get<std::string>("weight");
  job.recipe = graph::parse_recipe(call.arguments[1]);
  if (job.recipe) {
    call.warn_if_given("a generated graph",
                       {"vertices", "format", "directed", "ends", "vertex-id"});
    job.recipe->seed = job.settings.seed;
    job.recipe->weighted = source.needs_weights || source.weight;
  }
  read_stream_options(call, *this);

  checkpoint = call.get<std::string>("checkpoint");
  resume = call.get<std::string>("resume");
  checkpoint_interval = amount(call, "checkpoint-interval", true).value_or(checkpoint_interval);
  if (given(call, "checkpoint-interval") && !checkpoint)
    throw InputError("--checkpoint-interval needs --checkpoint FILE");
  for (const char* name : {"checkpoint", "resume"}) refuse_together(call, name, "runs");
  if (!updates && (checkpoint || resume))
    job.checkpoint_interval = checkpoint ? checkpoint_interval : HUGE_VAL;
  view = view_settings(call);
  job.offers_excerpts = view.has_value();
  job.wants_flows = log.has_value();
}

}  // namespace qapx::app
