#include "qapx/app/traffic/detail/job.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "qapx/app/devices.hpp"
#include "qapx/core/portable/random.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/traffic/views.hpp"

namespace qapx::app::detail {

TrafficJob::TrafficJob(const Invocation& call, const TrafficOptions& options,
                       const io::NamedScenario& named, const parallel::DeviceSet& devices,
                       double trips, std::uint64_t demand)
    : record(start_job(call, devices)),
      progress(call),
      writes(call, progress),
      call_(call),
      options_(options),
      named_(named) {
  const traffic::Network& network = named.scenario.network;
  record.workload = io::kTrafficWorkload;
  record.instance = std::filesystem::path(options.network).filename().string();
  record.fingerprint = fmt::format("{:016x}", subkey(fingerprint(network), demand));
  record.algorithm = call.arguments.front();
  record.seed = options.draws.seed;
  record.parameters = {{"nodes", std::to_string(network.nodes)},
                       {"links", std::to_string(network.links.size())},
                       {"trips", fmt::format("{:.12g}", trips)}};
  for (const NamedClosure& closure : options.closures) {
    std::string& all = record.parameters["close"];
    all += fmt::format("{}{}@{}", all.empty() ? "" : " ", closure.link, closure.from);
    if (closure.until != traffic::kNever) all += fmt::format("-{}", closure.until);
  }
  call.note(fmt::format("{}: {} nodes, {} links, {:.12g} trips", record.instance, network.nodes,
                        network.links.size(), trips));
  work = {};
}

void TrafficJob::say(std::string_view line) {
  progress.clear();
  call_.note(line);
}

Exit TrafficJob::deliver(RunRecord run, const io::Sheet& output, const io::Sheet& links,
                         Sheets logged, const std::string& text, const Json& own) {
  const traffic::Network& network = named_.scenario.network;
  progress.clear();
  const bool signalled = run.stop_reason == kSignal;
  if (signalled) call_.warn("stopped by a signal; the result is that so far");
  if (options_.output) writes.attempt([&] { write_sheet(*options_.output, output); });
  if (options_.links) writes.attempt([&] { write_sheet(*options_.links, links); });
  run.seed = record.seed;
  if (options_.log) {
    logged.emplace_back("links", links);
    if (!network.points.empty()) {
      logged.emplace_back("nodes", node_sheet(named_));
      logged.back().second.whole("geographic", [&](std::size_t) { return network.geographic; });
    }
    writes.attempt([&] {
      for (const auto& [name, sheet] : logged) run.tables[name] = to_columns(sheet);
      io::RunLog log(*options_.log, record);
      log.append({&run, 1});
      run.tables.clear();  // Free the tables, as closing the log reads them again to merge them.
      log.close();
    });
  }
  Json result = own;
  result["nodes"] = network.nodes;
  result["links"] = network.links.size();
  result["stop_reason"] = run.stop_reason;
  result["seed"] = run.seed;
  result["peak_host_bytes"] = peak_host_bytes();
  result["devices"] = to_json(record.hardware);
  call_.print_result(text, std::move(result), run.seconds);
  writes.confirm();
  return signalled ? Exit::signalled : Exit::done;
}

}  // namespace qapx::app::detail
