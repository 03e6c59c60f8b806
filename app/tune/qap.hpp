// qapx tune --qap: tunes the QAP search, and keeps the result in the profile.
#pragma once

#include "qapx/app/detail/search_profile.hpp"
#include "qapx/app/tune/options.hpp"
#include "qapx/parallel/qap/solver.hpp"

namespace qapx::app {

/// Collective.
Exit tune_qap(const Invocation& call, const TuneOptions& options, const std::string& source);

}  // namespace qapx::app
