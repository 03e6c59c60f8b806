#include "io/fuzz/readers.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <map>

#include <unistd.h>

#include "qapx/core/qap/model/formulation.hpp"
#include "qapx/io/graph/read_graph.hpp"
#include "qapx/io/graph/updates.hpp"
#include "qapx/io/log/checkpoint.hpp"
#include "qapx/io/log/detail/journal.hpp"
#include "qapx/io/map/hosts.hpp"
#include "qapx/io/map/matrices.hpp"
#include "qapx/io/qap/dat.hpp"
#include "qapx/io/qap/detail/attributes.hpp"
#include "qapx/io/qap/detail/match_files.hpp"
#include "qapx/io/qap/detail/sparse_files.hpp"
#include "qapx/io/qap/instance_tables.hpp"
#include "qapx/io/qap/solution.hpp"
#include "qapx/io/sst/series.hpp"
#include "qapx/io/stats/read_runs.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/traffic/detail/counts.hpp"
#include "qapx/io/traffic/read.hpp"
#include "qapx/io/tune/output.hpp"
#include "qapx/io/tune/profile.hpp"
#include "qapx/io/tune/space_file.hpp"

namespace qapx::testing {
namespace {

using namespace io;
using Path = std::filesystem::path;

void ignore(std::string_view) {}

struct Folder {
  Folder() { create_directories(path); }
  ~Folder() {
    std::error_code ignored;
    remove_all(path, ignored);
  }
  const Path path =
      std::filesystem::temp_directory_path() / fmt::format("qapx-fuzz-{}", ::getpid());
};

/// `add` reads the table; the others are those of three places.
template <class Add>
void read_as_instance(const Path& path, bool has_flow, Add add) {
  InstanceTables tables(ignore);
  tables.add_distance(Table(",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n", "d"), {});
  if (has_flow) tables.add_flow(Table("from,to,flow\nx,y,2\ny,z,1\n", "f"));
  (tables.*add)(Table::read(path));
  const qap::Formulation formulation(std::move(tables).take());
}

void read_in_parts(const Path& path) {
  const GraphSource source{.path = path, .needs_weights = true, .max_bytes = 1 << 26};
  std::vector<PartSummary> summaries(3);
  graph::EdgeList last;
  for (int part = 0; part < 3; ++part) last = read_graph(source, part, 3, &summaries[part]);
  reconcile(source, summaries, last);
}

void read_updates(const Path& path, std::optional<double> window) {
  UpdateReader reader({path, 3, 1, window, true});
  while (!reader.next().last) {
  }
  if (!reader.fault().empty()) throw InputError("{}", reader.fault());
}

void read_series(const Path& path) {
  const auto reader = SeriesReader::open({path, {}, {}, {}, ignore, [] { return false; }});
  for (sst::Record record; reader->next(record) != SeriesReader::Read::end;) {
  }
}

Names three() { return {"vertex", {}, 3}; }

NamedNetwork triangle() {
  return numbered({3, 0, 1, {{0, 1, 5}, {1, 2, 5}, {2, 0, 5}}, {{0, 0}, {1, 0}, {0, 1}}});
}

const std::map<std::string_view, void (*)(const Path&)> kReaders{
    {"dat", [](const Path& p) { const qap::Formulation f(parse_dat(read_text(p), "x")); }},
    {"distance", [](const Path& p) { InstanceTables(ignore).add_distance(Table::read(p), {}); }},
    {"flow", [](const Path& p) { read_as_instance(p, false, &InstanceTables::add_flow); }},
    {"linear", [](const Path& p) { read_as_instance(p, true, &InstanceTables::add_linear); }},
    {"sparse",
     [](const Path& p) {
       qap::validate(io::detail::InstanceFiles{{{}, true, true, ignore}, {p, false}, {p, false}, {}}
                         .read_sparse());
     }},
    {"corridors",
     [](const Path& p) {
       (void)io::detail::InstanceFiles{
           {{}, false, false, ignore}, {p, false}, {p, true}, {}, io::detail::Corridors()}
           .read_dense();
     }},
    {"attributes",
     [](const Path& p) {
       qap::Instance instance = parse_dat("3 0 1 2 1 0 3 2 3 0 0 4 5 4 0 6 5 6 0", "x");
       io::detail::read_sites(Table::read(p), instance, ignore);
       io::detail::read_needs(Table::read(p), instance, ignore, ignore);
     }},
    {"pairs",
     [](const Path& p) {
       io::detail::read_vertex_pairs(Table::read(p), three(), three(), ignore);
     }},
    {"alike",
     [](const Path& p) { io::detail::read_similarities(Table::read(p), three(), three()); }},
    {"groups",
     [](const Path& p) {
       std::map<std::string, int> numbers;
       io::detail::read_groups(Table::read(p), three(), {}, 3, {}, numbers);
     }},
    {"solution",
     [](const Path& p) {
       parse_solution(read_text(p), p,
                      qap::Formulation(parse_dat("3 0 1 2 1 0 3 2 3 0 0 4 5 4 0 6 5 6 0", "x")));
     }},
    {"runs", [](const Path& p) { read_runs(p); }},
    {"checkpoint", [](const Path& p) { read_checkpoint(p); }},
    {"journal", [](const Path& p) { io::detail::read_journal(p); }},
    {"graph", read_in_parts},
    {"updates", [](const Path& p) { read_updates(p, {}); }},
    {"events", [](const Path& p) { read_updates(p, 5); }},
    {"hosts", [](const Path& p) { read_hosts(Table::read(p), {}, ignore); }},
    {"messages", [](const Path& p) { read_traffic(p, 2, ignore); }},
    {"space", [](const Path& p) { parse_space_file(read_text(p), p); }},
    {"replay", [](const Path& p) { parse_measured_space(read_text(p), p); }},
    {"printed",
     [](const Path& p) {
       find_cost(read_text(p), "");
       find_cost(read_text(p), "t");
     }},
    {"profile", [](const Path& p) { read_profile(p); }},
    {"series", read_series},
    {"roads", [](const Path& p) { read_network(p, {}, ignore); }},
    {"laws", [](const Path& p) { read_roads(p, {.costs = true}, ignore); }},
    {"counts", [](const Path& p) { io::detail::read_counts(p, {}, ignore); }},
    {"trips", [](const Path& p) { read_demand(p, triangle(), ignore); }},
    {"points",
     [](const Path& p) {
       NamedNetwork roads = triangle();
       read_points(p, roads);
     }},
};

}  // namespace

bool read_any(std::string_view input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  const auto reader = kReaders.find(line.substr(0, line.find(' ')));
  if (reader == kReaders.end() || line.size() < reader->first.size() + 2 || line.size() > 40)
    return false;
  const std::string_view name = line.substr(reader->first.size() + 1);
  if (name.front() == '.' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz.") != std::string_view::npos)
    return false;
  static const Folder folder;
  const Path path = folder.path / name;
  std::ofstream(path, std::ios::binary) << input.substr(std::min(line.size() + 1, input.size()));
  const std::shared_ptr<void> remover(nullptr, [&](void*) { ::unlink(path.c_str()); });
  reader->second(path);
  return true;
}

}  // namespace qapx::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  return qapx::testing::read_any({reinterpret_cast<const char*>(data), size}) ? 0 : -1;
} catch (const qapx::InputError&) {
  return 0;
}
