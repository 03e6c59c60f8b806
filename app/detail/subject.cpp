#include "qapx/app/detail/subject.hpp"

#include <nlohmann/json.hpp>

#include "qapx/core/qap/model/detail/floor_plan.hpp"
#include "qapx/core/qap/model/detail/inverse.hpp"
#include "qapx/core/qap/model/detail/terms.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/qap/detail/picture.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::app {
namespace {

using detail::read_and_warn;

constexpr std::size_t kMostListedMoves = 100;

/// A label that is a space would not show.
std::string shown(std::string label) { return label == " " ? "' '" : std::move(label); }

std::string assignment_lines(const auto& instance, const qap::Assignment& assignment) {
  if (!instance.has_labels()) {
    std::string line = "permutation";
    for (const int location : assignment) line += fmt::format(" {}", location + 1);
    return line + '\n';
  }
  std::size_t width = 0;
  for (const std::string& label : instance.facility_labels) width = std::max(width, label.size());
  std::string lines;
  for (int facility = 0; facility < instance.facilities(); ++facility) {
    lines += fmt::format("  {:<{}} -> {}\n", shown(instance.facility_name(facility)), width,
                         shown(instance.location_name(assignment[facility])));
  }
  return lines;
}

void add_keys(Json& result, const auto& instance, const qap::Assignment& assignment,
              const Number& cost) {
  result["n"] = instance.facilities();
  if (instance.locations() != instance.facilities()) result["locations"] = instance.locations();
  result["cost"] = to_json(cost);
  Json& permutation = result["permutation"] = Json::array();
  for (const int location : assignment) permutation.push_back(location + 1);
  if (!instance.has_labels()) return;
  // The names are distinct, so they are appended: `insert` would compare each with all before it.
  Json::object_t members;
  members.reserve(assignment.size());
  for (int facility = 0; facility < instance.facilities(); ++facility) {
    members.emplace_back(instance.facility_name(facility),
                         instance.location_name(assignment[facility]));
  }
  result["assignment"] = std::move(members);
}

}  // namespace

io::Solution load_solution(const Invocation& call, const LoadedInstance& loaded,
                           const std::string& path) {
  return read_and_warn(call, loaded.formulation, path);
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
  return assignment_lines(loaded.formulation.instance(), assignment);
}

void add_assignment(Json& result, const LoadedInstance& loaded, const qap::Assignment& assignment) {
  add_keys(result, loaded.formulation.instance(), assignment,
           loaded.formulation.objective(assignment));
}

