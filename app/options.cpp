#include "qapx/app/options.hpp"

#include <algorithm>
#include <cmath>

#include "qapx/core/error.hpp"
#include "qapx/io/text/numeral.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::app {

std::optional<Number> number(const Invocation& call, const char* name) {
  const auto text = call.get<std::string>(name);
  if (!text) return std::nullopt;
  const std::optional<Number> value = io::parse_number(*text);
  if (!value) throw InputError("--{} {}: give a number", name, *text);
  return value;
}

std::optional<double> amount(const Invocation& call, const char* name, bool zero_allowed) {
  const std::optional<Number> value = number(call, name);
  if (!value) return std::nullopt;
  if (to_double(*value) < 0 || (to_double(*value) == 0 && !zero_allowed)) {
    throw InputError("--{} {}: give a number {} 0", name, to_string(*value),
                     zero_allowed ? "of at least" : "above");
  }
  return to_double(*value);
}

std::optional<std::int64_t> count(const Invocation& call, const char* name, double most) {
  const std::optional<double> value = amount(call, name);
  if (!value) return std::nullopt;
  if (*value != std::floor(*value) || *value > most) {
    throw InputError("--{} {}: give a whole number from 1 to {:g}", name, *value, most);
  }
  return static_cast<std::int64_t>(*value);
}

std::optional<std::int64_t> whole_number(std::string_view text, double least, double most) {
  const std::optional<Number> number = io::parse_number(text);
  const double value = number ? to_double(*number) : std::nan("");
  if (value != std::floor(value) || value < least || value > most) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

std::vector<std::string_view> list_items(std::string_view text) {
  std::vector<std::string_view> items;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    items.push_back(io::trim(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return items;
}

bool given(const Invocation& call, const char* name) {
  return call.options.count(name) != 0 && !call.options[name].defaulted();
}

void refuse_together(const Invocation& call, const char* one, const char* other) {
  if (given(call, one) && given(call, other)) {
    throw InputError("--{} and --{} do not go together; drop one", one, other);
  }
}

}  // namespace qapx::app
