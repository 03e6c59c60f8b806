#include "qapx/app/traffic/detail/report.hpp"

#include <filesystem>
#include <utility>

#include <boost/program_options/value_semantic.hpp>
#include <nlohmann/json.hpp>

#include "qapx/app/commands.hpp"
#include "qapx/app/stats_input.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/version.hpp"
#include "qapx/io/output.hpp"
#include "qapx/io/qap/detail/proof_views.hpp"
#include "qapx/io/sst/trace.hpp"
#include "qapx/io/stats/views.hpp"
#include "qapx/io/traffic/views.hpp"
#include "qapx/io/tune/views.hpp"

namespace qapx::app {
namespace {

void add_report_options(po::options_description& options) {
  auto add = options.add_options();
  add("title", po::value<std::string>()->value_name("TEXT")->default_value("Run-time report"),
      "heading of the page");
  add("export", po::value<std::string>()->value_name("FOLDER"),
      "also write each chart as SVG and each table as CSV");
  add("counts", po::value<std::string>()->value_name("FILE"),
      "observed volumes of links, to set against the runs of traffic");
  add("count-column", po::value<std::vector<std::string>>()->value_name("ROLE=NAME"),
      "choose a column of --counts, as in count=aadt; may be repeated");
  add_analysis_options(options);
}

void export_attachments(FileRoles& files, const io::Page& page,
                        const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError("cannot make the folder {}: {}", folder.string(), error.message());
  for (const io::Attachment& file : page.attachments())
    files.output("--export", folder / file.name);
  for (const io::Attachment& file : page.attachments()) {
    io::write_file(folder / file.name, file.content);
  }
}

Exit run_report(const Invocation& call) {
  const std::string output = call.get<std::string>("output").value_or("report.html");
  FileRoles files = log_roles(call);
  files.input_option("counts");
  files.output("-o", output);
  std::vector<LoggedJob> others;
  std::vector<stats::Group> groups = read_groups(call, &others);

  const Stopwatch work;
  const std::size_t group_count = groups.size();
  const auto& title = call.options["title"].as<std::string>();
  const stats::Analysis analysis =
      groups.empty() ? stats::Analysis{} : analyse(call, std::move(groups));
  io::Page page = group_count == 0 ? io::Page(title, fmt::format("qapx {}", version()))
                                   : io::analysis_page(analysis, title);
  io::detail::add_proofs(page, analysis.groups);
  const Json traffic = detail::compare_traffic(call, analysis.groups, page);
  io::add_traffic(page, analysis.groups);
  for (const io::LoggedSearch& search : io::logged_searches(others)) io::add_search(page, search);
  for (const LoggedJob& job : others) {
    if (job.job.workload == io::kSstWorkload) io::add_streams(page, job);
  }
  const double seconds = work.seconds();

  if (const auto folder = call.get<std::string>("export")) export_attachments(files, page, *folder);
  io::write_file(output, page.html());

  Json result;
  result["output"] = output;
  result["groups"] = group_count;
  result.update(traffic);
  for (const io::Attachment& file : page.attachments()) result["figures"].push_back(file.name);
  if (!call.prints_file) call.note(fmt::format("Wrote {}", output));
  call.print_result("", std::move(result), seconds);
  return Exit::done;
}

}  // namespace

const Command kReport{"report",
                      "FILE...",
                      "Chart the runs in logs or tables of times, as one HTML page.",
                      "  qapx report runs.h5 -o report.html\n"
                      "  qapx report sweep/*.h5 --predict 1000 --export figures\n"
                      "  qapx report before.h5 after.h5 --counts counts.csv\n",
                      false,
                      add_report_options,
                      run_report};

}  // namespace qapx::app
