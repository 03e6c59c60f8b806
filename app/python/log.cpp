#include "qapx/io/log/run_log.hpp"

#include "binding.hpp"

namespace qapx::python {
namespace {

nb::object column_object(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_text(text));
  return list;
}

template <class T>
nb::object column_object(const std::vector<T>& numbers) {
  return to_array(numbers);
}

nb::dict whole_run(const RunRecord& run) {
  nb::dict dict = to_dict(run);
  std::vector<std::int64_t> permutation;
  permutation.reserve(run.permutation.size());
  for (const int location : run.permutation) permutation.push_back(location - 1);
  dict["permutation"] = to_array(std::move(permutation));
  std::vector<double> trace;
  for (const TracePoint& point : run.trace) trace.insert(trace.end(), {point.seconds, point.cost});
  dict["trace"] = to_array(std::move(trace)).attr("reshape")(-1, 2);
  const nb::dict tables;
  for (const auto& [name, columns] : run.tables) tables[to_text(name)] = to_dict(columns);
  dict["tables"] = tables;
  return dict;
}

nb::dict whole_job(const LoggedJob& logged) {
  const JobRecord& job = logged.job;
  nb::dict dict;
  for (const auto& [key, text] : {std::pair{"workload", &job.workload},
                                  {"instance", &job.instance},
                                  {"fingerprint", &job.fingerprint},
                                  {"algorithm", &job.algorithm},
                                  {"version", &job.version},
                                  {"backend", &job.backend},
                                  {"started", &job.started},
                                  {"command", &job.command}}) {
    dict[key] = to_text(*text);
  }
  const nb::dict parameters;
  for (const auto& [name, value] : job.parameters) parameters[to_text(name)] = to_text(value);
  dict["parameters"] = parameters;
  dict["target"] = job.target;
  dict["maximize"] = job.maximize;
  dict["time_limit"] = job.time_limit;
  dict["iteration_limit"] = job.iteration_limit;
  dict["searches"] = job.searches;
  dict["sampled"] = job.sampled;
  dict["seed"] = job.seed;
  dict["ranks"] = job.ranks;
  dict["devices"] = to_list(job.hardware);
  nb::list runs;
  for (const RunRecord& run : logged.runs) runs.append(whole_run(run));
  dict["runs"] = runs;
  return dict;
}

nb::list read_jobs(const std::string& path) {
  std::vector<LoggedJob> jobs;
  std::vector<std::string> damage;
  {
    const nb::gil_scoped_release released;
    const std::scoped_lock lock(hdf5_mutex());
    jobs = io::read_log(path);
    damage = io::damaged_journals(path);
  }
  for (const std::string& warning : damage)
    nb::module_::import_("warnings").attr("warn")(to_text(warning), nb::arg("stacklevel") = 2);
  nb::list list;
  for (const LoggedJob& job : jobs) list.append(whole_job(job));
  return list;
}

}  // namespace

std::mutex& hdf5_mutex() {
  static std::mutex mutex;
  return mutex;
}

nb::object to_object(const Column& column) {
  return std::visit([](const auto& values) { return column_object(values); }, column);
}

nb::dict to_dict(const Columns& columns) {
  nb::dict table;
  for (const auto& [heading, column] : columns) table[to_text(heading)] = to_object(column);
  return table;
}

nb::dict to_dict(const RunRecord& run) {
  nb::dict dict;
  dict["seed"] = run.seed;
  dict["cost"] = run.cost;
  dict["seconds"] = run.seconds;
  dict["iterations"] = run.iterations;
  dict["reached_target"] = run.reached_target;
  dict["evaluations"] = run.evaluations;
  dict["restarts"] = run.restarts;
  dict["stop_reason"] = to_text(run.stop_reason);
  dict["rank"] = run.rank;
  dict["search"] = run.search;
  return dict;
}

nb::list to_list(const std::vector<Placement>& placements) {
  nb::list list;
  for (const Placement& place : placements) {
    const nb::dict dict;
    dict["rank"] = place.rank;
    dict["host"] = to_text(place.host);
    dict["device"] = place.device;
    dict["name"] = to_text(place.name);
    dict["threads"] = place.threads;
    dict["cores"] = place.cores;
    list.append(dict);
  }
  return list;
}

void bind_log(nb::module_& module) { module.def("read_log", read_jobs); }

}  // namespace qapx::python
