// Reading `x(mask)`, writing it from an array, nonzero and compact.
#pragma once

#include <fancy/algo/masks.hpp>
#include <fancy/core.hpp>
