// Options whose values are checked. They are declared as text, so that "1e6" is a count too and
// a message can quote what was typed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/program_options/value_semantic.hpp>

#include "qapx/app/command.hpp"

namespace qapx::app {

/// Declares an option's value as text. The help calls the value `name`.
inline po::typed_value<std::string>* text_value(const char* name) {
  return po::value<std::string>()->value_name(name);
}

std::optional<Number> number(const Invocation& call, const char* name);

/// A number above 0.
std::optional<double> amount(const Invocation& call, const char* name, bool zero_allowed = false);

/// A whole number from 1 to `most`.
std::optional<std::int64_t> count(const Invocation& call, const char* name, double most);

/// The number in `text`, such as 1000 or 1e3, if it is whole and from `least` to `most`.
std::optional<std::int64_t> whole_number(std::string_view text, double least, double most);

/// What stands between the commas, trimmed. There is at least one item.
std::vector<std::string_view> list_items(std::string_view text);

bool given(const Invocation& call, const char* name);
void refuse_together(const Invocation& call, const char* one, const char* other);

}  // namespace qapx::app
