#include "qapx/io/log/detail/journal.hpp"

#include <cerrno>
#include <system_error>
#include <tuple>

#include <fcntl.h>
#include <unistd.h>

#include "qapx/io/log/detail/encoding.hpp"
#include "qapx/io/log/detail/sidecar.hpp"

namespace qapx::io::detail {

namespace fs = std::filesystem;

JournalWriter::JournalWriter(fs::path log, std::string job_id, JobRecord job,
                             std::int64_t first_run)
    : log_(std::move(log)),
      path_(new_sidecar(log_, kJournalKind)),
      job_id_(std::move(job_id)),
      job_(std::move(job)),
      next_run_(first_run) {
  Encoder encode{preamble(kJournalFormat)};
  append_frame(encode.bytes, [&] { encode(job_id_, next_run_, job_); });
  descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + path_.string());
  }
  try {
    write(encode.bytes);
  } catch (...) {
    ::close(descriptor_);
    ::unlink(path_.c_str());
    throw;
  }
}

JournalWriter::~JournalWriter() { ::close(descriptor_); }

void JournalWriter::append(std::span<const RunRecord> runs) {
  if (runs.empty()) return;
  Encoder encode;
  append_frame(encode.bytes, [&] {
    for (const RunRecord& run : runs) encode(run);
  });
  write(encode.bytes);
  next_run_ += std::ssize(runs);
}

void JournalWriter::finish() {
  std::string bytes;
  append_frame(bytes, [] {});
  write(bytes);
}

std::unique_ptr<JournalWriter> JournalWriter::successor() const {
  return std::make_unique<JournalWriter>(log_, job_id_, job_, next_run_);
}

/// After a failure, such as a full disk, the torn frame is cut off.
void JournalWriter::write(std::string_view bytes) {
  std::int64_t offset = size_;
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) {
      const int cause = errno;
      std::ignore = ::ftruncate(descriptor_, size_);
      throw std::system_error(cause, std::generic_category(), "cannot write " + path_.string());
    }
    bytes.remove_prefix(static_cast<std::size_t>(written));
    offset += written;
  }
  size_ = offset;
}

}  // namespace qapx::io::detail
