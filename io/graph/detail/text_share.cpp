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

/// Whether the last line of `text`, which consists of whole lines, is blank or a comment.
bool ends_in_comment(std::string_view text) {
  if (text.size() < 2) return true;
  const std::string_view last = text.substr(text.rfind('\n', text.size() - 2) + 1);
  return is_remark(last.data()) || last.starts_with("c ");
}

}  // namespace

TextShare::TextShare(const std::filesystem::path& path, int part, int parts)
    : name_(path.string()),
      piped_(is_pipe(path)),
      file_(::fdopen(open_input(path), "rb"), std::fclose) {
  if (!file_) fail_to_read(name_);
  if (piped_ || read_at(0, 2) == "\x1F\x8B") {
    gzip_.reset(gzdopen(::dup(::fileno(file_.get())), "rb"));
    if (!gzip_) fail_to_read(name_);
    gzbuffer(gzip_.get(), kPiece / 2);
  }
  const std::uint64_t size = piped_ ? 0 : std::filesystem::file_size(path);
  stored_share_ = {share_start(size, part, parts),
                   piped_ || part + 1 == parts ? kNever : share_start(size, part + 1, parts)};
  share_bytes_ = std::min(stored_share_[1], size) - stored_share_[0];
  for (const int k : {0, 1}) share_[k] = stored_share_[k] == 0 ? 0 : kNever;
  do {
    fill();
  } while (!ended_ && (whole_ == 0 || (whole_ < kLongestHead && ends_in_comment(head()))));
}

std::string_view TextShare::head() const { return {buffer_.data(), whole_}; }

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

/// Decodes `piece`, which starts at the file offset `from`, and converts any border of the share
/// within it to an offset in the text. A line belongs to the later share if the line end before it
/// is stored at border - 1 or later. All parts unpack gzip in the same pieces, so they agree on the
/// borders there too.
void TextShare::decode(std::string_view piece, std::uint64_t from) {
  std::size_t done = 0;
  for (const int k : {0, 1}) {
    if (share_[k] != kNever || stored_share_[k] > stored_) continue;
    const std::size_t cut = piece.size() * (stored_share_[k] - 1 - from) / (stored_ - from);
    decoder_->append(piece.substr(done, cut - done), buffer_);
    done = cut;
    share_[k] = base_ + buffer_.size() + 1;
  }
  decoder_->append(piece.substr(done), buffer_, ended_);
}

void TextShare::fill() {
  const std::uint64_t from = stored_;
  const std::string piece = gzip_ ? inflate_piece() : read_at(stored_, kPiece);
  stored_ = gzip_ ? std::max<z_off_t>(gzoffset(gzip_.get()), 0) : stored_ + piece.size();
  unpacked_ += piece.size();
  ended_ = piece.size() < kPiece;

  const bool is_first = !decoder_;
  if (is_first && piece.starts_with("\x89HDF")) {
    throw InputError("{}: HDF5 must be read as hdf5 from a plain file, not gzip or a pipe", name_);
  }
  if (is_first) decoder_ = TextDecoder::for_file(piece, name_);
  const std::size_t before = filled();
  buffer_.resize(before);
  decode(piece, from);
  const std::string_view text = std::string_view(buffer_).substr(before);
  if (is_first) {
    refuse_binary(text, name_);
    carriage_returns_ = text.find('\n') == text.npos && text.find('\r') < text.size() - 1;
  }
  if (carriage_returns_) std::replace(&buffer_[before], &buffer_[buffer_.size()], '\r', '\n');
  if (const std::size_t last = text.rfind('\n'); last != text.npos) whole_ = before + last + 1;
  if (ended_ && whole_ < buffer_.size()) {
    buffer_ += '\n';
    whole_ = buffer_.size();
    added_line_end_ = true;
  }
  buffer_.append(kOverread, '\0');
  limit_line(before);
}

/// Refuses an endless line, if possible before it has filled the memory.
void TextShare::limit_line(std::size_t filled_before) {
  std::uint64_t length = filled() - whole_;
  if (!piped_ && length > kUnpackedOnTrust && filled_before - whole_ <= kUnpackedOnTrust)
    length += unpacked_length(name_, unpacked_, kMaxTextBytes, carriage_returns_ ? "\r" : "\n");
  if (length > kMaxTextBytes) {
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
  const std::uint64_t border = stored_share_[0];
  if (!can_seek() || border <= stored_ + kLongestRecord) return;
  if (records.needs_history) {
    std::string near = read_at(border - kLongestRecord - 1, 2 * kLongestRecord + 1);
    if (carriage_returns_) std::ranges::replace(near, '\r', '\n');
    near.erase(0, near.find('\n') + 1);
    near.erase(near.rfind('\n') + 1);
    if (records.needs_history(near)) return;
  }
  buffer_.erase(0, filled());
  whole_ = 0;
  unpacked_ = stored_ = border - 1;
  decoder_.emplace("UTF-8", name_, stored_);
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
      progress(can_seek() ? std::min(1.0, done / static_cast<double>(share_bytes_)) : 0);
    }
    if (ended_ || base_ + (at - start) >= share_[1]) return;
    discard(at - start);
    fill();
  }
}

std::uint64_t TextShare::line_of(const char* at) const {
  if (!can_seek()) return 1 + lines_ + std::count(buffer_.data(), at, '\n');
  // The lines that were skipped are counted in the file, up to the buffer's end.
  std::uint64_t line = added_line_end_ ? 2 : 1;
  for (std::uint64_t offset = 0; offset < stored_; offset += kPiece) {
    line += std::ranges::count_if(
        read_at(offset, std::min<std::uint64_t>(kPiece, stored_ - offset)),
        [&](char c) { return c == '\n' || (carriage_returns_ && c == '\r'); });
  }
  return line - std::count(at, buffer_.data() + filled(), '\n');
}

}  // namespace qapx::io::detail
