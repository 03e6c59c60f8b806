#include "qapx/app/command.hpp"

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <system_error>

#include <nlohmann/json.hpp>

#include "qapx/app/options.hpp"
#include "qapx/core/error.hpp"
#include "qapx/core/portable/device.hpp"

namespace qapx::app {

std::optional<std::uint64_t> Invocation::seed() const {
  const auto text = get<std::string>("seed");
  if (!text) return std::nullopt;
  std::uint64_t value = 0;
  const char* const end = text->data() + text->size();
  const auto parsed = std::from_chars(text->data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end) {
    throw InputError("--seed {}: give a whole number from 0 to 2^64 - 1", *text);
  }
  return value;
}

void Invocation::note(std::string_view message) const {
  if (world.is_root() && !flag("quiet")) std::fputs(fmt::format("{}\n", message).c_str(), stderr);
}

void Invocation::warn(std::string_view message) const {
  if (world.is_root()) std::fputs(fmt::format("qapx: warning: {}\n", message).c_str(), stderr);
}

void Invocation::warn_if_given(std::string_view purpose,
                               std::initializer_list<const char*> names) const {
  for (const char* name : names) {
    if (given(*this, name)) warn(fmt::format("--{} has no effect on {}", name, purpose));
  }
}

Json Invocation::completed(Json result, double seconds) const {
  result["backend"] = backend();
  result["ranks"] = world.size();
  result["seconds"] = seconds;
  result["total_seconds"] = process.seconds();
  return result;
}

void Invocation::print_result(std::string_view text, Json result, double seconds) const {
  if (!world.is_root()) return;
  if (prints_file) {
    if (!text.empty()) note(text.substr(0, text.find_last_not_of('\n') + 1));
    return;
  }
  std::string output(text);
  if (flag("json")) output = json_text(completed(std::move(result), seconds));
  if (std::fwrite(output.data(), 1, output.size(), stdout) != output.size() ||
      std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json to_json(const Number& number) {
  return std::visit([](auto value) { return Json(value); }, number);
}

}  // namespace qapx::app
