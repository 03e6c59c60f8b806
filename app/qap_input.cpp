#include "qapx/app/qap_input.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "qapx/app/detail/subject.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/builtin.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/qap/dat.hpp"
#include "qapx/io/qap/detail/sparse_files.hpp"
#include "qapx/io/qap/instance_tables.hpp"
#include "qapx/io/qap/names.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::app {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultInstance = "tai20a";

qap::Instance read_named(const std::string& source) {
  std::error_code unknown;
  if (source != "-" && fs::status(source, unknown).type() == fs::file_type::not_found) {
    if (auto builtin = qap::builtin_instance(source)) return std::move(*builtin);
    throw InputError("{}: no such file, command or built-in instance (built in are {})", source,
                     fmt::join(qap::builtin_names(), ", "));
  }
  return io::parse_dat(io::read_text(source), source);
}

/// The file given by one of two options that exclude each other.
std::optional<std::string> either(const Invocation& call, const char* first, const char* second) {
  if (call.options.count(first) > 0 && call.options.count(second) > 0) {
    throw InputError("give --{} or --{}, not both", first, second);
  }
  return call.get<std::string>(call.options.count(first) > 0 ? first : second);
}

std::optional<qap::Metric> chosen_metric(const Invocation& call) {
  const auto name = call.get<std::string>("metric");
  if (!name) return std::nullopt;
  if (io::fold_name(*name) == "euclidean") return qap::Metric::euclidean;
  if (io::fold_name(*name) == "manhattan") return qap::Metric::manhattan;
  throw InputError("--metric {}: give euclidean or manhattan", *name);
}

/// The instance's matrices and labels.
std::variant<qap::Instance, qap::SparseInstance> read_matrices(
    const Invocation& call, const std::optional<std::string>& source, int largest_dense) {
  const auto flow = either(call, "flow", "edges");
  const auto distance = either(call, "distance", "coordinates");
  const auto metric = chosen_metric(call);
  if (source && (flow || distance)) {
    throw InputError("{}: give an instance, or --flow and --distance, not both", *source);
  }
  if (flow && !distance) throw InputError("the flows need --distance or --coordinates too");
  if (distance && !flow) throw InputError("the distances need --flow or --edges too");
  if (metric && !distance) throw InputError("--metric needs --coordinates");

  const bool undirected = call.get<bool>("undirected").value_or(false);
  if (undirected && !flow) throw InputError("--undirected needs --flow or --edges");

  const io::Warn warn = [&](std::string_view doubt) { call.warn(doubt); };
  const auto read_linear = [&] {
    const auto path = call.get<std::string>("linear");
    return path ? std::optional(io::Table::read(*path)) : std::nullopt;
  };
  if (!flow) {
    io::InstanceTables tables(
        warn, source ? read_named(*source) : qap::builtin_instance(kDefaultInstance).value());
    if (const auto linear = read_linear()) tables.add_linear(*linear);
    return std::move(tables).take();
  }
  const io::detail::InstanceFiles files{{*distance, call.options.count("coordinates") > 0},
                                        {*flow, call.options.count("edges") > 0},
                                        read_linear(),
                                        metric,
                                        undirected,
                                        call.get<bool>("maximize").value_or(false),
                                        warn};
  if (files.is_sparse(largest_dense)) return files.read_sparse();
  return files.read_dense();
}

/// The values of --fix or --forbid. Labels may hold '=' themselves, so every split is tried.
std::vector<qap::Pairing> parse_pairings(const Invocation& call, const char* option,
                                         const auto& instance) {
  if (call.options.count(option) == 0) return {};
  const io::Names facilities("facility", instance.facility_labels, instance.facilities());
  const io::Names locations("location", instance.location_labels, instance.locations());
  std::vector<qap::Pairing> pairings;
  const auto given = call.get<std::vector<std::string>>(option);
  for (const std::string_view text : given.value_or(std::vector<std::string>())) {
    std::string problem = "write FACILITY=LOCATION, such as 3=7";
    int readings = 0;
    for (auto at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 1)) {
      const std::string_view left = io::trim(text.substr(0, at));
      const std::string_view right = io::trim(text.substr(at + 1));
      const auto facility = facilities.find(left);
      const auto location = locations.find(right);
      if (!facility || !location) {
        problem = facility ? locations.why_unknown(right) : facilities.why_unknown(left);
        continue;
      }
      if (facilities.as_position(left).value_or(*facility) != *facility ||
          locations.as_position(right).value_or(*location) != *location) {
        call.warn(fmt::format("--{} {} is read as labels, not as positions", option, text));
      }
      pairings.push_back({*facility, *location});
      ++readings;
    }
    if (readings > 1) problem = "the labels can be split at more than one '='; use numbers";
    if (readings != 1) throw InputError("--{} {}: {}", option, text, problem);
  }
  return pairings;
}

