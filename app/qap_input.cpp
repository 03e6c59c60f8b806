#include "qapx/app/qap_input.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "qapx/app/detail/constraint_input.hpp"
#include "qapx/app/detail/subject.hpp"
#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/qap/model/builtin.hpp"
#include "qapx/core/qap/model/detail/compressed.hpp"
#include "qapx/core/qap/model/detail/symmetry.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/qap/dat.hpp"
#include "qapx/io/qap/detail/lists.hpp"
#include "qapx/io/qap/instance_tables.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/parallel/qap/detail/aim.hpp"

namespace qapx::app {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultInstance = "tai20a";

/// The file given by one of some options that exclude each other.
std::optional<std::string> one_of(const Invocation& call,
                                  std::initializer_list<const char*> names) {
  const char* chosen = nullptr;
  for (const char* name : names) {
    if (!given(call, name)) continue;
    if (chosen != nullptr) throw InputError("give --{} or --{}, not both", chosen, name);
    chosen = name;
  }
  return chosen != nullptr ? call.get<std::string>(chosen) : std::nullopt;
}

std::optional<qap::Metric> chosen_metric(const Invocation& call) {
  const auto name = call.get<std::string>("metric");
  if (!name) return std::nullopt;
  if (io::fold_name(*name) == "euclidean") return qap::Metric::euclidean;
  if (io::fold_name(*name) == "manhattan") return qap::Metric::manhattan;
  throw InputError("--metric {}: give euclidean or manhattan", *name);
}

/// Returns the result of `step`, and adds the instance's name to any error.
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
    call.warn(qap::detail::coarse_rounding(scaling.error));
  } else {
    call.note(fmt::format("The search rounds real entries, which shifts a cost by at most {:.2g}.",
                          scaling.error));
  }
}

bool is_triangular(const qap::Values& values) {
  return std::visit([](const auto& matrix) { return qap::detail::is_triangular(matrix); }, values);
}

bool is_symmetric(const qap::Values& values) {
  return std::visit([](const auto& matrix) { return qap::detail::is_symmetric(matrix); }, values);
}

class Loader {
 public:
  Loader(const Invocation& call, const std::optional<std::string>& source, int largest_dense)
      : call_(call),
        source_(source),
        flow_(one_of(call, {"flow", "edges"})),
        distance_(one_of(call, {"distance", "coordinates", "distance-graph"})),
        origin_(source.value_or(flow_.value_or(kDefaultInstance))),
        name_(io::without_gz(origin_).stem().string()),
        largest_dense_(largest_dense),
        style_{chosen_metric(call), given(call, "undirected"), given(call, "maximize"),
               [&call](std::string_view doubt) { call.warn(doubt); },
               [&call](std::string_view news) { call.note(news); }} {
    if (source && (flow_ || distance_))
      throw InputError("{}: give an instance, or --flow and --distance, not both", *source);
    if (flow_ && !distance_) throw InputError("the flows need --distance or --coordinates too");
    if (distance_ && !flow_) throw InputError("the distances need --flow or --edges too");
    if (style_.metric && !distance_) throw InputError("--metric needs --coordinates");
    if (style_.undirected && !flow_) throw InputError("--undirected needs --flow or --edges");
    if (given(call, "one-way") && !given(call, "distance-graph"))
      throw InputError("--one-way needs --distance-graph");
    for (const char* name : {"max-moves", "move-cost"}) {
      if (given(call, name) && !given(call, "start"))
        throw InputError("--{} needs --start FILE", name);
    }
  }

  detail::Subject load() && {
    if (const auto path = call_.get<std::string>("locations")) locations_ = io::Table::read(*path);
    if (!flow_) return from_dense(read_whole());
    const io::detail::InstanceFiles files = open_tables();
    const bool stays_dense = is_constrained() || files.corridors || given(call_, "mirror");
    if (stays_dense || !files.is_sparse(largest_dense_)) return from_dense(files.read_dense());

    qap::SparseInstance sparse = files.read_sparse();
    add_pins_and_bans(sparse);
    from(origin_, [&] { qap::validate(sparse); });
    if (sparse.locations() <= largest_dense_) return from_dense(qap::to_dense(sparse), true);
    const auto* const table = std::get_if<Matrix<double>>(&sparse.distance);
    if (table != nullptr && qap::detail::is_triangular(*table)) warn_of_zero_half(*distance_);
    detail::Subject subject(name_, std::move(sparse));
    subject.points = std::move(sites_.points);
    return subject;
  }

 private:
  [[nodiscard]] bool is_constrained() const {
    return detail::has_constraint_options(call_) || !sites_.capacities.empty();
  }

  /// Says that a large file is being read, since the user would wonder about the wait.
  void announce(const std::string& path) const {
    constexpr std::uintmax_t kLarge = 8'000'000;
    std::error_code unknown;
    const std::uintmax_t bytes = fs::file_size(path, unknown);
    if (!unknown && bytes >= kLarge)
      call_.note(fmt::format("reading {} ({} MB)", path, bytes / 1'000'000));
  }

