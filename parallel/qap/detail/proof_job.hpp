// A solve with a proof: a short search for a good answer, the tree, and, if the proof was only an
// attempt and would take too long, the search again for the rest of the time.
#pragma once

#include "qapx/parallel/detail/call.hpp"
#include "qapx/qap.hpp"

namespace qapx::qap::detail {

inline bool resumes_proof(const Options& options) {
  return options.resume != nullptr && options.resume->proof;
}

/// Whether the run must finish a proof, rather than only attempt one.
inline bool insists_on_proof(const Options& options) {
  return options.exact || resumes_proof(options);
}

InputError too_large_to_prove(int size);

/// Whether the options ask for a proof, or leave room for an attempt at one that may be worth it.
bool wants_proof(const Executor& executor, const Formulation& formulation, const Options& options);

/// Collective. The formulation is rank 0's, and the result is complete only there.
Result solve_with_proof(const Executor& executor, const Formulation* formulation,
                        const Options& options, parallel::detail::Call& call,
                        const Stopwatch& began);

}  // namespace qapx::qap::detail
