// qapx eval: the cost of a given solution.
#include <boost/program_options/value_semantic.hpp>
#include <nlohmann/json.hpp>

#include "qapx/app/commands.hpp"
#include "qapx/app/detail/constraint_input.hpp"
#include "qapx/app/detail/subject.hpp"
#include "qapx/app/outputs.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/output.hpp"

namespace qapx::app {
namespace {

/// Adds the benchmark's record to both forms of the result.
void compare_with_record(const qap::BestKnown& record, double cost, std::string& text,
                         Json& result) {
  result["best_known"] = record.cost;
  result["proven_optimal"] = record.proven_optimal;
  text += fmt::format("{} of {}: {}", record.proven_optimal ? "optimum" : "best known", record.name,
                      record.cost);
  if (const auto best = static_cast<double>(record.cost); best != 0) {
    const double gap = 100 * (cost - best) / best;
    result["gap_percent"] = gap;
    text += fmt::format(" (gap {:.3g}%)", gap);
  }
  text += '\n';
}

void add_eval_options(po::options_description& options) {
  add_instance_options(options);
  options.add_options()("start", po::value<std::string>()->value_name("FILE"),
                        "an earlier solution, to show what moved and what that saves");
  detail::add_constraint_options(options, true);
}

Exit evaluate(const Invocation& call) {
  const std::vector<std::string>& files = call.arguments;
  const bool has_tables = call.options.count("flow") + call.options.count("edges") > 0;
  if (files.size() != 2 && !(has_tables && files.size() == 1)) {
    throw InputError("give an instance and a solution; see qapx eval --help");
  }
  call.warn_if_given("eval", {"seed", "log", "devices"});
  const auto output = call.get<std::string>("output");
  FileRoles roles(call);
  if (files.size() == 2) roles.input("the instance", files.front());
  detail::add_inputs(call, roles);
  roles.input_option("start");
  roles.input("the solution", files.back());
  roles.release("the solution");
  roles.output("-o", output);

  const detail::Subject loaded = detail::load_subject(
      call, files.size() == 2 ? std::optional(files.front()) : std::nullopt, detail::kLargestDense);
  loaded.check_output(call);
  const auto start_file = call.get<std::string>("start");
  const qap::Assignment start =
      start_file ? loaded.read_start(call, *start_file) : qap::Assignment();
  const Stopwatch work;
  const io::Solution solution = loaded.read_solution(call, files.back());
  // A layout that breaks a constraint is still worth a look.
  const bool draws = output && detail::is_picture(*output);
  if (!draws) loaded.require_kept(solution, files.back());
  if (output && !detail::json_output(call))
    loaded.write_solution(*output, {solution.assignment, start});
  if (draws) loaded.require_kept(solution, files.back());

  std::string text = fmt::format("cost {}\n", to_string(solution.objective));
  Json result{{"instance", loaded.name}};
  loaded.add_to(result, solution.assignment);
  if (start_file) {
    loaded.add_moves(result, start, solution.assignment);
    text += loaded.moves_line(start, solution.assignment);
  }
  if (solution.stated) result["stated_cost"] = to_json(*solution.stated);
  result["misstated"] = solution.misstated;
  result["inverse"] = solution.inverse;
  result["zero_based"] = solution.zero_based;
  if (const auto known = loaded.best_known()) {
    compare_with_record(*known, to_double(solution.objective), text, result);
  }
  if (const auto path = detail::json_output(call))
    io::write_file(*path, json_text(call.completed(result, work.seconds()), 2));
  call.print_result(text, std::move(result), work.seconds());
  return Exit::done;
}

}  // namespace

const Command kEval{"eval",
                    "[INSTANCE] SOLUTION",
                    "Check a solution of a quadratic assignment problem and compute its cost.",
                    "  qapx eval nug30.dat nug30.sln\n"
                    "  qapx eval --flow flow.csv --distance distance.csv layout.csv\n"
                    "  qapx eval kra30a.dat kra30a.sln -o mended.sln\n",
                    false,
                    add_eval_options,
                    evaluate};

}  // namespace qapx::app