namespace detail {

std::uint64_t Subject::fingerprint() const {
  if (constrained) return qap::fingerprint(*constrained);
  return dense ? qap::fingerprint(dense->formulation.problem()) : qap::fingerprint(sparse);
}

bool Subject::maximizes() const {
  return with_labels([](const auto& instance) { return instance.maximize; });
}

Number Subject::objective(const qap::Assignment& assignment) const {
  if (constrained) return qap::objective(*constrained, assignment);
  return dense ? dense->formulation.objective(assignment) : qap::objective(sparse, assignment);
}

io::Solution Subject::read_solution(const Invocation& call, const std::string& path) const {
  if (constrained) return read_and_warn(call, *constrained, path);
  return dense ? load_solution(call, *dense, path) : read_and_warn(call, sparse, path);
}

void Subject::require_kept(const io::Solution& solution, const std::string& path) const {
  if (!constrained) return;
  const std::vector<std::string> broken =
      qap::broken_constraints(*constrained, solution.assignment);
  if (broken.empty()) return;
  throw InputError("{}: it costs {}, but breaks these constraints: {}", path,
                   to_string(solution.objective), qap::detail::list_of(broken, "; "));
}

void Subject::describe(JobRecord& job, const qap::Options& options, const qap::Plan& plan) const {
  qap::describe(job, options, plan);
  job.instance = name;
  job.maximize = maximizes();
}

void Subject::check_output(const Invocation& call) const {
  const auto path = call.get<std::string>("output");
  for (const char* extension : {".xlsx", ".png", ".pdf", ".jpg"}) {
    if (path && io::extension_of(*path) == extension)
      call.warn(
          fmt::format("-o {} gets text; .csv gives a table, and .svg or .html a picture", *path));
  }
  if (!path || !is_picture(*path) || dense || constrained || sparse.locations() <= qap::kMaxSize)
    return;
  throw InputError("-o {}: a picture shows at most {} locations", *path, qap::kMaxSize);
}

void Subject::write(const Invocation& call, const Layouts& layouts, Writes& writes) const {
  const auto path = call.get<std::string>("output");
  if (path && !json_output(call)) writes.attempt([&] { write_solution(*path, layouts); });
}

void Subject::write_solution(const std::string& path, const Layouts& layouts) const {
  if (!constrained && !is_picture(path) && layouts.others.empty()) {
    if (dense) return app::write_solution(path, *dense, layouts.best);
    return io::write_file(path, io::format_solution(path, sparse, layouts.best));
  }
  std::optional<qap::ConstrainedInstance> copy;
  if (!constrained) {
    copy = {.base = dense ? dense->formulation.instance() : qap::to_dense(sparse),
            .origin = layouts.start};
  }
  const qap::ConstrainedInstance& instance = constrained ? *constrained : copy.value();
  if (!is_picture(path))
    return io::write_file(path, io::format_solution(path, instance, layouts.best, layouts.others));
  const auto draw = [&](const io::detail::LayoutView& view) {
    io::write_file(path, io::extension_of(path) == ".svg" ? io::detail::layout_svg(view)
                                                          : io::detail::layout_page(view));
  };
  if (!best_known() || !copy || !qap::detail::has_distances_first(copy->base))
    return draw({name, instance, layouts.best, points, layouts.others});
  std::swap(copy->base.flow, copy->base.distance);
  if (!layouts.start.empty()) copy->origin = qap::detail::inverse(layouts.start);
  std::vector<qap::Assignment> others = layouts.others;
  for (qap::Assignment& other : others) other = qap::detail::inverse(other);
  draw({name + ", its first matrix as distances", instance, qap::detail::inverse(layouts.best),
        points, others});
}

std::string Subject::headline(const qap::Result& result) const {
  return fmt::format("{}: cost {}", name, to_string(result.cost));
}

std::string Subject::lines(const qap::Assignment& assignment) const {
  return with_labels([&](const auto& instance) { return assignment_lines(instance, assignment); });
}

void Subject::add_to(Json& result, const qap::Assignment& assignment) const {
  with_labels(
      [&](const auto& instance) { add_keys(result, instance, assignment, objective(assignment)); });
}

void Subject::add_moves(Json& result, const qap::Assignment& start,
                        const qap::Assignment& assignment) const {
  result["moves"] = qap::moves_between(start, assignment);
  result["start_cost"] = to_json(objective(start));
}

std::string Subject::moves_line(const qap::Assignment& start,
                                const qap::Assignment& assignment) const {
  return io::detail::describe_moves(qap::moves_between(start, assignment), objective(start),
                                    objective(assignment), maximizes()) +
         '\n';
}

std::string Subject::changes(const qap::Assignment& from, const qap::Assignment& assignment) const {
  return with_labels([&](const auto& instance) {
    std::vector<std::string> moves;
    for (int i = 0; i < instance.facilities(); ++i) {
      if (from[i] != assignment[i])
        moves.push_back(shown(instance.facility_name(i)) + " -> " +
                        shown(instance.location_name(assignment[i])));
    }
    return qap::detail::list_of(moves, ", ", kMostListedMoves);
  });
}

void keep_if_record(const Invocation& call, const Subject& subject,
                    const qap::Assignment& assignment, Writes& writes) {
  const std::optional<qap::BestKnown> known = subject.best_known();
  if (!known) return;
  const qap::Formulation& formulation = subject.dense.value().formulation;
  const qap::Cost cost = qap::cost(formulation.problem(), formulation.encode(assignment));
  if (cost >= known->cost) return;
  const std::string path = fmt::format("{}-{}.sln", known->name, cost);
  writes.attempt([&] { subject.write_solution(path, {assignment, {}}); });
  call.warn(fmt::format(
      "this beats the best-known cost of {}; the permutation, checked on the host, is kept in {}",
      known->name, path));
}

void add_inputs(const Invocation& call, FileRoles& files) {
  for (const char* name : kTableOptions) files.input_option(name);
  for (const char* name : {"distance-graph", "locations", "facilities"}) files.input_option(name);
  for (const char* name : {"also-flow", "also-distance"}) {
    const auto paths = call.get<std::vector<std::string>>(name);
    for (const std::string& path : paths.value_or(std::vector<std::string>()))
      files.input(fmt::format("--{}", name), path);
  }
}

bool is_picture(const std::string& path) {
  const std::string extension = io::extension_of(path);
  return extension == ".svg" || extension == ".html" || extension == ".htm";
}

std::optional<std::string> json_output(const Invocation& call) {
  const auto path = call.get<std::string>("output");
  return path && io::extension_of(*path) == ".json" ? path : std::nullopt;
}

void warn_of_reading(const Invocation& call, const io::Solution& solution,
                     const std::string& path) {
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
}

}  // namespace detail
}  // namespace qapx::app
