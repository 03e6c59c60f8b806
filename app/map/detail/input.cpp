#include "qapx/app/map/detail/input.hpp"

#include <algorithm>
#include <numeric>

#include <boost/program_options/value_semantic.hpp>

#include "qapx/app/options.hpp"
#include "qapx/app/outputs.hpp"
#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/io/map/hosts.hpp"
#include "qapx/io/map/matrices.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::app {
namespace {

constexpr int kUnsaid = 0;

int size_option(const Invocation& call, const char* name, int otherwise) {
  return static_cast<int>(count(call, name, qap::kMaxSparseSize).value_or(otherwise));
}

struct DistanceFile {
  explicit DistanceFile(const std::string& path)
      : table(io::Table::read(path)), matrix(io::read_distances(table)) {}

  [[nodiscard]] int size() const { return qap::rows(matrix.values); }

  io::Table table;
  io::SquareMatrix matrix;
};

void check_files(const Invocation& call) {
  FileRoles files(call);
  for (const std::string& path : call.arguments) files.input("the traffic", path);
  for (const char* name : {"hosts", "distance"}) files.input_option(name);
  files.store("--log", call.get<std::string>("log"));
  for (const char* name : {"output", "rankfile", "hostfile"}) {
    files.output(fmt::format("--{}", name), call.get<std::string>(name));
  }
}

std::vector<map::Host> list_hosts(const Invocation& call,
                                  const std::optional<DistanceFile>& distances,
                                  const io::Warn& warn) {
  const map::Host usual{.name = {},
                        .sockets = size_option(call, "sockets", 1),
                        .slots = size_option(call, "slots", kUnsaid),
                        .cores_per_slot = size_option(call, "cores-per-slot", 1)};
  if (const auto path = call.get<std::string>("hosts")) {
    return io::read_hosts(io::Table::read(*path), usual, warn);
  }
  if (const int nodes = size_option(call, "nodes", kUnsaid); nodes != kUnsaid) {
    return std::vector(nodes, usual);
  }
  if (!distances) {
    throw InputError("describe the machine with --hosts FILE, --nodes N or --distance FILE");
  }
  // Labels that are numbers give positions, as a spreadsheet or pandas writes them.
  const std::vector<std::string>& labels = distances->matrix.labels;
  const auto is_number = [&](const std::string& cell) { return distances->table.is_number(cell); };
  if (std::ranges::all_of(labels, is_number)) return std::vector(distances->size(), usual);
  return io::hosts_of_labels(distances->table, labels, usual);
}

map::Machine complete_machine(const Invocation& call, std::vector<map::Host> hosts, int ranks) {
  const int count = static_cast<int>(hosts.size());
  const int per_switch = size_option(call, "nodes-per-switch", kUnsaid);
  if (per_switch != kUnsaid && std::ranges::any_of(hosts, &map::Host::network_switch)) {
    throw InputError("the hosts have switches already; drop --nodes-per-switch");
  }
  for (int h = 0; h < count; ++h) {
    if (hosts[h].slots == kUnsaid) hosts[h].slots = (ranks + count - 1) / count;
    if (per_switch != kUnsaid) hosts[h].network_switch = h / per_switch;
  }
  map::Machine machine(std::move(hosts));
  if (machine.size() < ranks) {
    throw InputError("{} ranks do not fit the machine's {} slots; give more hosts or slots", ranks,
                     machine.size());
  }
  return machine;
}

/// The host of each row of the distances. Rows are matched by name if both they and the hosts have
/// names, and by position otherwise.
std::vector<int> places_of_rows(const DistanceFile& file, const map::Machine& machine) {
  std::vector<int> places(file.size());
  std::iota(places.begin(), places.end(), 0);
  const std::vector<map::Host>& hosts = machine.hosts();
  const std::vector<std::string>& labels = file.matrix.labels;
  const auto find = [&](const std::string& label) {
    return std::ranges::find(hosts, label, &map::Host::name);
  };
  const auto is_position = [&](const std::string& label) {
    return file.table.is_number(label) && find(label) == hosts.end();
  };
  if (file.size() != std::ssize(hosts) || hosts.front().name.empty() ||
      std::ranges::all_of(labels, is_position)) {
    return places;
  }
  for (int k = 0; k < file.size(); ++k) {
    places[k] = static_cast<int>(find(labels[k]) - hosts.begin());
    if (places[k] < file.size()) continue;
    throw io::error_at_label(file.table, labels[k],
                             fmt::format("{} is none of the hosts", io::excerpt(labels[k])));
  }
  return places;
}

qap::Distances slot_distances(const Invocation& call, const map::Machine& machine,
                              const std::optional<DistanceFile>& file) {
  map::LinkCosts costs;
  costs.socket = amount(call, "cost-socket", true).value_or(costs.socket);
  costs.host = amount(call, "cost-node", true).value_or(costs.host);
  costs.network_switch = amount(call, "cost-switch", true).value_or(costs.network_switch);
  costs.network = amount(call, "cost-network", true).value_or(costs.network);
  if (!file) return machine.hierarchy(costs);

  if (file->size() != machine.size() && file->size() != std::ssize(machine.hosts())) {
    throw InputError("{}: {} rows fit neither the machine's {} hosts nor its {} slots",
                     file->table.name(), file->size(), machine.hosts().size(), machine.size());
  }
  call.warn_if_given("a distance matrix", {"cost-switch", "cost-network", "nodes-per-switch"});
  qap::Values given =
      io::rearranged(file->matrix.values, places_of_rows(*file, machine), file->size());
  if (file->size() == machine.size()) {
    call.warn_if_given("distances between slots", {"cost-socket", "cost-node"});
    return qap::detail::as_reals(given);
  }
  const auto farthest = [](const auto& all) -> double { return std::ranges::max(all.values()); };
  const bool has_sockets = std::ranges::any_of(machine.slots(), &map::Slot::socket);
  const double within = has_sockets ? costs.host : costs.socket;
  if (file->size() > 1 && std::visit(farthest, given) <= within) {
    call.warn(
        fmt::format("{}: no two hosts are farther apart than the {:g} within a host; give "
                    "--cost-socket and --cost-node in the matrix's unit",
                    file->table.name(), within));
  }
  return machine.hierarchy(costs, given);
}

}  // namespace

