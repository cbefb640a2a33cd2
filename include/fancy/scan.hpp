// Lazy running totals: cumulative_sum, cumulative_prod and scan.
#pragma once

#include <fancy/algo/scan.hpp>
#include <fancy/core.hpp>
