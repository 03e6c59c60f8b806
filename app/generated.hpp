// What the kinds of qapx generate share.
#pragma once

#include <filesystem>

#include "qapx/app/command.hpp"

namespace qapx::app {

/// Warns of each option that was given and is not among those that `kind` has a use for.
void warn_of_unused(const Invocation& call, std::string_view kind,
                    std::initializer_list<std::string_view> used);

/// The file of -o, or else standard output.
std::filesystem::path generated_file(const Invocation& call);

void report_generated(const Invocation& call, const std::filesystem::path& path,
                      std::string_view summary, Json result, double seconds);

}  // namespace qapx::app
