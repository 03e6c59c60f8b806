// What `auto` means, and each algorithm's default settings. Both follow from measured features.
#pragma once

#include "qapx/core/qap/search/params.hpp"

namespace qapx::qap {

/// Where all entries are of one magnitude, good local optima have little in common. Long phases
/// with short tenures then work best, whereas other problems need many short phases far apart.
bool is_uniform(const Features& features);

Algorithm choose_algorithm(const Features& features);

Params default_params(Algorithm algorithm, const Features& features, const DeviceTraits& device);

/// The iterations that each search gets at first, in a run whose caller sets no limit. One core
/// takes milliseconds for them at n = 20, and about half a second from n = 50 on.
std::int64_t default_iterations(const Params& params, const Model& model, std::int64_t searches,
                                bool on_gpu);

/// The iterations of each search of a batch. Unlike those above, they are never extended.
std::int64_t default_batch_iterations(int n, bool on_gpu);

/// The parameters of a batch's tabu searches.
Params batch_params(const Features& features);

}  // namespace qapx::qap
