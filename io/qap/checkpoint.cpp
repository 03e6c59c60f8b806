#include "qapx/io/qap/checkpoint.hpp"

#include <array>
#include <cmath>

#include "qapx/core/error.hpp"

namespace qapx::io {
namespace {

using qap::Walker;

// The checkpoint of a search keeps layout 1, so that older releases can still resume it.
constexpr std::int64_t kSearchLayout = 1;
constexpr std::int64_t kProofLayout = 2;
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

constexpr std::array kTallyMembers{&qap::DepthTally::nodes,      &qap::DepthTally::children,
                                   &qap::DepthTally::enumerated, &qap::DepthTally::relaxed,
                                   &qap::DepthTally::iterations, &qap::DepthTally::nanoseconds};

void pack_proof(const qap::ProofState& proof, Checkpoint& file) {
  file.arrays["layout"] = {kProofLayout};
  file.arrays["proof_open"] = proof.open;
  file.arrays["proof_covered"] = {proof.covered};
  std::vector<std::int64_t>& depths = file.arrays["proof_depths"];
  for (const qap::DepthTally& depth : proof.depths) {
    for (const auto member : kTallyMembers) depths.push_back(depth.*member);
  }
  std::vector<std::int64_t>& trace = file.arrays["proof_trace"];
  for (const auto [seconds, bound, cost, nodes] : proof.trace)
    trace.insert(trace.end(), {to_ticks(seconds), bound, cost, nodes});
}

qap::ProofState unpack_proof(const Checkpoint& file) {
  qap::ProofState proof{
      file.arrays.at("proof_open"), file.arrays.at("proof_covered").at(0), {}, {}};
  const std::vector<std::int64_t>& depths = file.arrays.at("proof_depths");
  for (std::size_t k = 0; k < depths.size();) {
    qap::DepthTally& depth = proof.depths.emplace_back();
    for (const auto member : kTallyMembers) depth.*member = depths.at(k++);
  }
  const std::vector<std::int64_t>& trace = file.arrays.at("proof_trace");
  for (std::size_t k = 0; k < trace.size(); k += 4)
    proof.trace.push_back(
        {to_seconds(trace[k]), trace.at(k + 1), trace.at(k + 2), trace.at(k + 3)});
  return proof;
}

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
  if (scalar("layout") == kProofLayout) snapshot.proof = unpack_proof(file);
  return snapshot;
}

}  // namespace

void write_qap_checkpoint(const std::filesystem::path& path, std::uint64_t fingerprint,
                          const qap::Snapshot& snapshot) {
  Checkpoint file{"qap", fingerprint, snapshot.settings, {}};
  file.settings["algorithm"] = qap::name_of(snapshot.algorithm);
  file.arrays = {{"layout", {kSearchLayout}},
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
  if (snapshot.proof) pack_proof(*snapshot.proof, file);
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
    if (file.arrays.at("layout").at(0) > kProofLayout) {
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
  return found != file.settings.end() && found->second == qap::name_of(qap::Algorithm::portfolio) &&
         !file.arrays.contains("proof_open");
}

}  // namespace qapx::io
