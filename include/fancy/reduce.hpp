// Reductions: sum, min, argmax and the rest.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/algo/reduce.hpp>
#include <fancy/core.hpp>
#endif
#include <fancy/base/leave.hpp>
