// unique and its relatives, isin and bincount.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/algo/sets.hpp>
#include <fancy/core.hpp>
#endif
#include <fancy/base/leave.hpp>
