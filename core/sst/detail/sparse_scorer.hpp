// Scores for streams that do not all have a sample in every row.
#pragma once

#include "qapx/core/sst/scorer.hpp"

namespace qapx::sst::detail {

/// A scorer for which NaN is no sample: the stream does not advance, and has no score in that row.
/// So each stream gets the scores that it would get alone.
std::unique_ptr<Scorer> make_sparse_scorer(const Device& device, Engine engine,
                                           const ScorerShape& shape);

}  // namespace qapx::sst::detail
