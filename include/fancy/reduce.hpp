// Reductions: sum, min, argmax and the rest.
#pragma once

#include <fancy/algo/reduce.hpp>
#include <fancy/core.hpp>
