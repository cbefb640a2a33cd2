// A prepared index, for repeated accumulations.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/algo/partitioned.hpp>
#include <fancy/algo/prepare.hpp>
#include <fancy/core.hpp>
#endif
#include <fancy/base/leave.hpp>