  [[nodiscard]] std::optional<io::Table> linear_table() const {
    const auto path = call_.get<std::string>("linear");
    return path ? std::optional(io::Table::read(*path)) : std::nullopt;
  }

  [[nodiscard]] qap::Instance read_named() const {
    std::error_code unknown;
    if (!source_ ||
        (origin_ != "-" && fs::status(origin_, unknown).type() == fs::file_type::not_found)) {
      if (auto builtin = qap::builtin_instance(origin_)) return std::move(*builtin);
      throw InputError("{}: no such file, command or built-in instance (built in are {})", origin_,
                       fmt::join(qap::builtin_names(), ", "));
    }
    announce(origin_);
    return io::parse_dat(io::read_text(origin_), origin_, style_.note);
  }

  [[nodiscard]] qap::Instance read_whole() const {
    io::InstanceTables tables(style_.warn, read_named());
    if (const auto linear = linear_table()) tables.add_linear(*linear);
    return std::move(tables).take();
  }

  io::detail::InstanceFiles open_tables() {
    const bool corridors = given(call_, "distance-graph");
    announce(*distance_);
    announce(*flow_);
    io::detail::InstanceFiles files{
        style_,
        {*distance_, given(call_, "coordinates"), call_.get<std::string>("distance-weight")},
        {*flow_, given(call_, "edges"), call_.get<std::string>("flow-weight")},
        linear_table()};
    if (corridors) {
      files.corridors = {given(call_, "one-way")};
      if (locations_) files.corridors->stops = io::detail::listed_locations(*locations_);
    } else if (io::detail::holds_points(files.distance)) {
      const io::Table& table = files.distance.table.value();
      sites_ = io::detail::read_sites(table, style_.warn);
      if (table.size() <= qap::kMaxSize + io::kMostTitleRows)
        sites_.points =
            qap::detail::as_reals(io::detail::list_points(table, qap::kMaxSparseSize).values);
    }
    files.sharing = !sites_.capacities.empty() ||
                    (locations_ && locations_->find_header(io::detail::kCapacity));
    has_flow_matrix_ = files.has_flow_matrix();
    return files;
  }

  void add_pins_and_bans(auto& instance) const {
    instance.maximize = style_.maximize;
    if (!given(call_, "fix") && !given(call_, "forbid")) return;
    const io::Names facilities("facility", instance.facility_labels, instance.facilities());
    const io::Names locations("location", instance.location_labels, instance.locations());
    instance.pins = detail::parse_pairings(call_, "fix", facilities, locations);
    instance.bans = detail::parse_pairings(call_, "forbid", facilities, locations);
  }

  void warn_of_zero_half(std::string_view name) const {
    call_.warn(
        fmt::format("{}: half of the distances are zeros, so one way between any two locations is "
                    "free; --mirror fills that half",
                    name));
  }

  /// Applies --mirror to triangular matrices, or else tells the user of them. Triangular flows
  /// count each pair once, which does not change the best layout. Triangular distances are harmless
  /// only if the flows are symmetric.
  void mend_halves(qap::Instance& base, std::span<qap::Term> terms) const {
    std::vector<std::pair<qap::Values*, std::string>> distances{
        {&base.distance, distance_.value_or(origin_)}};
    std::vector<std::pair<qap::Values*, std::string>> flows{{&base.flow, origin_}};
    for (qap::Term& term : terms) {
      distances.emplace_back(&term.distance, "--also-distance");
      flows.emplace_back(&term.flow, "--also-flow");
    }
    for (auto* tables : {&distances, &flows})
      std::erase_if(*tables, [](const auto& one) { return !is_triangular(*one.first); });
    if (given(call_, "mirror")) {
      if (distances.empty() && flows.empty())
        call_.warn("--mirror has no effect, since no table has a half of zeros");
      for (const auto& [values, name] : distances.empty() ? flows : distances) {
        std::visit([](auto& matrix) { qap::detail::add_transpose(matrix); }, *values);
        call_.note(fmt::format("{}: --mirror fills the other half of the {}", name,
                               distances.empty() ? "flows" : "distances"));
      }
      return;
    }
    for (const auto& [values, name] : distances) {
      if (flow_ || values != &base.distance || !is_symmetric(base.flow)) warn_of_zero_half(name);
    }
    for (const auto& [values, name] : flows) {
      if (!distances.empty() || (values == &base.flow && !has_flow_matrix_)) continue;
      (is_symmetric(base.distance) ? style_.note : style_.warn)(fmt::format(
          "{}: half of the flows are zeros, so all go one way; --mirror makes them go both ways",
          name));
    }
  }

  detail::Subject from_dense(qap::Instance instance, bool has_pins = false) {
    constexpr int kSlowSize = 1500;
    if (instance.locations() >= kSlowSize)
      call_.note(fmt::format("setting up {} locations", instance.locations()));
    if (!has_pins && !is_constrained()) add_pins_and_bans(instance);
    detail::Subject subject =
        is_constrained() ? constrained(std::move(instance)) : formulated(std::move(instance));
    subject.points = std::move(sites_.points);
    return subject;
  }

