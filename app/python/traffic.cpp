#include "qapx/traffic.hpp"

#include <map>

#include <nanobind/stl/map.h>

#include "qapx/io/traffic/detail/checkpoints.hpp"
#include "qapx/io/traffic/detail/formats.hpp"
#include "qapx/io/traffic/detail/user_class.hpp"
#include "qapx/io/traffic/results.hpp"

#include "binding.hpp"

namespace qapx::python {
namespace {

/// A path, or else the CSV text of a table.
struct TableSource {
  TableSource(const Request& request, const std::string& name)
      : name(name),
        path(request.get<std::optional<std::string>>((name + "_path").c_str())),
        text(request.get<std::string>((name + "_text").c_str())) {}

  [[nodiscard]] io::Table table() const { return {text, name}; }

  std::string name;
  std::optional<std::string> path;
  std::string text;
};

/// One class's arguments. Its trips are a table, or a matrix between the `zones`.
struct ClassArguments {
  explicit ClassArguments(const Request& request)
      : trips(request, "trips"),
        matrix(request.get<Input<double>>("matrix")),
        zones(request.get<std::vector<std::string>>("zones")) {
    request.read("name", options.name);
    request.read("toll_factor", options.factors.toll);
    request.read("distance_factor", options.factors.distance);
    request.read("pce", options.pce);
    request.read("scale", options.scale);
    if (const auto column = request.get<std::optional<std::string>>("column"))
      reading.columns["trips"] = *column;
  }

  [[nodiscard]] io::NamedDemand read(const io::NamedNetwork& roads, const io::Caution& warn) const {
    if (trips.path) return io::read_trips(*trips.path, roads, reading, warn);
    if (!matrix.is_valid())
      return io::detail::parse_trip_table(trips.table(), roads, reading, warn);
    std::vector<traffic::Node> nodes;
    const std::size_t first_id = roads.nodes.find("0") ? 0 : 1;
    for (std::size_t k = 0; k < matrix.shape(0); ++k) {
      const std::string id = zones.empty() ? std::to_string(first_id + k) : zones.at(k);
      const auto node = roads.nodes.find(id);
      if (!node) throw InputError("trips: the network has no node '{}'; name the zones", id);
      nodes.push_back(*node);
    }
    io::NamedDemand named;
    for (std::size_t k = 0; k < matrix.size(); ++k) {
      if (const double count = matrix.data()[k]; count != 0)
        named.demand.flows.push_back({nodes[k / nodes.size()], nodes[k % nodes.size()], count});
    }
    return named;
  }

  TableSource trips;
  Input<double> matrix;
  std::vector<std::string> zones;
  io::detail::ClassOptions options;
  io::TripOptions reading{.costs = true};
};

/// Reads the arguments with the GIL, and the files without it.
class AssignInput {
 public:
  AssignInput(const Request& request, const nb::callable& poll)
      : network_(request, "network"),
        closed_(request.get<std::vector<std::string>>("close")),
        start_path_(request.get<std::optional<std::string>>("start_path")) {
    for (const nb::dict& own : request.get<std::vector<nb::dict>>("classes"))
      classes_.emplace_back(Request(own, std::nullopt, poll));
    request.read("system_optimum", scenario.system_optimum);
    request.read("nodes", reading_.nodes_path);
    request.read("link_columns", reading_.columns);
    request.read("bpr", reading_.law);
    for (const auto& [name, values] :
         request.get<std::map<std::string, Input<std::int64_t>>>("start"))
      saved_.arrays[name].assign(values.data(), values.data() + values.size());
  }

  void load() {
    const io::Caution warn = [&](const std::string& doubt) { warnings.push_back(doubt); };
    io::NamedNetwork roads = read_roads(warn);
    for (const std::string& id : closed_) {
      const auto link = roads.links.find(id);
      if (!link) throw InputError("close: the network has no link '{}'", id);
      roads.network.links[*link].capacity = 0;
    }
    for (const ClassArguments& own : classes_)
      scenario.classes.push_back(
          io::detail::user_class(own.options, own.read(roads, warn), roads, warn));
    scenario.network = named.scenario.network = std::move(roads.network);
    named.nodes = std::move(roads.nodes);
    named.links = std::move(roads.links);
    if (start_path_) saved_ = io::read_checkpoint(*start_path_);
    if (start_path_ || !saved_.arrays.empty())
      start =
          io::detail::bushes_of(saved_, start_path_.value_or("start"), scenario, named.nodes, warn);
  }

