#pragma once

#include "qapx/core/qap/search/tabu_phases.hpp"

namespace qapx::qap {

using WalkGenes = TabuGenes;

}  // namespace qapx::qap
