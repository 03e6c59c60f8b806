#pragma once

#include "qapx/core/graph/detail/poll.hpp"
