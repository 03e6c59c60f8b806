#include "search.hpp"

#include <nanobind/stl/map.h>

#include "qapx/io/file.hpp"
#include "qapx/io/log/detail/occupant.hpp"
#include "qapx/io/log/run_log.hpp"
#include "qapx/io/qap/checkpoint.hpp"

namespace qapx::python {
namespace {

qap::Options solve_options(const Request& request) {
  qap::Options options;
  request.read("time_limit", options.time_limit);
  request.read("iterations", options.iterations);
  request.read("effort", options.effort);
  request.read("target", options.target);
  request.read("gap", options.gap);
  options.stop_at_best_known = !request.get<bool>("no_target");
  request.read("exact", options.exact);
  if (const auto megabytes = request.get<std::size_t>("proof_memory"); megabytes > 0)
    options.proof_memory = std::min<std::size_t>(megabytes, 1'000'000'000) * 1'000'000;
  request.read("seed", options.seed);
  const auto algorithm = request.get<std::string>("algorithm", "auto");
  if (algorithm != "auto") options.algorithm = qap::parse_algorithm(algorithm);
  options.parameters = qap::parse_overrides(request.get<qap::Settings>("parameters"));
  request.read("searches", options.searches);
  request.read("runs", options.runs);
  request.read("sample", options.sample);
  request.read("members", options.members);
  request.read("start", options.start);
  request.read("top", options.top);
  request.read("apart", options.apart);
  request.read("bound_time", options.bound_time);
  request.read("migration_interval", options.migration_interval);
  request.read("checkpoint_interval", options.checkpoint_interval);
  if (const int iterations = request.get<int>("maxiter"); iterations > 0) {
    options.frank_wolfe = {{}, iterations, request.get<double>("tol")};
    if (const auto initial = request.get<Stack>("P0"); initial.is_valid())
      options.frank_wolfe->initial = matrix_of<double>(initial, 0);
  }
  return options;
}

nb::dict proof_dict(const qap::ProofProgress& proof) {
  nb::dict dict;
  dict["dnn_nodes"] = proof.dnn_nodes;
  dict["dnn_iterations"] = proof.dnn_iterations;
  dict["open_nodes"] = proof.open_nodes;
  dict["sampled"] = proof.is_sampled;
  dict["seconds_left"] = proof.seconds_left;
  dict["device_hours"] = proof.device_hours;
  dict["expected_nodes"] = proof.expected_nodes;
  return dict;
}

nb::dict result_dict(const qap::Result& result, bool maximize) {
  nb::dict dict;
  dict["cost"] = result.cost;
  dict["permutation"] =
      to_array(std::vector<std::int64_t>(result.assignment.begin(), result.assignment.end()));
  dict["reached_target"] = result.reached_target;
  dict["proven_optimal"] = result.proven_optimal;
  dict["stop_reason"] = result.stop_reason;
  dict["target"] = result.target;
  dict["best_known"] = result.best_known;
  dict["gap_percent"] = result.gap_percent;
  dict["lower_bound"] = maximize ? std::nullopt : result.bound;
  dict["upper_bound"] = maximize ? result.bound : std::nullopt;
  dict["algorithm"] = qap::name_of(result.params.algorithm);
  dict["parameters"] = to_settings(result.params);
  dict["seed"] = result.seed;
  dict["searches"] = std::max<std::int64_t>(1, result.searches);
  dict["bytes_per_search"] = result.bytes_per_search;
  dict["iterations"] = result.iterations;
  dict["evaluations"] = result.evaluations;
  dict["seconds"] = result.seconds;
  dict["vote_seconds"] = result.vote_seconds;
  nb::list runs;
  for (std::size_t k = 0; k < result.runs.size(); ++k) {
    const nb::dict run = to_dict(result.runs[k]);
    run["stop_latency"] = result.stop_latencies[k];
    runs.append(run);
  }
  dict["runs"] = runs;
  nb::list members;
  for (const qap::MemberRecord& member : result.members) {
    const nb::dict row;
    row["name"] = member.name;
    row["trials"] = member.trials;
    row["seconds"] = member.seconds;
    row["cost"] = member.cost;
    members.append(row);
  }
  dict["members"] = members;
  dict["found_seconds"] = result.found_seconds;
  dict["searches_at_best"] = result.searches_at_best;
  nb::list alternatives;
  for (const auto& [cost, assignment, proven] : result.alternatives)
    alternatives.append(nb::make_tuple(
        cost, to_array(std::vector<std::int64_t>(assignment.begin(), assignment.end())), proven));
  dict["alternatives"] = alternatives;
  if (result.proof) {
    dict["nodes"] = result.proof->nodes;
    dict["proof"] = proof_dict(*result.proof);
  }
  return dict;
}

}  // namespace

std::vector<qap::Pairing> pairings_of(const Request& request, const char* name) {
  std::vector<qap::Pairing> pairings;
  for (const auto& [facility, location] : request.get<std::vector<std::pair<int, int>>>(name)) {
    pairings.push_back({facility, location});
  }
  return pairings;
}

Search::Search(Request& given, const std::optional<nb::callable>& progress)
    : request(given), options(solve_options(given)) {
  options.stop = [this] { return request.should_stop(); };
  options.on.warning = [this](std::string_view text) { warnings.emplace_back(text); };
  if (!progress) return;
  options.on.progress = [this, &progress](const qap::Progress& news) {
    request.tell(*progress, news.cost, news.seconds, news.run, news.gap_percent);
  };
}

nb::dict Search::run(bool is_dense, bool maximize, const std::function<void()>& prepare) {
  const auto name = request.get<std::string>("name", "arrays");
  const auto log_path = request.get<std::string>("log");
  const auto checkpoint = request.get<std::string>("checkpoint");
  const auto resume = request.get<std::string>("resume");
  const auto overwrite = request.get<bool>("overwrite");
  const auto content = [&] {
    if (constrained) return qap::fingerprint(*constrained);
    return dense ? qap::fingerprint(dense->problem()) : qap::fingerprint(sparse);
  };
  std::vector<Placement> placements;
  result = request.run([&](const Executor& executor) {
    std::optional<qap::Snapshot> snapshot;  // On rank 0, as is the log.
    std::optional<io::RunLog> log;
    executor.ranks().on_root([&] {
      prepare();
      if (!checkpoint.empty()) {
        io::require_writable(checkpoint);
        const std::scoped_lock lock(hdf5_mutex());
        const auto other = io::detail::foreign_to_checkpoint(checkpoint, "qap", content());
        if (other && !overwrite) {
          throw InputError("checkpoint {} would replace {}; name another file, or set overwrite",
                           checkpoint, *other);
        }
      }
      if (!resume.empty())
        options.resume = &snapshot.emplace(io::read_qap_checkpoint(resume, content()));
    });
    options.on.checkpoint = [&](const qap::Snapshot& saved) {
      io::write_qap_checkpoint(checkpoint, content(), saved);
    };
    if (!log_path.empty()) {
      options.on.started = [&](const qap::Plan& plan) {
        JobRecord job = executor.start_job();
        qap::describe(job, options, plan);
        job.fingerprint = fmt::format("{:016x}", content());
        job.maximize = maximize;
        job.instance = name;
        job.command = "qapx.solve";
        const std::scoped_lock lock(hdf5_mutex());
        log.emplace(log_path, job);
        std::ranges::move(io::damaged_journals(log_path), std::back_inserter(warnings));
      };
      options.on.run_ended = [&](const qap::Result&, auto records) {
        const std::scoped_lock lock(hdf5_mutex());
        log->append(records);
      };
    }
    placements = executor.devices().placements();
    qap::Result solved = constrained ? qap::solve(executor, *constrained, options)
                         : is_dense  ? qap::solve(executor, dense ? &*dense : nullptr, options)
                                     : qap::solve(executor, sparse, options);
    if (log) {
      const std::scoped_lock lock(hdf5_mutex());
      log->close();
    }
    return solved;
  });
  nb::dict dict = result_dict(result, maximize);
  dict["devices"] = to_list(placements);
  dict["warnings"] = warnings;
  return dict;
}

}  // namespace qapx::python