  detail::Subject constrained(qap::Instance base) {
    base.maximize = style_.maximize;
    if (locations_) {
      io::detail::Sites more = io::detail::read_sites(*locations_, base, style_.warn);
      if (!more.capacities.empty()) sites_.capacities = std::move(more.capacities);
      if (!more.zones.empty()) sites_.zones = std::move(more.zones);
      if (!more.points.empty()) sites_.points = std::move(more.points);
    }
    io::detail::Needs needs;
    if (const auto path = call_.get<std::string>("facilities"))
      needs = io::detail::read_needs(io::Table::read(*path), base, style_.warn, style_.note);
    qap::ConstrainedInstance instance =
        detail::read_constraints(call_, std::move(base), sites_, needs, style_);
    mend_halves(instance.base, instance.terms);
    call_.warn_if_given("an instance with these constraints", {"profile"});
    if (const auto path = call_.get<std::string>("start")) {
      // The costs of moves are set aside while the start is read, since moves are counted from it.
      const std::vector<double> move_costs = std::exchange(instance.move_costs, {});
      instance.origin = detail::read_and_warn(call_, instance, *path).assignment;
      instance.move_costs = move_costs;
    }
    from(origin_, [&] { qap::validate(instance); });
    return {name_, std::move(instance)};
  }

  [[nodiscard]] detail::Subject formulated(qap::Instance instance) const {
    mend_halves(instance, {});
    LoadedInstance loaded{name_,
                          from(origin_, [&] { return qap::Formulation(std::move(instance)); }),
                          std::nullopt, !source_ && !flow_};
    report_rounding(call_, loaded.formulation);
    const std::string benchmark = io::fold_name(loaded.name);
    loaded.best_known = qap::recognise(loaded.formulation, benchmark);
    if (!loaded.best_known && qap::best_known_by_name(benchmark)) {
      call_.note(fmt::format("{}, so the best-known cost of {} does not apply.",
                             qap::is_plain(loaded.formulation.instance()) && !given(call_, "mirror")
                                 ? origin_ + " differs from the benchmark of that name"
                                 : "The options change the problem",
                             benchmark));
    }
    return detail::Subject(std::move(loaded));
  }

  const Invocation& call_;
  const std::optional<std::string>& source_;
  std::optional<std::string> flow_;
  std::optional<std::string> distance_;
  std::string origin_;
  std::string name_;
  int largest_dense_;
  io::detail::MatrixReading style_;
  std::optional<io::Table> locations_;
  io::detail::Sites sites_;
  bool has_flow_matrix_ = false;
};

}  // namespace

void add_instance_options(po::options_description& options) {
  const auto pairs = [] { return po::value<std::vector<std::string>>()->value_name("F=L"); };
  auto add = options.add_options();
  add("flow", text_value("FILE"),
      "flows between facilities: a matrix, an edge list or any graph file");
  add("edges", text_value("FILE"), "flows, known to be an edge list: from, to, flow");
  add("undirected", po::bool_switch(), "each listed edge stands for both directions");
  add("distance", text_value("FILE"),
      "distances between locations: a matrix, points x, y, or a graph file");
  add("flow-weight", text_value("COLUMN"),
      "the column or attribute of the flows, in a list or a graph");
  add("distance-weight", text_value("COLUMN"), "the same for the distances");
  add("coordinates", text_value("FILE"), "locations, known to be points: [label,] x, y [, z]");
  add("metric", text_value("NAME"), "distance between points: euclidean (default) or manhattan");
  add("linear", text_value("FILE"),
      "cost of each facility (row) at each location (column), or a list");
  add("fix", pairs(), "pin facility F to location L, by label or number from 1 (repeatable)");
  add("forbid", pairs(), "keep facility F away from location L (repeatable)");
  add("maximize", po::bool_switch(), "seek the greatest cost, not the least");
}

detail::Subject detail::load_subject(const Invocation& call,
                                     const std::optional<std::string>& source, int largest_dense) {
  return Loader(call, source, largest_dense).load();
}

LoadedInstance detail::plain_instance(const Invocation& call, Subject subject,
                                      std::string_view user) {
  if (subject.dense) return std::move(*subject.dense);
  if (!subject.constrained) {
    throw InputError("{} locations are beyond the limit of {}", subject.sparse.locations(),
                     qap::kMaxSize);
  }
  if (const std::string obstacle = qap::beyond_plain(*subject.constrained); !obstacle.empty())
    throw InputError("{} does not go with {}", user, obstacle);
  LoadedInstance loaded{subject.name, qap::Formulation(qap::plain_form(*subject.constrained)),
                        std::nullopt};
  report_rounding(call, loaded.formulation);
  return loaded;
}

LoadedInstance load_instance(const Invocation& call, const std::optional<std::string>& source) {
  return detail::plain_instance(call, detail::load_subject(call, source, qap::kMaxSize),
                                "this command");
}

}  // namespace qapx::app
