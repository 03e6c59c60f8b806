// qapx match: the correspondence of two graphs' vertices under which most edges agree.
#include "qapx/match.hpp"

#include <algorithm>

#include <boost/program_options/value_semantic.hpp>
#include <nlohmann/json.hpp>

#include "qapx/app/commands.hpp"
#include "qapx/app/graph/options.hpp"
#include "qapx/app/options.hpp"
#include "qapx/app/solve/detail/search.hpp"
#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/model/detail/labels.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/qap/detail/labelled_graph.hpp"
#include "qapx/io/qap/detail/match_files.hpp"
#include "qapx/io/text/cells.hpp"

namespace qapx::app {
namespace {

using io::detail::LabelledGraph;
using qap::detail::label_of;

constexpr std::array kMatchInputs{"seeds",    "similarity", "groups",    "groups-a",
                                  "groups-b", "vertices-a", "vertices-b"};

void add_match_options(po::options_description& options) {
  add_source_options(options);
  auto add = options.add_options();
  add("weight", text_value("COLUMN"),
      "the weights' column, by name or number (default: any weights)");
  add("unweighted", po::bool_switch(), "ignore the files' weights");
  add("vertices-a", text_value("FILE"), "more vertices of A, which may have no edges");
  add("vertices-b", text_value("FILE"), "the same for B");
  add("seeds", text_value("FILE"), "pairs that are known: a, b");
  add("similarity", text_value("FILE"), "a reward for matching a pair: a, b, similarity");
  add("groups", text_value("FILE"), "match only within groups: vertex, group");
  add("groups-a", text_value("FILE"), "the same for A alone");
  add("groups-b", text_value("FILE"), "the same for B alone");
  add("group-column", text_value("NAME"), "the groups' column in those files (group)");
  add("support", text_value("FILE"), "write how many of each pair's edges agree");
  add("target", text_value("SCORE"), "stop at this overlap, with the similarities");
  detail::add_search_options(options);
}

bool has_mutual_edge(const qap::SparseMatrix& graph) {
  const qap::detail::Compressed arcs(graph);
  return std::ranges::any_of(graph.entries, [&](const qap::Entry& arc) {
    return arc.row != arc.column && arcs(arc.column, arc.row) != 0;
  });
}

LabelledGraph read_side(const Invocation& call, const std::string& path, const char* vertices) {
  io::GraphSource source = flagged_source(call, path);
  source.vertices = call.get<std::string>(vertices);
  source.weight = call.get<std::string>("weight");
  source.needs_weights = !call.flag("unweighted");
  LabelledGraph graph = io::detail::read_graph_or_matrix(source);
  call.note(fmt::format("{}: {} vertices and {} {}directed edges, {}", path, graph.edges.rows,
                        graph.edges.entries.size(), graph.undirected ? "un" : "",
                        graph.weighted ? "with weights (--unweighted)" : "without weights"));
  if (!graph.undirected && !source.directed && !has_mutual_edge(graph.edges)) {
    call.note(
        fmt::format("no edge of {} has its reverse; if it is undirected, add --undirected", path));
  }
  return graph;
}

io::Names names_in(std::string_view kind, const std::vector<std::string>& labels,
                   const qap::SparseMatrix& graph) {
  return {kind, labels, graph.rows, labels.empty()};
}

qap::GraphPair read_pair(const Invocation& call) {
  LabelledGraph a = read_side(call, call.arguments[0], "vertices-a");
  LabelledGraph b = read_side(call, call.arguments[1], "vertices-b");
  if (a.undirected != b.undirected) {
    call.note("only one graph is undirected, so each of its edges counts as two arcs");
    a.make_directed();
    b.make_directed();
  }
  qap::GraphPair pair{.a = std::move(a.edges),
                      .b = std::move(b.edges),
                      .undirected = a.undirected,
                      .a_labels = std::move(a.labels),
                      .b_labels = std::move(b.labels)};
  const io::Names of_a = names_in("vertex of A", pair.a_labels, pair.a);
  const io::Names of_b = names_in("vertex of B", pair.b_labels, pair.b);
  if (const auto path = call.get<std::string>("seeds")) {
    pair.seeds = io::detail::read_vertex_pairs(io::Table::read(*path), of_a, of_b,
                                               [&](std::string_view doubt) { call.warn(doubt); });
  }
  if (const auto path = call.get<std::string>("similarity")) {
    pair.similarity = {pair.a.rows, pair.b.rows,
                       io::detail::read_similarities(io::Table::read(*path), of_a, of_b)};
  }
  const bool shared = given(call, "groups");
  if (const auto path = call.get<std::string>(shared ? "groups" : "groups-a")) {
    const auto column = call.get<std::string>("group-column");
    std::map<std::string, int> numbers;
    io::Table table = io::Table::read(*path);
    pair.a_groups =
        io::detail::read_groups(table, of_a, pair.a_labels, pair.a.rows, column, numbers);
    if (!shared) table = io::Table::read(*call.get<std::string>("groups-b"));
    pair.b_groups =
        io::detail::read_groups(table, of_b, pair.b_labels, pair.b.rows, column, numbers);
  }
  return pair;
}

class MatchSubject final : public detail::Subject {
 public:
  MatchSubject(std::string title, qap::GraphPair pair)
      : Subject(std::move(title), qap::to_instance(pair)), pair_(std::move(pair)) {}

