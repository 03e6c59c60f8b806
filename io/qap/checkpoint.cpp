#include "qapx/io/qap/checkpoint.hpp"

#include <array>
#include <cmath>

#include "qapx/core/error.hpp"

namespace qapx::io {
namespace {

using qap::Walker;

constexpr std::int64_t kLayout = 1;
constexpr double kTicksPerSecond = 1e9;

struct Counter {
  const char* name;
  std::int64_t Walker::*member;
};

constexpr std::array kCounters{
    Counter{"iterations", &Walker::iterations},
    Counter{"evaluations", &Walker::evaluations},
    Counter{"restarts", &Walker::restarts},
    Counter{"best_cost", &Walker::best_cost},
    Counter{"best_iteration", &Walker::best_iteration},
    Counter{"cost", &Walker::cost},
    Counter{"phase_end", &Walker::phase_end},
    Counter{"phase_cost", &Walker::phase_cost},
    Counter{"home_cost", &Walker::home_cost},
    Counter{"stale", &Walker::stale},
    Counter{"level", &Walker::level},
};

std::int64_t to_ticks(double seconds) { return std::llround(seconds * kTicksPerSecond); }
double to_seconds(std::int64_t ticks) { return static_cast<double>(ticks) / kTicksPerSecond; }

/// Throws std::out_of_range where something is missing.
qap::Snapshot unpack(Checkpoint& file) {
  const auto scalar = [&](const char* name) { return file.arrays.at(name).at(0); };
  qap::Snapshot snapshot;
  snapshot.algorithm = qap::parse_algorithm(file.settings.at("algorithm"));
  file.settings.erase("algorithm");
  snapshot.settings = file.settings;
  snapshot.searches = scalar("searches");
  snapshot.seed = scalar("seed");
  snapshot.seconds = to_seconds(scalar("nanoseconds"));
  snapshot.start.assign(file.arrays.at("start").begin(), file.arrays.at("start").end());
  for (std::size_t i = 0; i < file.arrays.at("trace_cost").size(); ++i) {
    snapshot.trace.push_back(
        {to_seconds(file.arrays.at("trace_nanoseconds").at(i)), file.arrays.at("trace_cost")[i]});
  }
  snapshot.state.genes.assign(file.arrays.at("genes").begin(), file.arrays.at("genes").end());
  snapshot.state.walkers.resize(file.arrays.at("iterations").size());
  for (const Counter& counter : kCounters) {
    const std::vector<std::int64_t>& values = file.arrays.at(counter.name);
    for (std::size_t w = 0; w < snapshot.state.walkers.size(); ++w) {
      snapshot.state.walkers[w].*counter.member = values.at(w);
    }
  }
  return snapshot;
}

}  // namespace

void write_qap_checkpoint(const std::filesystem::path& path, std::uint64_t fingerprint,
                          const qap::Snapshot& snapshot) {
  Checkpoint file{"qap", fingerprint, snapshot.settings, {}};
  file.settings["algorithm"] = qap::name_of(snapshot.algorithm);
  file.arrays = {{"layout", {kLayout}},
                 {"searches", {snapshot.searches}},
                 {"seed", {static_cast<std::int64_t>(snapshot.seed)}},
                 {"nanoseconds", {to_ticks(snapshot.seconds)}},
                 {"trace_nanoseconds", {}},
                 {"trace_cost", {}}};
  file.arrays["start"].assign(snapshot.start.begin(), snapshot.start.end());
  file.arrays["genes"].assign(snapshot.state.genes.begin(), snapshot.state.genes.end());
  for (const qap::Improvement& point : snapshot.trace) {
    file.arrays["trace_nanoseconds"].push_back(to_ticks(point.seconds));
    file.arrays["trace_cost"].push_back(point.cost);
  }
  for (const Counter& counter : kCounters) {
    std::vector<std::int64_t>& values = file.arrays[counter.name];
    for (const Walker& walker : snapshot.state.walkers) values.push_back(walker.*counter.member);
  }
  write_checkpoint(path, file);
}

qap::Snapshot unpack_qap_checkpoint(Checkpoint file, const std::filesystem::path& path,
                                    std::uint64_t fingerprint) {
  if (file.workload != "qap" || file.fingerprint != fingerprint) {
    throw InputError(
        "{} is the checkpoint of another instance; give the instance, pins and bans "
        "that it was written for",
        path.string());
  }
  try {
    if (file.arrays.at("layout").at(0) > kLayout) {
      throw InputError("{} was written by a newer qapx; resume it with that one", path.string());
    }
    return unpack(file);
  } catch (const std::out_of_range&) {
    throw InputError("{} is damaged: a part of the searches' state is missing", path.string());
  }
}

qap::Snapshot read_qap_checkpoint(const std::filesystem::path& path, std::uint64_t fingerprint) {
  return unpack_qap_checkpoint(read_checkpoint(path), path, fingerprint);
}

void write_qap_checkpoint(const std::filesystem::path& path, const qap::Problem& problem,
                          const qap::Snapshot& snapshot) {
  write_qap_checkpoint(path, qap::fingerprint(problem), snapshot);
}

qap::Snapshot read_qap_checkpoint(const std::filesystem::path& path, const qap::Problem& problem) {
  return read_qap_checkpoint(path, qap::fingerprint(problem));
}

bool is_portfolio_checkpoint(const Checkpoint& file) {
  const auto found = file.settings.find("algorithm");
  return found != file.settings.end() && found->second == qap::name_of(qap::Algorithm::portfolio);
}

}  // namespace qapx::io
