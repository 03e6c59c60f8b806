#include "qapx/io/text/line_feed.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>
#include <zlib.h>

#include "qapx/core/error.hpp"
#include "qapx/io/file.hpp"
#include "qapx/io/text/detail/decoder.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {

LineFeed::LineFeed(const std::filesystem::path& path, std::size_t longest)
    // Without O_NONBLOCK, opening a FIFO would wait for its writer.
    : name_(path.string()), longest_(longest), file_(open_input(path, O_NONBLOCK)) {
  std::error_code unknown;
  if (std::filesystem::is_regular_file(path == "-" ? "/dev/stdin" : path, unknown))
    packed_ = gzdopen(::dup(file_), "rb");
}

LineFeed::~LineFeed() {
  if (packed_ != nullptr) gzclose(packed_);
  ::close(file_);
}

std::optional<std::string> LineFeed::next(double seconds) {
  std::size_t end = 0;
  for (std::size_t seen = 0; (end = line_end(at_ + seen)) == text_.size();) {
    seen = end - at_;
    if (drained_ || !read_more(seconds)) return std::nullopt;
  }
  std::string line = text_.substr(at_, end - at_);
  at_ = end + 1;
  // The second half of "\r\n" gives an empty line, which is not counted.
  const bool after_return = std::exchange(after_return_, text_[end] == '\r');
  if (after_return && line.empty() && text_[end] == '\n') return line;
  ++number_;
  return line;
}

std::size_t LineFeed::line_end(std::size_t from) const {
  const auto ends = [](char c) { return c == '\n' || c == '\r'; };
  return std::find_if(text_.data() + from, text_.data() + text_.size(), ends) - text_.data();
}

bool LineFeed::read_more(double seconds) {
  text_.erase(0, std::exchange(at_, 0));
  if (text_.size() > longest_) {
    throw InputError("{}:{}: a line may have {} bytes", name_, number_ + 1, longest_);
  }
  std::string piece(64 << 10, '\0');
  ssize_t got = 0;
  if (packed_ != nullptr) {
    got = gzread(packed_, piece.data(), piece.size());
    if (got <= 0) confirm_unpacked(packed_, name_);  // The lines before a cut still count.
  } else {
    pollfd wanted{file_, POLLIN, 0};
    if (::poll(&wanted, 1, static_cast<int>(1e3 * seconds)) <= 0) return false;
    got = ::read(file_, piece.data(), piece.size());
    if (got < 0 && (errno == EAGAIN || errno == EINTR)) return false;
    if (got < 0) fail_to_read(name_);
  }
  drained_ = got == 0;
  piece.resize(got);
  if (!decoder_) {
    if (packed_ == nullptr && piece.starts_with("\x1F\x8B"))
      throw InputError("{}: a live pipe cannot carry gzip; put zcat before it", name_);
    decoder_ = std::make_unique<detail::TextDecoder>(detail::TextDecoder::for_file(piece, name_));
  }
  decoder_->append(piece, text_, drained_);
  if (drained_ && !text_.empty()) text_ += '\n';
  return true;
}

}  // namespace qapx::io
