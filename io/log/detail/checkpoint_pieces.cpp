#include "qapx/io/log/detail/checkpoint_pieces.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "qapx/core/error.hpp"
#include "qapx/io/log/detail/encoding.hpp"

namespace qapx::io::detail {

CheckpointWriter::CheckpointWriter(const std::filesystem::path& path, const Checkpoint& head,
                                   const std::string& name, std::uint64_t length)
    : path_(path), draft_(path), file_(draft_.path(), std::ios::binary), left_(length) {
  file_ << preamble(kCheckpointFormat);
  frame_.emplace(file_);
  Encoder encode;
  encode(head.workload, head.fingerprint, head.settings, head.arrays.size() + 1);
  for (const auto& [key, values] : head.arrays) encode(key, values);
  encode(name, length);
  write(encode.bytes);
}

void CheckpointWriter::write(std::string_view bytes) {
  frame_->write(bytes);
  if (!file_) fail_to_write(path_);
}

void CheckpointWriter::append(std::span<const std::int64_t> values) {
  Encoder encode;
  for (const std::int64_t value : values) encode(value);
  write(encode.bytes);
  left_ -= values.size();
}

void CheckpointWriter::close() {
  if (left_ != 0) throw std::logic_error("a checkpoint's array differs from its stated length");
  frame_->finish();
  file_.close();
  if (!file_) fail_to_write(path_);
  draft_.publish();
}

CheckpointReader::CheckpointReader(const std::filesystem::path& path,
                                   std::optional<std::string> name)
    : path_(path), name_(std::move(name)), file_(path, std::ios::binary) {
  if (!file_) {
    throw InputError("{}: cannot open the checkpoint: {}", path.string(), std::strerror(errno));
  }
  if (!read_preamble(file_, kCheckpointFormat, path)) {
    throw InputError("{}: not a qapx checkpoint; name a file written by --checkpoint",
                     path.string());
  }
  if (file_.tellg() < 0) copy_pipe();
  start_ = file_.tellg();
  FrameReader whole(file_);
  if (!whole.finish() || file_.peek() != std::ifstream::traits_type::eof()) refuse();
  checksum_ = whole.checksum();
  rewind();
}

/// A pipe cannot be read twice, so it is copied to a temporary file. That is unlinked at once, and
/// lasts while it is open.
void CheckpointReader::copy_pipe() {
  if (file_.peek() == std::ifstream::traits_type::eof()) refuse();
  const Draft copy(std::filesystem::temp_directory_path() / "qapx-checkpoint");
  std::ofstream out(copy.path(), std::ios::binary);
  out << file_.rdbuf() << std::flush;
  if (!out || file_.peek() != std::ifstream::traits_type::eof()) fail_to_write(copy.path());
  file_ = std::ifstream(copy.path(), std::ios::binary);
}

/// If the values reach past the end of the buffer, it is refilled and they are decoded again.
template <class... Values>
void CheckpointReader::decode(Values&... values) {
  constexpr std::size_t kLeastRefill = 1 << 20;
  while (true) {
    try {
      Decoder decoder{std::string_view(buffer_).substr(decoded_)};
      decoder(values...);
      decoded_ = buffer_.size() - decoder.rest.size();
      return;
    } catch (const DecodeError&) {
      buffer_.erase(0, std::exchange(decoded_, 0));
      if (!frame_->read(buffer_, std::max(kLeastRefill, buffer_.size()))) refuse();
    }
  }
}

void CheckpointReader::rewind() {
  file_.clear();
  file_.seekg(start_);
  frame_.emplace(file_);
  buffer_.clear();
  decoded_ = 0;
  read_head();
  left_ = length_;
  if (left_ == 0) finish_frame();
}

void CheckpointReader::read_head() {
  std::size_t arrays = 0;
  decode(head_.workload, head_.fingerprint, head_.settings, arrays);
  for (; arrays > 0; --arrays) {
    std::string key;
    decode(key);
    if (arrays == 1 && key == name_) {
      decode(length_);
    } else {
      decode(head_.arrays[key]);
    }
  }
}

void CheckpointReader::read(std::span<std::int64_t> values) {
  if (values.empty()) return;
  if (values.size() > left_) refuse();
  for (std::int64_t& value : values) decode(value);
  left_ -= values.size();
  if (left_ == 0) finish_frame();
}

void CheckpointReader::finish_frame() {
  if (!frame_->finish() || frame_->checksum() != checksum_) refuse();
}

void CheckpointReader::refuse() const {
  throw InputError("{}: the checkpoint is truncated or damaged; restore a copy or start anew",
                   path_.string());
}

}  // namespace qapx::io::detail
