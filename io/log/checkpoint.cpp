#include "qapx/io/log/checkpoint.hpp"

#include <utility>

#include "qapx/io/log/detail/checkpoint_pieces.hpp"
#include "qapx/io/log/detail/encoding.hpp"
#include "qapx/io/output.hpp"

namespace qapx::io {

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint) {
  detail::Encoder encode{detail::preamble(detail::kCheckpointFormat)};
  detail::append_frame(encode.bytes, [&] {
    encode(checkpoint.workload, checkpoint.fingerprint, checkpoint.settings, checkpoint.arrays);
  });
  Output output(path);
  output.write_unpacked(encode.bytes);
  output.close();
}

Checkpoint read_checkpoint(const std::filesystem::path& path) {
  return std::move(detail::CheckpointReader(path, std::nullopt).head());
}

}  // namespace qapx::io
