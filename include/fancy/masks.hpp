// Reading `x(mask)`, writing it from an array, nonzero and compact.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/algo/masks.hpp>
#include <fancy/core.hpp>
#endif
#include <fancy/base/leave.hpp>
