// The file of --config: lines of 'name = value'. Outside quotes, '#' starts a comment.
#pragma once

#include <string>

#include "qapx/app/command.hpp"

namespace qapx::app::detail {

/// Adds the file's options to those of `call`. Collective: rank 0 reads the file, so that it need
/// not exist on every node.
void apply_config(const std::string& path, const po::options_description& options,
                  Invocation& call);

}  // namespace qapx::app::detail
