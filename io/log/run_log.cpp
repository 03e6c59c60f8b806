#include "qapx/io/log/run_log.hpp"

#include <algorithm>
#include <fstream>
#include <random>
#include <stdexcept>
#include <thread>
#include <tuple>
#include <utility>

#include <fmt/chrono.h>

#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/log/detail/journal.hpp"
#include "qapx/io/log/detail/log_file.hpp"
#include "qapx/io/log/detail/merge.hpp"
#include "qapx/io/log/detail/run_tables.hpp"

namespace qapx::io {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Clock::duration kShortestMergeInterval = 1s;
constexpr int kIntervalPerMergeTime = 50;
constexpr Clock::duration kCloseTimeout = 10min;

/// Unique among all hosts, and sorts by time.
std::string new_job_id() {
  const auto now = std::chrono::system_clock::now();
  return fmt::format("{:%Y%m%dT%H%M%S}.{:06}Z-{:08x}",
                     fmt::gmtime(std::chrono::system_clock::to_time_t(now)),
                     now.time_since_epoch() % 1s / 1us, std::random_device{}());
}

/// Calls `read`, and again if it fails on a log that was replaced meanwhile: NFS does not keep a
/// replaced file alive for readers on other hosts.
template <class Read>
auto read_steadily(const fs::path& path, const Read& read) {
  while (true) {
    std::error_code unknown;
    const auto modified = fs::last_write_time(path, unknown);
    try {
      return read(detail::LogReader(path));
    } catch (const InputError&) {
      if (fs::last_write_time(path, unknown) == modified) throw;
    }
  }
}

/// Reading verifies every checksum.
void require_sound_log(const fs::path& path) {
  read_steadily(path, [](const detail::LogReader& log) {
    for (const std::string& id : log.job_ids()) std::ignore = log.read(id);
  });
}

}  // namespace

RunLog::RunLog(const fs::path& path, JobRecord job) {
  require_writable(path);
  path_ = resolve(path);
  if (is_stream(path)) {
    throw InputError("cannot write {}: a log must be a regular file", path.string());
  }
  if (detail::has_content(path_)) require_sound_log(path);
  try {
    detail::try_merge(path_);  // Creates the log, or takes in what killed jobs left.
    journal_ = std::make_unique<detail::JournalWriter>(path_, new_job_id(), std::move(job), 0);
  } catch (const std::system_error& error) {
    throw InputError("cannot write {}: {}", path.string(), error.code().message());
  }
  next_merge_ = Clock::now() + kShortestMergeInterval;
}

RunLog::~RunLog() = default;

void RunLog::append(std::span<const RunRecord> runs) {
  if (!journal_) throw std::logic_error("RunLog::append after close");
  // A journal that cannot be merged would stop every later job.
  for (const RunRecord& run : runs) detail::learn_shapes(run.tables, shapes_);
  offered_ += std::ssize(runs);
  try {
    journal_->append(runs);
  } catch (const std::system_error& error) {
    throw std::system_error(
        error.code(),
        fmt::format("{} of the {} runs so far are lost: cannot write {}",
                    offered_ - journal_->next_run(), offered_, journal_->path().string()));
  }
  if (Clock::now() >= next_merge_) merge_in_passing();
}

void RunLog::merge_in_passing() {
  const auto start = Clock::now();
  try {
    if (detail::try_merge(path_)) {
      const fs::path merged = journal_->path();
      journal_ = journal_->successor();
      const std::optional<detail::Journal> old = detail::read_journal(merged);
      if (old && old->damage.empty()) fs::remove(merged);
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
    // The runs are safe in the journal, so the work goes on. `close` reports a fault that lasts.
  }
  const auto end = Clock::now();
  next_merge_ = end + std::max(kShortestMergeInterval, kIntervalPerMergeTime * (end - start));
}

void RunLog::close() {
  if (!journal_) return;
  const fs::path journal = journal_->path();
  const std::int64_t kept = journal_->next_run();

  // Whoever merges a finished journal removes it, so one merge can serve many waiting jobs.
  const auto deadline = Clock::now() + kCloseTimeout;
  std::minstd_rand jitter(std::random_device{}());
  try {
    std::exchange(journal_, nullptr)->finish();
    for (auto pause = 2000us; fs::exists(journal) && !detail::try_merge(path_);) {
      if (Clock::now() > deadline) throw std::runtime_error("other jobs keep the log busy");
      std::this_thread::sleep_for(pause * std::uniform_real_distribution()(jitter));
      pause = std::min(2 * pause, 500'000us);
    }
  } catch (const std::runtime_error& error) {
    const std::string place = fmt::format("in {} for the next job to merge", journal.string());
    throw std::runtime_error(
        kept == offered_ ? fmt::format("{}; the runs are kept {}", error.what(), place)
        : kept == 0      ? fmt::format("{}; none of the {} runs is kept", error.what(), offered_)
                         : fmt::format("{}; {} of the {} runs are lost, and {} are kept {}",
                                       error.what(), offered_ - kept, offered_, kept, place));
  }
}

std::vector<LoggedJob> read_log(const fs::path& path) {
  // Journals come first: one that vanishes meanwhile is in the log by the time that is opened.
  std::vector<detail::Journal> journals;
  if (is_log(path)) journals = detail::read_journals(resolve(path));
  detail::Jobs by_id;
  read_steadily(path, [&](const detail::LogReader& log) {
    for (const std::string& id : log.job_ids()) by_id[id] = log.read(id);
  });
  for (const detail::Journal& journal : journals) {
    if (!journal.content.runs.empty()) by_id[journal.job_id].extend(journal.content);
  }

  std::vector<LoggedJob> jobs;
  jobs.reserve(by_id.size());
  for (auto& [id, entry] : by_id) jobs.push_back({std::move(entry.job), std::move(entry.runs)});
  return jobs;
}

std::vector<std::string> damaged_journals(const fs::path& path) {
  std::vector<std::string> warnings;
  if (!is_log(path)) return warnings;
  for (detail::Journal& journal : detail::read_journals(resolve(path))) {
    if (!journal.damage.empty()) warnings.push_back(std::move(journal.damage));
  }
  return warnings;
}

bool is_log(const fs::path& path) {
  constexpr std::string_view kSignature = "\x89HDF\r\n\x1a\n";
  std::error_code unknown;
  if (!fs::is_regular_file(path, unknown)) return false;
  std::string start(kSignature.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kSignature;
}

}  // namespace qapx::io
