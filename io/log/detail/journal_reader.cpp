// Reads journals, and recovers the sound frames on both sides of any damage.
#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <numeric>
#include <sstream>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/io/log/detail/encoding.hpp"
#include "qapx/io/log/detail/journal.hpp"
#include "qapx/io/log/detail/sidecar.hpp"

namespace qapx::io::detail {
namespace {

/// The offset of the first sound frame after the bad one that starts `bytes`. It is `bytes.size()`
/// if there is none, and empty if the search would take too long.
std::optional<std::size_t> next_sound_frame(std::string_view bytes) {
  if (const auto size = corrected_frame_size(bytes)) return size;
  const std::optional<std::size_t> claimed = whole_frame_size(bytes);
  // A damaged length may happen to skip whole frames, so it is trusted only as a limit.
  const std::size_t limit =
      claimed && sound_payload(bytes.substr(*claimed)) ? *claimed : bytes.size();
  std::size_t budget = 16 * bytes.size() + (1 << 26);
  for (std::size_t at = 1; at < limit; ++at) {
    const std::optional<std::size_t> size = whole_frame_size(bytes.substr(at, limit - at));
    if (!size) continue;
    if (sound_payload(bytes.substr(at))) return at;
    if (*size > budget) return limit < bytes.size() ? std::optional(limit) : std::nullopt;
    budget -= *size;
  }
  return limit;
}

/// Whether a last frame was torn by a crash: a kill leaves it too short, and a power cut leaves
/// zeros at its end.
bool is_torn(std::string_view frame) {
  return !payload_despite_length(frame) &&
         (!whole_frame_size(frame) || frame.ends_with(std::string_view("\0\0\0\0", 4)));
}

class JournalScan {
 public:
  explicit JournalScan(Journal& journal) : journal_(journal) {}

  void read(std::string_view file) {
    const std::string start = preamble(kJournalFormat);
    if (file.size() <= start.size()) return;
    // No later format has a version that is one bit from this one, so such a preamble is damaged.
    const int flips = std::inner_product(start.begin(), start.end(), file.begin(), 0, std::plus(),
                                         [](unsigned char a, unsigned char b) {
                                           return std::popcount(static_cast<unsigned>(a ^ b));
                                         });
    std::istringstream top(std::string(file.substr(0, start.size())));
    if ((flips == 1 || !read_preamble(top, kJournalFormat, journal_.path)) &&
        file.find_first_not_of('\0') != file.npos)
      damaged_at_ = 0;
    for (std::size_t at = start.size(); at < file.size() && !journal_.complete;) {
      const std::string_view rest = file.substr(at);
      if (const auto payload = sound_payload(rest)) {
        take(*payload);
        at += payload->size() + kFrameOverhead;
        continue;
      }
      const std::optional<std::size_t> next = next_sound_frame(rest);
      if (next == rest.size() && is_torn(rest)) break;
      const std::string_view bad = rest.substr(0, next.value_or(rest.size()));
      damaged_at_ = damaged_at_.value_or(at);
      salvage(bad);
      if (!has_job_) break;
      at += bad.size();
    }
    if (damaged_at_) journal_.damage = describe(*damaged_at_);
  }

 private:
  void take(std::string_view payload) {
    NumberedRuns& content = journal_.content;
    if (!std::exchange(has_job_, true))
      return Decoder{payload}(journal_.job_id, content.end, content.job);
    journal_.complete = payload.empty();
    for (Decoder decode{payload}; !decode.rest.empty(); ++content.end) {
      decode(content.runs.emplace_back());
    }
  }

  /// Recovers what it can of a damaged frame. Runs that fail their checksum are left out. Only the
  /// first frame has a flipped bit repaired: all runs depend on it, and it is so short that a
  /// flipped bit can be told from other damage.
  void salvage(std::string_view frame) {
    if (const auto payload = payload_despite_length(frame)) return take(*payload);
    const auto header = has_job_ ? std::nullopt : corrected_payload(frame);
    if (header) return take(*header);
    lost_bytes_ += frame.size();
  }

  [[nodiscard]] std::string describe(std::size_t place) const {
    const std::size_t runs = journal_.content.runs.size();
    const std::string outcome =
        !has_job_ ? "which names its job, so that none of its runs counts"
        : lost_bytes_ == 0
            ? fmt::format("but all its {} runs count", runs)
            : fmt::format("so the runs in {} bytes are lost; its {} sound runs count", lost_bytes_,
                          runs);
    return fmt::format(
        "{}: the journal is damaged at byte {}, {}. The file is kept; once a job has added to the "
        "log, you may remove it",
        journal_.path.string(), place, outcome);
  }

  Journal& journal_;
  bool has_job_ = false;
  std::optional<std::size_t> damaged_at_;
  std::size_t lost_bytes_ = 0;
};

}  // namespace

std::optional<Journal> read_journal(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  std::string bytes(std::max<std::streamoff>(file.tellg(), 0), '\0');
  file.seekg(0).read(bytes.data(), std::ssize(bytes));
  if (!file.is_open() || file.bad()) {
    if (errno == ENOENT || errno == ESTALE) return std::nullopt;  // Merged since it was listed.
    throw InputError("{}: cannot read: {}", path.string(), std::strerror(errno));
  }
  bytes.resize(file.gcount());
  Journal journal{path, {}, {}};
  try {
    JournalScan(journal).read(bytes);
  } catch (const DecodeError&) {
    throw InputError("{}: the journal is damaged; move it away", path.string());
  }
  return journal;
}

std::vector<Journal> read_journals(const std::filesystem::path& log) {
  std::vector<Journal> journals;
  for (const Sidecar& sidecar : list_sidecars(log, kJournalKind)) {
    std::optional<Journal> journal = read_journal(sidecar.path);
    if (!journal) continue;
    journal->complete = journal->complete || sidecar.orphaned;
    journals.push_back(std::move(*journal));
  }
  std::sort(journals.begin(), journals.end(),
            [](const Journal& a, const Journal& b) { return a.content.end < b.content.end; });
  return journals;
}

}  // namespace qapx::io::detail
