// Ragged data: segments, reductions and scans within them, and repeat with counts.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/algo/segments.hpp>
#include <fancy/core.hpp>
#endif
#include <fancy/base/leave.hpp>
