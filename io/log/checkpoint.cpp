#include "qapx/io/log/checkpoint.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "qapx/core/error.hpp"
#include "qapx/io/log/detail/encoding.hpp"
#include "qapx/io/log/detail/frames.hpp"
#include "qapx/io/output.hpp"

namespace qapx::io {
namespace {

constexpr detail::FrameFormat kFormat{"QAPXCKPT", 1};

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint) {
  detail::Encoder encode{detail::preamble(kFormat)};
  detail::append_frame(encode.bytes, [&] {
    encode(checkpoint.workload, checkpoint.fingerprint, checkpoint.settings, checkpoint.arrays);
  });
  Output output(path);
  output.write_unpacked(encode.bytes);
  output.close();
}

Checkpoint read_checkpoint(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw InputError("{}: cannot open the checkpoint: {}", path.string(), std::strerror(errno));
  }
  if (!detail::read_preamble(file, kFormat, path)) {
    throw InputError("{}: not a qapx checkpoint; name a file written by --checkpoint",
                     path.string());
  }
  const auto damaged = [&] {
    return InputError("{}: the checkpoint is truncated or damaged; restore a copy or start anew",
                      path.string());
  };
  const auto payload = detail::read_frame(file);
  if (!payload || file.peek() != std::ifstream::traits_type::eof()) throw damaged();

  Checkpoint checkpoint;
  try {
    detail::Decoder decode{*payload};
    decode(checkpoint.workload, checkpoint.fingerprint, checkpoint.settings, checkpoint.arrays);
  } catch (const detail::DecodeError&) {
    throw damaged();
  }
  return checkpoint;
}

}  // namespace qapx::io
