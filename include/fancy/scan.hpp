// Lazy running totals: cumulative_sum, cumulative_prod and scan.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/algo/scan.hpp>
#include <fancy/core.hpp>
#endif
#include <fancy/base/leave.hpp>