  io::NamedScenario named;
  traffic::StaticScenario scenario;
  traffic::Bushes start;
  std::vector<std::string> warnings;

 private:
  [[nodiscard]] io::NamedNetwork read_roads(const io::Caution& warn) const {
    io::RoadOptions options{.link_columns = {reading_.columns.begin(), reading_.columns.end()},
                            .nodes = reading_.nodes_path,
                            .costs = true};
    if (reading_.law) options.law = {reading_.law->first, reading_.law->second};
    if (network_.path) return io::read_roads(*network_.path, options, warn);
    io::NamedNetwork roads = io::detail::parse_link_table(network_.table(), options, warn);
    io::detail::complete_laws(roads.network, network_.name, options, warn);
    return roads;
  }

  TableSource network_;
  struct {
    std::optional<std::string> nodes_path;
    std::map<std::string, std::string> columns;
    std::optional<std::pair<double, double>> law;
  } reading_;
  std::vector<std::string> closed_;
  std::vector<ClassArguments> classes_;
  std::optional<std::string> start_path_;
  io::Checkpoint saved_{io::detail::kAssignWorkload, 0, {}, {}};
};

nb::dict skims_of(std::vector<traffic::Skim> skims) {
  nb::dict columns;
  for (const auto& [name, member] : {std::pair{"cost", &traffic::Skim::cost},
                                     {"time", &traffic::Skim::time},
                                     {"length", &traffic::Skim::length},
                                     {"toll", &traffic::Skim::toll}}) {
    std::vector<double> values(skims.size());
    for (std::size_t k = 0; k < skims.size(); ++k) values[k] = skims[k].*member;
    columns[name] = to_array(std::move(values));
  }
  return columns;
}

nb::dict result_of(const AssignInput& input, traffic::Equilibrium found, bool keeps_bushes) {
  nb::dict dict;
  dict["warnings"] = to_object(input.warnings);
  dict["stop_reason"] = io::name_of(found.ending);
  if (found.history.empty()) return dict;
  const io::NamedEquilibrium all{input.named, input.scenario, found};
  dict["links"] = to_dict(to_columns(link_sheet(all)));
  dict["history"] = to_dict(to_columns(io::convergence_sheet(found.history)));
  dict["total_cost"] = found.total_cost;
  dict["total_time"] = found.total_time;
  dict["total_length"] = found.total_length;
  dict["unroutable"] = found.unroutable;
  std::vector<std::string> zones;
  zones.reserve(found.zones.size());
  for (const traffic::Node zone : found.zones) zones.push_back(input.named.nodes[zone]);
  dict["zones"] = to_object(zones);
  nb::list skims;
  for (traffic::ClassResult& own : found.classes) skims.append(skims_of(std::move(own.skims)));
  dict["skims"] = skims;
  if (!keeps_bushes) return dict;
  Columns arrays;
  for (auto& [name, values] :
       io::detail::to_checkpoint(found.bushes, input.scenario, input.named.nodes).arrays)
    arrays[name] = std::move(values);
  dict["bushes"] = to_dict(arrays);
  return dict;
}

nb::dict assign(const nb::object& progress, nb::dict arguments, std::optional<MPI_Fint> comm,
                const nb::callable& poll) {
  Request request(std::move(arguments), comm, poll);
  AssignInput input(request, poll);
  traffic::AssignOptions options{.start = &input.start,
                                 .stop = [&] { return request.should_stop(); }};
  request.read("gap", options.settings.gap);
  request.read("iterations", options.settings.iterations);
  request.read("time_limit", options.settings.time_limit);
  request.read("skims", options.settings.skims);
  request.read("keep_bushes", options.settings.keep_bushes);
  if (!progress.is_none()) {
    options.progress = [&](const traffic::Convergence& state) {
      request.tell(progress, state.iteration, state.relative_gap, state.objective, state.seconds);
    };
  }
  bool is_root = false;
  traffic::Equilibrium found = request.run([&](const Executor& executor) {
    is_root = executor.ranks().is_root();
    executor.ranks().on_root([&] { input.load(); });
    return traffic::assign(executor, input.scenario, options);
  });
  return is_root ? result_of(input, std::move(found), options.settings.keep_bushes) : nb::dict();
}

}  // namespace

void bind_traffic(nb::module_& module) {
  module.def("assign", assign, nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace qapx::python
