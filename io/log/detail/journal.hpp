// A journal holds the runs of one job that may not be in the log yet. It has one writer and only
// grows, so it needs no lock, and a kill can tear nothing but its last frame.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "qapx/io/log/detail/frames.hpp"
#include "qapx/io/log/detail/numbered_runs.hpp"

namespace qapx::io::detail {

// The first frame names the job, each later one holds runs, and an empty one ends the journal.
inline constexpr FrameFormat kJournalFormat{"QAPXJRNL", 1};
inline constexpr std::string_view kJournalKind = "journal";

class JournalWriter {
 public:
  /// Creates a journal beside `log` for the job's runs from number `first_run` on.
  JournalWriter(std::filesystem::path log, std::string job_id, JobRecord job,
                std::int64_t first_run);
  JournalWriter(const JournalWriter&) = delete;
  JournalWriter& operator=(const JournalWriter&) = delete;
  ~JournalWriter();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// The number of the run that comes next.
  [[nodiscard]] std::int64_t next_run() const { return next_run_; }

  void append(std::span<const RunRecord> runs);

  /// Marks the journal as complete, so that any job may remove it after merging it.
  void finish();

  /// A new journal for the runs that follow.
  [[nodiscard]] std::unique_ptr<JournalWriter> successor() const;

 private:
  void write(std::string_view bytes);

  std::filesystem::path log_;
  std::filesystem::path path_;
  std::string job_id_;
  JobRecord job_;
  std::int64_t next_run_;
  std::int64_t size_ = 0;
  int descriptor_ = -1;
};

struct Journal {
  std::filesystem::path path;
  std::string job_id;
  NumberedRuns content;
  bool complete = false;  ///< Its writer has finished or died.
  /// What is wrong with it, for a warning, or empty. A torn last frame is no damage.
  std::string damage{};
};

/// The sound frames of a journal, or nothing if the file has gone.
std::optional<Journal> read_journal(const std::filesystem::path& path);

/// The journals beside `log`, ordered by run number.
std::vector<Journal> read_journals(const std::filesystem::path& log);

}  // namespace qapx::io::detail
