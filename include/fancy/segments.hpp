// Ragged data: segments, reductions and scans within them, and repeat with counts.
#pragma once

#include <fancy/algo/segments.hpp>
#include <fancy/core.hpp>
