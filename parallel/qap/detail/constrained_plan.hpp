// What a caller's options mean for the search and the proof under constraints.
#pragma once

#include "qapx/parallel/qap/detail/layout_finder.hpp"
#include "qapx/qap.hpp"

namespace qapx::qap::detail {

/// Throws InputError for an option that the search lacks. `obstacle` is that of `beyond_plain`.
void refuse_unsupported(const Options& options, const std::string& obstacle);

Params constrained_params(int facilities, const Overrides& given);

inline bool is_provable(const ConstrainedInstance& instance) {
  return std::max(instance.facilities(), instance.locations()) <= kLargestConstrainedProof;
}

/// The limits for finding one layout between the times `now` and `end`. They include no target.
Errand::Limits plan_errand(const ConstrainedInstance& instance, const Options& options,
                           std::uint64_t seed, double now, double end);

}  // namespace qapx::qap::detail