  [[nodiscard]] qap::Assignment read_start(const Invocation&,
                                           const std::string& path) const override {
    return qap::complete_matching(
        sparse, io::detail::read_vertex_pairs(
                    io::Table::read(path), names_in("vertex of A", pair_.a_labels, pair_.a),
                    names_in("vertex of B", pair_.b_labels, pair_.b), {}));
  }

  void describe(JobRecord& job, const qap::Options& options, const qap::Plan& plan) const override {
    Subject::describe(job, options, plan);
    job.parameters["problem"] = "match";
  }

  void write(const Invocation& call, const detail::Layouts& layouts,
             Writes& writes) const override {
    for (const bool support : {false, true}) {
      const auto path = call.get<std::string>(support ? "support" : "output");
      if (!path || (!support && detail::json_output(call))) continue;
      writes.attempt([&] { io::write_file(*path, table(layouts.best, support)); });
    }
  }

  [[nodiscard]] std::string headline(const qap::Result& result) const override {
    const qap::Matching& found = matching(result.assignment);
    std::string line = fmt::format("{}: overlap {}, with {} of {} edges matched", name,
                                   to_string(found.overlap), found.matched_edges, found.edges);
    if (!pair_.similarity.entries.empty())
      line += fmt::format("; score {}", to_string(result.cost));
    return line;
  }

  [[nodiscard]] std::string lines(const qap::Assignment& assignment) const override {
    return table(assignment, true);
  }

  void add_to(Json& result, const qap::Assignment& assignment) const override {
    const qap::Matching& found = matching(assignment);
    result["overlap"] = to_json(found.overlap);
    result["cost"] = to_json(qap::objective(sparse, assignment));
    result["vertices"] = {pair_.a.rows, pair_.b.rows};
    result["edges"] = {found.edges, pair_.b.entries.size()};
    result["matched_edges"] = found.matched_edges;
    result["undirected"] = pair_.undirected;
    Json& pairs = result["pairs"] = Json::array();
    for (int v = 0; v < pair_.a.rows; ++v) {
      if (found.partners[v] == qap::kNobody) continue;
      const auto [edges, matched, overlap] = found.support[v];
      pairs.push_back({{"a", label_of(pair_.a_labels, v)},
                       {"b", label_of(pair_.b_labels, found.partners[v])},
                       {"edges", edges},
                       {"matched", matched},
                       {"overlap", overlap}});
    }
  }

 private:
  /// Caches the last matching: the files and the summary show the same one, and computing it takes
  /// a pass over both graphs.
  [[nodiscard]] const qap::Matching& matching(const qap::Assignment& assignment) const {
    if (assignment != shown_) matching_ = qap::read_matching(pair_, shown_ = assignment);
    return matching_;
  }

  /// A row for each pair.
  [[nodiscard]] std::string table(const qap::Assignment& assignment, bool support) const {
    const qap::Matching& found = matching(assignment);
    std::string text = support ? "a,b,edges,matched,overlap\n" : "a,b\n";
    for (int v = 0; v < pair_.a.rows; ++v) {
      if (found.partners[v] == qap::kNobody) continue;
      text += fmt::format("{},{}", io::label_cell(label_of(pair_.a_labels, v)),
                          io::label_cell(label_of(pair_.b_labels, found.partners[v])));
      const auto [edges, matched, overlap] = found.support[v];
      text += support ? fmt::format(",{},{},{}\n", edges, matched, overlap) : "\n";
    }
    return text;
  }

  qap::GraphPair pair_;
  mutable qap::Assignment shown_;
  mutable qap::Matching matching_;
};

Exit match_graphs(const Invocation& call) {
  if (call.arguments.size() != 2) throw InputError("give two graphs; see qapx match --help");
  refuse_together(call, "weight", "unweighted");
  for (const char* side : {"groups-a", "groups-b"}) refuse_together(call, "groups", side);
  if (given(call, "groups-a") != given(call, "groups-b")) {
    throw InputError("give both --groups-a and --groups-b, or --groups for both graphs");
  }
  if (given(call, "group-column") && !given(call, "groups") && !given(call, "groups-a")) {
    throw InputError("--group-column needs --groups FILE");
  }
  Invocation flags = call;
  flags.arguments.clear();
  return detail::search(call, SolveOptions(flags), [&](FileRoles& files, const auto&) {
    files.input("graph A", call.arguments[0]);
    files.input("graph B", call.arguments[1]);
    for (const char* name : kMatchInputs) files.input_option(name);
    const auto stem = [&](int k) { return io::without_gz(call.arguments[k]).stem().string(); };
    return std::make_unique<MatchSubject>(stem(0) + "~" + stem(1), read_pair(call));
  });
}

}  // namespace

const Command kMatch{
    "match",
    "A B",
    "Match the vertices of two graphs so that most edges agree.",
    "  qapx match yeast.txt fly.txt --undirected -o pairs.csv\n"
    "  mpirun -n 8 qapx match left.csv right.csv --weight synapses --seeds known.csv\n"
    "  qapx match a.mtx b.mtx --groups types.csv --support support.csv\n",
    true,
    add_match_options,
    match_graphs};

}  // namespace qapx::app
