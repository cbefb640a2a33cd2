// sort, argsort, topk, searchsorted and cumsum.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/algo/sort.hpp>
#include <fancy/core.hpp>
#include <fancy/op/search.hpp>
#endif
#include <fancy/base/leave.hpp>
