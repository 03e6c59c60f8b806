#include "qapx/core/stats/group.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

namespace qapx::stats {
namespace {

auto study_key(JobRecord job) {
  // A proof's first search follows the hardware, and hardly bears on its time.
  if (job.parameters.contains("exact")) {
    job.algorithm.clear();
    job.parameters = {{"exact", ""}};
  }
  // The content identifies an instance; the name serves only where no fingerprint was logged.
  return std::tuple(job.workload, job.fingerprint, job.fingerprint.empty() ? job.instance : "",
                    job.algorithm, job.parameters, job.target, job.maximize, job.version,
                    job.backend, processor_models(job));
}

auto group_key(const Group& group) {
  const JobRecord& job = group.job;
  return std::tuple(group.study, group.racers(), job.ranks, group.devices, group.threads,
                    job.searches, job.sampled, job.time_limit, job.iteration_limit);
}

Group empty_group(const JobRecord& job, int study) {
  Group group{job, {}, study};
  std::map<int, int> threads_of_rank;
  for (const Placement& place : job.hardware) {
    if (place.device >= 0) ++group.devices;
    threads_of_rank[place.rank] = place.threads;
  }
  for (const auto& [rank, threads] : threads_of_rank) group.threads += threads;
  return group;
}

void add(Group& group, const LoggedJob& logged) {
  group.runs.insert(group.runs.end(), logged.runs.begin(), logged.runs.end());
  std::vector<Placement>& known = group.job.hardware;
  if (known == logged.job.hardware) return;
  for (const Placement& place : logged.job.hardware) {
    if (std::ranges::find(known, place) == known.end()) known.push_back(place);
  }
}

template <class Length>
Sample lengths(const Group& group, Length RunRecord::*length) {
  const bool has_goal = group.has_goal();
  std::vector<Observation> observations;
  observations.reserve(group.runs.size());
  for (const RunRecord& run : group.runs) {
    const bool interrupted = run.stop_reason == "time_limit" || run.stop_reason == "signal";
    observations.push_back(
        {static_cast<double>(run.*length), has_goal ? !run.reached_target : interrupted});
  }
  return Sample(std::move(observations));
}

}  // namespace

bool Group::has_goal() const {
  if (is_computation()) return false;
  return job.target.has_value() || std::ranges::any_of(runs, &RunRecord::reached_target);
}

Sample Group::seconds() const { return lengths(*this, &RunRecord::seconds); }

Sample Group::iterations() const { return lengths(*this, &RunRecord::iterations); }

std::int64_t Group::repeated_seeds() const {
  std::set<std::pair<std::uint64_t, std::int64_t>> streams;
  for (const RunRecord& run : runs) streams.emplace(run.seed, job.sampled ? run.search : 0);
  return std::ssize(runs) - std::ssize(streams);
}

std::vector<Group> group_jobs(const std::vector<LoggedJob>& jobs) {
  std::map<decltype(study_key({})), int> studies;
  std::map<decltype(group_key({})), Group> groups;
  for (auto logged = jobs.begin(); logged != jobs.end(); ++logged) {
    if (logged->runs.empty() || std::find(jobs.begin(), logged, *logged) != logged) continue;
    const int next_study = static_cast<int>(studies.size());
    const int study = studies.try_emplace(study_key(logged->job), next_study).first->second;
    const Group fresh = empty_group(logged->job, study);
    add(groups.try_emplace(group_key(fresh), fresh).first->second, *logged);
  }

  std::vector<Group> sorted;
  sorted.reserve(groups.size());
  for (auto& [key, group] : groups) sorted.push_back(std::move(group));
  return sorted;
}

std::string processor_models(const JobRecord& job) {
  std::set<std::string> models;
  for (const Placement& place : job.hardware) models.insert(place.name);
  return fmt::format("{}", fmt::join(models, " + "));
}

}  // namespace qapx::stats
