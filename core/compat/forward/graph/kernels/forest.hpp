#pragma once

#include "qapx/core/graph/detail/forest.hpp"
