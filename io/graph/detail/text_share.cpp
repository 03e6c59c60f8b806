#include "qapx/io/graph/detail/text_share.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <utility>

#include <unistd.h>
#include <zlib.h>

#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/graph/detail/words.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::size_t kPiece = 256 << 10;  // Stays in cache between reading and parsing.
constexpr std::size_t kLongestHead = 64 << 20;
constexpr std::uint64_t kNever = std::numeric_limits<std::uint64_t>::max();

/// `text` is whole lines.
bool ends_in_comment(std::string_view text) {
  if (text.size() < 2) return true;
  const std::string_view last = text.substr(text.rfind('\n', text.size() - 2) + 1);
  return is_remark(last.data()) || last.starts_with("c ");
}

void refuse_packed(std::string_view start, const std::string& name) {
  if (start.starts_with("\x89HDF")) {
    throw InputError("{}: HDF5 must be read as hdf5 from a plain file, not gzip or a pipe", name);
  }
  if (start.starts_with("\xFD\x37zXZ") || start.starts_with("\x28\xB5\x2F\xFD") ||
      (start.starts_with("BZh") && start.find("1AY&SY") == 4) || start.find("ustar") == 257) {
    throw InputError("{}: this is a tar, xz, zstd or bzip2 file; unpack it first", name);
  }
}

}  // namespace

TextShare::TextShare(const std::filesystem::path& path, int part, int parts)
    : name_(path.string()),
      file_(::fdopen(open_input(path), "rb"), std::fclose),
      gzip_(nullptr, gzclose) {
  if (!file_) fail_to_read(name_);
  const bool piped = is_pipe(path);
  if (piped || read_at(0, 2) == "\x1F\x8B") {
    gzip_.reset(gzdopen(::dup(::fileno(file_.get())), "rb"));
    if (!gzip_) fail_to_read(name_);
    gzbuffer(gzip_.get(), kPiece / 2);
  }
  const std::uint64_t size = piped ? 0 : std::filesystem::file_size(path);
  stored_share_ = {share_start(size, part, parts),
                   piped || part + 1 == parts ? kNever : share_start(size, part + 1, parts)};
  share_ = {piped ? 0 : kNever, kNever};
  do {
    fill();
  } while (!ended_ && (whole_ == 0 || (whole_ < kLongestHead && ends_in_comment(head()))));
  if (can_seek()) share_ = {stored_share_[0], std::min(stored_share_[1], size)};
}