/// The result of `step`, whose errors are made to name the instance.
auto from(std::string_view origin, const auto& step) {
  try {
    return step();
  } catch (const InputError& error) {
    throw InputError("{}: {}", origin, error.what());
  }
}

void report_rounding(const Invocation& call, const qap::Formulation& formulation) {
  if (formulation.exact()) return;
  const qap::Scaling& scaling = formulation.scaling();
  if (scaling.coarse) {
    call.warn(fmt::format(
        "the entries span too many orders of magnitude: the search rounds the small ones, and may "
        "misjudge a cost by {:.2g}. To rule out a location, use --forbid instead of a huge cost",
        scaling.error));
  } else {
    call.note(fmt::format("The search rounds real entries, which shifts a cost by at most {:.2g}.",
                          scaling.error));
  }
}

}  // namespace

void add_instance_options(po::options_description& options) {
  const auto pairs = [] { return po::value<std::vector<std::string>>()->value_name("F=L"); };
  const auto text = [](const char* name) { return po::value<std::string>()->value_name(name); };
  auto add = options.add_options();
  add("flow", text("FILE"), "flows between facilities: a matrix, an edge list or any graph file");
  add("edges", text("FILE"), "flows, known to be an edge list: from, to, flow");
  add("undirected", po::bool_switch(), "each listed edge stands for both directions");
  add("distance", text("FILE"),
      "distances between locations: a matrix, points x, y, or a graph file");
  add("coordinates", text("FILE"), "locations, known to be points: [label,] x, y [, z]");
  add("metric", text("NAME"), "distance between points: euclidean (default) or manhattan");
  add("linear", text("FILE"), "cost of each facility (row) at each location (column), or a list");
  add("fix", pairs(), "pin facility F to location L, by label or number from 1 (repeatable)");
  add("forbid", pairs(), "keep facility F away from location L (repeatable)");
  add("maximize", po::bool_switch(), "seek the greatest cost, not the least");
}

detail::Subject detail::load_subject(const Invocation& call,
                                     const std::optional<std::string>& source, int largest_dense) {
  auto read = read_matrices(call, source, largest_dense);
  const auto flow = either(call, "flow", "edges");
  const std::string origin = source.value_or(flow.value_or(kDefaultInstance));
  const std::string name = io::without_gz(origin).stem().string();
  const auto constrain = [&](auto& instance) {
    instance.pins = parse_pairings(call, "fix", instance);
    instance.bans = parse_pairings(call, "forbid", instance);
    instance.maximize = call.get<bool>("maximize").value_or(false);
  };
  std::visit(constrain, read);
  if (auto* const sparse = std::get_if<qap::SparseInstance>(&read)) {
    from(origin, [&] { qap::validate(*sparse); });
    if (sparse->locations() > largest_dense) return {name, std::move(*sparse)};
    read = qap::to_dense(*sparse);
  }

  const auto formulate = [&] { return qap::Formulation(std::get<qap::Instance>(std::move(read))); };
  LoadedInstance loaded{name, from(origin, formulate), std::nullopt, !source && !flow};
  report_rounding(call, loaded.formulation);
  const std::string benchmark = io::fold_name(loaded.name);
  loaded.best_known = qap::recognise(loaded.formulation, benchmark);
  if (!loaded.best_known && qap::best_known_by_name(benchmark)) {
    call.note(fmt::format("{}, so the best-known cost of {} does not apply.",
                          qap::is_plain(loaded.formulation.instance())
                              ? origin + " differs from the benchmark of that name"
                              : "The options change the problem",
                          benchmark));
  }
  return Subject(std::move(loaded));
}

LoadedInstance load_instance(const Invocation& call, const std::optional<std::string>& source) {
  detail::Subject subject = detail::load_subject(call, source, qap::kMaxSize);
  if (subject.dense) return std::move(*subject.dense);
  throw InputError("{} locations are beyond the limit of {}", subject.sparse.locations(),
                   qap::kMaxSize);
}

}  // namespace qapx::app
