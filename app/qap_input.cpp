#include "qapx/app/qap_input.hpp"

#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/builtin.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/qap/dat.hpp"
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
qap::Instance read_matrices(const Invocation& call, const std::optional<std::string>& source) {
  const auto flow = either(call, "flow", "edges");
  const auto distance = either(call, "distance", "coordinates");
  const auto metric = chosen_metric(call);
  if (source && (flow || distance)) {
    throw InputError("{}: give an instance, or --flow and --distance, not both", *source);
  }
  if (flow && !distance) throw InputError("the flows need --distance or --coordinates too");
  if (distance && !flow) throw InputError("the distances need --flow or --edges too");
  if (metric && !distance) throw InputError("--metric needs --coordinates");

  qap::Instance base;
  if (!flow) base = source ? read_named(*source) : qap::builtin_instance(kDefaultInstance).value();
  io::InstanceTables tables([&](std::string_view doubt) { call.warn(doubt); }, std::move(base));
  const auto read = [&](const char* option) {
    const auto path = call.get<std::string>(option);
    return path ? std::optional(io::Table::read(*path)) : std::nullopt;
  };
  if (const auto table = read("distance")) tables.add_distance(*table, metric);
  if (const auto table = read("coordinates")) tables.add_coordinates(*table, metric);
  if (const auto table = read("flow")) tables.add_flow(*table);
  if (const auto table = read("edges")) tables.add_edges(*table);
  if (const auto table = read("linear")) tables.add_linear(*table);
  return std::move(tables).take();
}

/// The values of --fix or --forbid. Labels may hold '=' themselves, so every split is tried.
std::vector<qap::Pairing> parse_pairings(const Invocation& call, const char* option,
                                         const qap::Instance& instance) {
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

qap::Formulation formulate(qap::Instance instance, std::string_view origin) {
  try {
    return qap::Formulation(std::move(instance));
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
  add("flow", text("FILE"), "flows between facilities: a CSV or TSV matrix, or an edge list");
  add("edges", text("FILE"), "flows, known to be an edge list: from, to, flow");
  add("distance", text("FILE"), "distances between locations: a matrix, or points x, y");
  add("coordinates", text("FILE"), "locations, known to be points: [label,] x, y [, z]");
  add("metric", text("NAME"), "distance between points: euclidean (default) or manhattan");
  add("linear", text("FILE"), "cost of each facility (row) at each location (column)");
  add("fix", pairs(), "pin facility F to location L, by label or number from 1 (repeatable)");
  add("forbid", pairs(), "keep facility F away from location L (repeatable)");
  add("maximize", po::bool_switch(), "seek the greatest cost, not the least");
}

LoadedInstance load_instance(const Invocation& call, const std::optional<std::string>& source) {
  qap::Instance instance = read_matrices(call, source);
  const auto flow = either(call, "flow", "edges");
  const bool is_default = !source && !flow;
  const std::string origin = source.value_or(flow.value_or(kDefaultInstance));
  instance.pins = parse_pairings(call, "fix", instance);
  instance.bans = parse_pairings(call, "forbid", instance);
  instance.maximize = call.get<bool>("maximize").value_or(false);

  LoadedInstance loaded{io::without_gz(origin).stem().string(),
                        formulate(std::move(instance), origin), std::nullopt, is_default};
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
  return loaded;
}

io::Solution load_solution(const Invocation& call, const LoadedInstance& loaded,
                           const std::string& path) {
  io::Solution solution = io::parse_solution(io::read_text(path), path, loaded.formulation);
  if (solution.zero_based) call.warn(fmt::format("{} is 0-based, and is read so", path));
  if (solution.inverse) {
    call.warn(
        fmt::format("{} is inverse, and is read so: it has its stated cost only as the facility at "
                    "each location",
                    path));
  }
  if (solution.misstated) {
    call.warn(fmt::format("{} misstates its cost: it says {}, but costs {}", path,
                          to_string(solution.stated.value()), to_string(solution.objective)));
  }
  return solution;
}

qap::Permutation load_start(const Invocation& call, const LoadedInstance& loaded,
                            const std::string& path) {
  return loaded.formulation.encode(load_solution(call, loaded, path).assignment);
}

void write_solution(const std::string& path, const LoadedInstance& loaded,
                    const qap::Assignment& assignment) {
  io::write_file(path, io::format_solution(path, loaded.formulation, assignment));
}

std::string describe_assignment(const LoadedInstance& loaded, const qap::Assignment& assignment) {
  const qap::Instance& instance = loaded.formulation.instance();
  if (!instance.has_labels()) {
    std::string line = "permutation";
    for (const int location : assignment) line += fmt::format(" {}", location + 1);
    return line + '\n';
  }
  std::size_t width = 0;
  for (const std::string& label : instance.facility_labels) width = std::max(width, label.size());
  std::string lines;
  for (int facility = 0; facility < instance.facilities(); ++facility) {
    lines += fmt::format("  {:<{}} -> {}\n", instance.facility_name(facility), width,
                         instance.location_name(assignment[facility]));
  }
  return lines;
}

void add_assignment(Json& result, const LoadedInstance& loaded, const qap::Assignment& assignment) {
  const qap::Instance& instance = loaded.formulation.instance();
  result["n"] = instance.facilities();
  if (instance.locations() > instance.facilities()) result["locations"] = instance.locations();
  result["cost"] = to_json(loaded.formulation.objective(assignment));
  result["permutation"] = Json::array();
  for (const int location : assignment) result["permutation"].push_back(location + 1);
  if (!instance.has_labels()) return;
  for (int facility = 0; facility < instance.facilities(); ++facility) {
    result["assignment"][instance.facility_name(facility)] =
        instance.location_name(assignment[facility]);
  }
}

}  // namespace qapx::app