std::string_view TextShare::head() const {
  const std::string_view lines(buffer_.data(), whole_);
  return lines.substr(lines.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::string TextShare::read_at(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  std::size_t filled = 0;
  while (filled < count) {
    const ssize_t got = ::pread(::fileno(file_.get()), &bytes[filled], count - filled,
                                static_cast<off_t>(offset + filled));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail_to_read(name_);
    if (got > 0) filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

std::string TextShare::inflate_piece() {
  std::string bytes(kPiece, '\0');
  bytes.resize(read_unpacked(gzip_.get(), bytes, name_));
  return bytes;
}

void TextShare::convert_utf16(std::string& piece) {
  piece.insert(0, std::exchange(split_character_, {}));
  const std::uint64_t offset = unpacked_ - piece.size();
  if (!ended_ && (piece[piece.size() - (utf16_ == std::endian::little ? 1 : 2)] & 0xFC) == 0xD8) {
    split_character_ = piece.substr(piece.size() - 2);
    piece.resize(piece.size() - 2);
  }
  piece = from_utf16(piece, utf16_.value_or(std::endian::little), name_, offset);
}

void TextShare::fill() {
  const bool is_first = unpacked_ == 0;
  const std::uint64_t from = stored_;
  std::string piece = gzip_ ? inflate_piece() : read_at(stored_, kPiece);
  stored_ = gzip_ ? std::max<z_off_t>(gzoffset(gzip_.get()), 0) : stored_ + piece.size();
  unpacked_ += piece.size();
  ended_ = piece.size() < kPiece;

  if (is_first) utf16_ = utf16_order(piece);
  if (utf16_) convert_utf16(piece);
  if (is_first) {
    refuse_packed(piece, name_);
    refuse_binary(piece, name_);
    if (piece.find('\n') == std::string::npos && piece.find('\r') < piece.size() - 1) {
      carriage_returns_ = true;
    }
  }
  if (carriage_returns_) std::ranges::replace(piece, '\r', '\n');

  // All parts decode the same pieces, so they place a border between two shares alike.
  for (const int k : {0, 1}) {
    if (share_[k] != kNever || stored_share_[k] >= stored_) continue;
    share_[k] = base_ + filled() + piece.size() * (stored_share_[k] - from) / (stored_ - from);
  }
  if (const std::size_t last = piece.rfind('\n'); last != std::string::npos) {
    whole_ = filled() + last + 1;
  }
  buffer_.insert(filled(), piece);
  if (ended_ && whole_ < filled()) {
    buffer_.insert(filled(), 1, '\n');
    whole_ = filled();
  }
  if (filled() - whole_ > kMaxTextBytes) {
    throw InputError("{}:{}: the line is longer than the limit of {} MiB", name_,
                     line_of(&buffer_[whole_]), kMaxTextBytes >> 20);
  }
}

void TextShare::discard(std::size_t count) {
  if (!can_seek()) lines_ += std::count(buffer_.data(), buffer_.data() + count, '\n');
  buffer_.erase(0, count);
  base_ += count;
  whole_ -= count;
}

/// Moves to the first line that starts in the share, unless the lines before it matter.
void TextShare::seek_share(const Records& records) {
  if (!can_seek() || share_[0] <= base_ + kLongestRecord + 1) return;
  if (records.needs_history) {
    std::string near = read_at(share_[0] - kLongestRecord - 1, 2 * kLongestRecord + 1);
    if (carriage_returns_) std::ranges::replace(near, '\r', '\n');
    near.erase(0, near.find('\n') + 1);
    near.erase(near.rfind('\n') + 1);
    if (records.needs_history(near)) return;
  }
  buffer_.erase(0, filled());
  whole_ = 0;
  base_ = stored_ = share_[0] - 1;
  do {
    fill();
  } while (whole_ == 0 && !ended_);
  discard(buffer_.find('\n') + 1);
}

void TextShare::read(const char* body, const Records& records,
                     const std::function<void(double)>& progress) {
  discard(body - buffer_.data());
  seek_share(records);
  while (true) {
    const char* const start = buffer_.data();
    const char* const end = start + whole_;
    // A record that starts within `safe` bytes is in the buffer to its end.
    const std::size_t safe =
        ended_ ? whole_ : std::min(whole_, filled() - std::min(filled(), kLongestRecord));
    const auto place = [&](std::uint64_t offset) {
      return start + std::min<std::uint64_t>(safe, offset - std::min(offset, base_));
    };
    const char* at = start;
    if (const char* stop = place(share_[0]); at < stop) {
      at = records.pass ? records.pass(at, stop, end) : next_line(stop - 1);
    }
    if (const char* stop = place(share_[1]); at < stop) {
      at = records.take(at, stop, end);
      const auto done = static_cast<double>(base_ + (at - start) - share_[0]);
      progress(can_seek() ? done / static_cast<double>(share_[1] - share_[0]) : 0);
    }
    if (ended_ || base_ + (at - start) >= share_[1]) return;
    discard(at - start);
    fill();
  }
}

std::uint64_t TextShare::line_of(const char* at) const {
  std::uint64_t line = 1 + lines_ + std::count(buffer_.data(), at, '\n');
  for (std::uint64_t offset = 0; can_seek() && offset < base_; offset += kPiece) {
    line += std::ranges::count(read_at(offset, std::min<std::uint64_t>(kPiece, base_ - offset)),
                               carriage_returns_ ? '\r' : '\n');
  }
  return line;
}

}  // namespace qapx::io::detail
