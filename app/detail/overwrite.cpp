#include "qapx/app/detail/overwrite.hpp"

#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/io/log/detail/occupant.hpp"

namespace qapx::app::detail {
namespace {

bool may_overwrite(const Invocation& call) { return call.get<bool>("overwrite").value_or(false); }

std::string would_replace(std::string_view role, std::string_view path, std::string_view what) {
  return fmt::format("{} {} would replace {}; name another file, or add --overwrite", role, path,
                     what);
}

}  // namespace

void protect_stored_work(const Invocation& call, std::string_view role, const std::string& path) {
  if (may_overwrite(call)) return;
  if (const auto work = io::detail::stored_work(path))
    throw InputError("{}", would_replace(role, path, *work));
}

std::string checkpoint_conflict(const Invocation& call, std::string_view workload,
                                std::uint64_t fingerprint) {
  const auto path = call.get<std::string>("checkpoint");
  if (!path || may_overwrite(call)) return "";
  if (const auto other = io::detail::foreign_to_checkpoint(*path, workload, fingerprint))
    return would_replace("--checkpoint", *path, *other);
  if (!given(call, "resume") && io::detail::stored_work(*path))
    call.warn(fmt::format(
        "this job has no --resume, so it starts anew and will replace the checkpoint {}", *path));
  return "";
}

}  // namespace qapx::app::detail
