#include "qapx/app/generated.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "qapx/app/outputs.hpp"
#include "qapx/core/error.hpp"

namespace qapx::app {

void warn_of_unused(const Invocation& call, std::string_view kind,
                    std::initializer_list<std::string_view> used) {
  for (const char* name :
       {"family", "edge-factor", "weighted", "streams", "changes", "seed", "devices", "log"}) {
    if (std::ranges::find(used, name) == used.end()) call.warn_if_given(kind, {name});
  }
}

std::filesystem::path generated_file(const Invocation& call) {
  const auto path = call.get<std::string>("output");
  if (!path && call.flag("json")) throw InputError("with --json, name the file with -o");
  FileRoles(call).output("-o", path.value_or("-"));
  return path.value_or("-");
}

void report_generated(const Invocation& call, const std::filesystem::path& path,
                      std::string_view summary, Json result, double seconds) {
  const std::string prefix = call.prints_file ? "" : path.string() + ": ";
  call.print_result(fmt::format("{}{}\n", prefix, summary), std::move(result), seconds);
}

}  // namespace qapx::app
