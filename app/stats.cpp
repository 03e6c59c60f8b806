#include <utility>

#include <nlohmann/json.hpp>

#include "qapx/app/commands.hpp"
#include "qapx/app/stats_input.hpp"
#include "qapx/app/stats_json.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/stats/detail/comparison.hpp"
#include "qapx/io/stats/views.hpp"

namespace qapx::app {
namespace {

Exit run_stats(const Invocation& call) {
  const auto output = copy_of_result(call);
  log_roles(call).output("-o", output);
  std::vector<stats::Group> groups = read_groups(call);

  const Stopwatch work;
  const stats::Analysis analysis = analyse(call, std::move(groups));
  const double seconds = work.seconds();

  const std::string text = io::analysis_text(analysis);
  Json result = to_json(analysis);
  if (output) {
    const std::string suffix = io::extension_of(*output);
    if (suffix == ".json") {
      io::write_file(*output, json_text(result, 2));
    } else {
      io::write_file(*output, suffix == ".csv"
                                  ? io::to_csv(io::detail::summary_with_costs(analysis))
                              : suffix == ".tex" ? io::detail::analysis_latex(analysis)
                                                 : text);
    }
  }
  call.print_result(text, std::move(result), seconds);
  return Exit::done;
}

}  // namespace

const Command kStats{"stats",
                     "FILE...",
                     "Summarise and compare the runs in logs or tables, and predict more searches.",
                     "  qapx solve tai15a --sample --searches 1000 --log runs.h5\n"
                     "  qapx stats runs.h5 --predict 30,60\n"
                     "  qapx stats old.csv new.csv -o summary.csv    (-o takes .csv, .tex, .json "
                     "or a name for text)\n",
                     false,
                     add_analysis_options,
                     run_stats};

}  // namespace qapx::app
