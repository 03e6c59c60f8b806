#pragma once

#include "qapx/app/profile.hpp"
