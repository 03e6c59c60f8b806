#pragma once

#include "qapx/core/stats/distribution.hpp"