void add_map_task_options(po::options_description& options) {
  const auto add = [&](const char* name, const char* value, const char* help) {
    options.add_options()(name, po::value<std::string>()->value_name(value), help);
  };
  add("hosts", "FILE",
      "a host on each line, or a table of host, switch, sockets and slots or gpus");
  add("nodes", "N", "instead, N hosts without names");
  add("sockets", "N", "sockets of a host (1)");
  add("slots", "N", "ranks that a host takes, such as one a GPU (default: an even share)");
  add("cores-per-slot", "N", "cores that the rankfile binds a rank to (1)");
  add("nodes-per-switch", "N", "consecutive hosts that share a switch (default: all)");
  add("cost-socket", "C", "cost of a byte within a socket (1)");
  add("cost-node", "C", "between the sockets of a host (2)");
  add("cost-switch", "C", "between the hosts of a switch (10)");
  add("cost-network", "C", "between switches (20)");
  add("distance", "FILE", "a matrix of costs between the hosts, or between all slots");
  add("ranks", "N", "ranks of the job, if the last ones have no traffic");
  add("weight", "COLUMN", "the column or attribute of a graph's edges that holds the bytes");
  add("rankfile", "FILE", "write a rankfile for Open MPI");
  add("hostfile", "FILE", "write a host file for Slurm");
}

detail::MapInput detail::load_map_input(const Invocation& call) {
  if (call.arguments.empty()) {
    throw InputError(
        "give the traffic: a log, a matrix, a graph or monitoring files; see qapx map --help");
  }
  refuse_together(call, "hosts", "nodes");
  check_files(call);
  const io::Warn warn = [&](std::string_view doubt) { call.warn(doubt); };

  qap::SparseInstance instance;
  const int stated = size_option(call, "ranks", kUnsaid);
  const std::vector<std::filesystem::path> files(call.arguments.begin(), call.arguments.end());
  instance.flow = io::read_sparse_traffic(files, stated, warn, call.get<std::string>("weight"),
                                          [&](std::string_view news) { call.note(news); });
  if (stated != kUnsaid && stated < instance.facilities()) {
    throw InputError("--ranks {}: {} has {} ranks", stated, call.arguments.front(),
                     instance.facilities());
  }
  std::optional<DistanceFile> distances;
  if (const auto path = call.get<std::string>("distance")) distances.emplace(*path);
  map::Machine machine =
      complete_machine(call, list_hosts(call, distances, warn), instance.facilities());
  if (given(call, "hostfile") && machine.hosts().front().name.empty()) {
    throw InputError("--hostfile needs the hosts' names; give --hosts FILE");
  }
  instance.distance = slot_distances(call, machine, distances);
  qap::validate(instance);
  return {std::move(machine), std::move(instance)};
}

}  // namespace qapx::app
