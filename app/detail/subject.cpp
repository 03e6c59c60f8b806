#include "qapx/app/detail/subject.hpp"

#include <nlohmann/json.hpp>

#include "qapx/io/output.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::app {
namespace {

io::Solution read_and_warn(const Invocation& call, const auto& instance, const std::string& path) {
  io::Solution solution = io::parse_solution(io::read_text(path), path, instance);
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
    lines += fmt::format("  {:<{}} -> {}\n", instance.facility_name(facility), width,
                         instance.location_name(assignment[facility]));
  }
  return lines;
}

void add_keys(Json& result, const auto& instance, const qap::Assignment& assignment,
              const Number& cost) {
  result["n"] = instance.facilities();
  if (instance.locations() > instance.facilities()) result["locations"] = instance.locations();
  result["cost"] = to_json(cost);
  Json& permutation = result["permutation"] = Json::array();
  for (const int location : assignment) permutation.push_back(location + 1);
  if (!instance.has_labels()) return;
  // The names differ, and inserting would search all those before each one.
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
  return dense ? qap::fingerprint(dense->formulation.problem()) : qap::fingerprint(sparse);
}

io::Solution Subject::read_solution(const Invocation& call, const std::string& path) const {
  return dense ? load_solution(call, *dense, path) : read_and_warn(call, sparse, path);
}

void Subject::describe(JobRecord& job, const qap::Options& options, const qap::Plan& plan) const {
  dense ? qap::describe(job, dense->formulation, options, plan)
        : qap::describe(job, sparse, options, plan);
  job.instance = name;
}

void Subject::write(const Invocation& call, const qap::Assignment& assignment,
                    Writes& writes) const {
  const auto path = call.get<std::string>("output");
  if (path) writes.attempt([&] { write_solution(*path, assignment); });
}

void Subject::write_solution(const std::string& path, const qap::Assignment& assignment) const {
  if (dense) return app::write_solution(path, *dense, assignment);
  io::write_file(path, io::format_solution(path, sparse, assignment));
}

std::string Subject::headline(const qap::Result& result) const {
  return fmt::format("{}: cost {}", name, to_string(result.cost));
}

std::string Subject::lines(const qap::Assignment& assignment) const {
  return dense ? describe_assignment(*dense, assignment) : assignment_lines(sparse, assignment);
}

void Subject::add_to(Json& result, const qap::Assignment& assignment) const {
  if (dense) return add_assignment(result, *dense, assignment);
  add_keys(result, sparse, assignment, qap::objective(sparse, assignment));
}

}  // namespace detail
}  // namespace qapx::app
