#include "qapx/io/log/detail/occupant.hpp"

#include <fstream>
#include <string>

#include "qapx/io/log/detail/checkpoint_pieces.hpp"
#include "qapx/io/log/detail/encoding.hpp"
#include "qapx/io/log/detail/journal.hpp"
#include "qapx/io/log/detail/log_file.hpp"
#include "qapx/io/log/run_log.hpp"

namespace qapx::io::detail {
namespace {

/// Enough to name a format, and a checkpoint's workload and input. A pipe stays unread.
std::string first_bytes(const std::filesystem::path& path) {
  std::error_code missing;
  if (!is_regular_file(path, missing)) return "";
  std::string bytes(256, '\0');
  std::ifstream file(path, std::ios::binary);
  bytes.resize(file.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

}  // namespace

std::optional<std::string_view> stored_work(const std::filesystem::path& path) {
  const std::string start = first_bytes(path);
  if (start.starts_with(kCheckpointFormat.magic)) return "a checkpoint";
  if (start.starts_with(kJournalFormat.magic)) return "the journal of a run log";
  if (may_be_run_log(path)) return "a run log";
  return std::nullopt;
}

std::optional<std::string_view> foreign_to_checkpoint(const std::filesystem::path& path,
                                                      std::string_view workload,
                                                      std::uint64_t fingerprint) {
  const std::string start = first_bytes(path);
  if (!start.starts_with(kCheckpointFormat.magic))
    return is_log(path) ? stored_work(path).value_or("an HDF5 file") : stored_work(path);
  const std::string ours = preamble(kCheckpointFormat);
  if (!start.starts_with(ours)) return "the checkpoint of a newer release";
  Encoder identity;
  identity(std::string(workload), fingerprint);
  const std::size_t payload = ours.size() + sizeof(std::uint64_t);  // After the frame's length.
  if (start.find(identity.bytes, payload) == payload) return std::nullopt;
  return "the checkpoint of another instance";
}

}  // namespace qapx::io::detail
