#include "qapx/io/output.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <new>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>
#include <zlib.h>

namespace qapx::io {
namespace {

/// `text` has under 4 GiB, which is all that zlib can count.
std::string gzip_member(std::string_view text) {
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  constexpr std::size_t kWrapperBytes = 18;
  std::string packed(compressBound(text.size()) + kWrapperBytes, '\0');
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

Output::Output(const std::filesystem::path& path, Mode mode, std::function<bool()> stopping)
    : name_(is_standard_output(path) ? "standard output" : path.string()),
      packed_(is_gzip_name(path)),
      stopping_(is_stream(path) ? std::move(stopping) : nullptr) {
  // Opening /dev/stdout anew would empty a file to which the shell appends.
  if (const std::optional<int> inherited = inherited_output(path)) {
    file_ = ::fcntl(*inherited, F_DUPFD_CLOEXEC, 0);
  } else if (mode == Mode::replace && !is_stream(path)) {
    open(draft_.emplace(path).path(), mode);
  } else {
    open(path, mode);
  }
  if (file_ < 0) fail_to_write(name_);
}

Output::~Output() {
  if (file_ >= 0) ::close(file_);
}

void Output::open(const std::filesystem::path& path, Mode mode) {
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (mode == Mode::append ? O_APPEND : O_TRUNC) |
                    (stopping_ ? O_NONBLOCK : 0);
  await([&](int milliseconds) {
    file_ = ::open(path.c_str(), flags, 0666);
    const bool unread = file_ < 0 && errno == ENXIO && std::filesystem::is_fifo(path);
    if (unread) ::poll(nullptr, 0, milliseconds);
    return !unread;
  });
}

void Output::await(const std::function<bool(int milliseconds)>& ready) const {
  constexpr int kTurnMilliseconds = 50;
  constexpr int kTurnsOfGrace = 60;
  for (int grace = kTurnsOfGrace; !ready(kTurnMilliseconds);) {
    if (!stopping_ || !stopping_() || --grace > 0) continue;
    errno = ETIMEDOUT;
    fail_to_write(name_ + ", which nothing has read since the signal to stop");
  }
}

void Output::write(std::string_view text) {
  if (!packed_) return write_unpacked(text);
  constexpr std::size_t kMostMemberBytes = 64 << 20;
  do {
    write_unpacked(gzip_member(text.substr(0, kMostMemberBytes)));
    text.remove_prefix(std::min(text.size(), kMostMemberBytes));
  } while (!text.empty());
}

void Output::write_unpacked(std::string_view bytes) {
  const auto has_room = [&](int milliseconds) {
    pollfd wanted{file_, POLLOUT, 0};
    return ::poll(&wanted, 1, milliseconds) > 0;
  };
  written_ = true;
  for (bool full = false; !bytes.empty();) {
    if (stopping_ || full) await(has_room);
    // A pipe that has room takes PIPE_BUF bytes without blocking.
    const std::string_view piece = stopping_ ? bytes.substr(0, PIPE_BUF) : bytes;
    const ssize_t written = ::write(file_, piece.data(), piece.size());
    full = written < 0 && errno == EAGAIN;
    if (written < 0 && !full && errno != EINTR) fail_to_write(name_);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void Output::close() {
  if (!written_) write("");  // A file of no bytes is not valid gzip.
  if (::close(std::exchange(file_, -1)) != 0) fail_to_write(name_);
  if (draft_) draft_->publish();
}

void write_file(const std::filesystem::path& path, std::string_view text) {
  Output output(path);
  output.write(text);
  output.close();
}

}  // namespace qapx::io
