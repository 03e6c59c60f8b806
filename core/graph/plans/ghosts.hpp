// The ways in which ghosts learn their owners' values.
#pragma once

#include "qapx/core/compat/plans.hpp"
#include "qapx/core/graph/plans/detail/ghost_update.hpp"
#include "qapx/core/graph/plans/detail/news.hpp"
