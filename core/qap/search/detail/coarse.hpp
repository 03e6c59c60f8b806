#pragma once

#include "qapx/core/qap/search/model.hpp"

namespace qapx::qap::detail {

/// Rounds the model's entries until it fits 32 bits (see Model::narrow), which makes a search
/// several times as fast. Its costs are then no longer the problem's. The model stays as it is if
/// rounding would merge over a quarter of the distinct flows or distances, as happens when one
/// entry is an outlier.
void coarsen(Model& model);

}  // namespace qapx::qap::detail
