// Two merges must not overlap, or the later rename would drop what the earlier one added. File
// locks cannot ensure that: many NFS and Lustre mounts refuse them or keep them to one host. So a
// merge uses only mkdir, unlink and rename:
//
//   1. make a folder of its own beside the log: the claim;
//   2. list the other claims, and give way to them or remove them;
//   3. read the journals and the log, and write a draft inside the claim;
//   4. rename the draft over the log.
//
// Of two overlapping merges, at least one sees the other in step 2. If it removes the other's
// claim, then either that step 4 is past, and step 3 here reads its result, or that step 4 fails
// for want of a draft. Taking a live claim for a dead one thus wastes work but loses nothing.
#include "qapx/io/log/detail/merge.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <stdexcept>

#include "qapx/io/file.hpp"
#include "qapx/io/log/detail/journal.hpp"
#include "qapx/io/log/detail/log_file.hpp"
#include "qapx/io/log/detail/sidecar.hpp"

namespace qapx::io::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMergeKind = "merge";
constexpr std::string_view kDraft = "draft";
/// How long a claim may show no progress before it counts as abandoned.
constexpr std::chrono::seconds kPatience{60};

class Claim {
 public:
  explicit Claim(const fs::path& log) : folder_(new_sidecar(log, kMergeKind)) {
    fs::create_directory(folder_);
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  [[nodiscard]] const fs::path& folder() const { return folder_; }

 private:
  fs::path folder_;
};

bool is_abandoned(const Sidecar& claim) {
  std::error_code absent;
  const auto progress = std::max(fs::last_write_time(claim.path, absent),
                                 fs::last_write_time(claim.path / kDraft, absent));
  return claim.orphaned || progress < fs::file_time_type::clock::now() - kPatience;
}

/// Removes abandoned claims, and tells whether none but `own` is left.
bool clear_the_way(const fs::path& log, const fs::path& own) {
  for (const Sidecar& claim : list_sidecars(log, kMergeKind)) {
    if (claim.path == own) continue;
    if (!is_abandoned(claim)) return false;
    std::error_code error;
    fs::remove_all(claim.path, error);
    if (error == std::errc::permission_denied || error == std::errc::operation_not_permitted) {
      throw fs::filesystem_error("cannot remove an abandoned merge", claim.path, error);
    }
    if (error) return false;
  }
  return true;
}

bool is_missing_file(const std::runtime_error& error) {
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  return system != nullptr && system->code() == std::errc::no_such_file_or_directory;
}

/// Returns false, and writes nothing, if the log already holds all there is.
bool write_draft(const fs::path& log, const std::vector<Journal>& journals, const fs::path& draft) {
  std::optional<LogReader> old;
  if (has_content(log)) old.emplace(log);

  Jobs touched;
  bool grown = false;
  for (const Journal& journal : journals) {
    if (journal.content.runs.empty()) continue;
    const std::int64_t logged = old ? old->end_of(journal.job_id) : 0;
    if (journal.content.end <= logged && journal.damage.empty()) continue;
    const auto [entry, first] = touched.try_emplace(journal.job_id);
    if (first && logged > 0) entry->second = old->read(journal.job_id);
    grown = entry->second.extend(journal.content) || grown;
  }
  if (old && !grown) return false;
  write_log_file(draft, touched, old);
  return true;
}

}  // namespace

bool has_content(const fs::path& log) { return fs::exists(log) && !fs::is_empty(log); }

bool try_merge(const fs::path& log) {
  if (!clear_the_way(log, {})) return false;  // Looking first keeps waiting jobs out of the way.
  const Claim claim(log);
  if (!clear_the_way(log, claim.folder())) return false;

  const std::vector<Journal> journals = read_journals(log);
  try {
    const fs::path draft = claim.folder() / kDraft;
    if (write_draft(log, journals, draft)) publish_file(draft, log);
  } catch (const std::runtime_error& error) {
    // Another job took this claim for abandoned, and removed it.
    if (is_missing_file(error) || !fs::exists(claim.folder())) return false;
    throw;
  }
  for (const Journal& journal : journals) {
    std::error_code ignored;  // A journal that stays adds nothing to later merges.
    if (journal.complete && journal.damage.empty()) fs::remove(journal.path, ignored);
  }
  return true;
}

}  // namespace qapx::io::detail
