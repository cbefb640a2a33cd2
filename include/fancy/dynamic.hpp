// Ranks and subscripts that are known only at run time.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/core.hpp>
#include <fancy/interop/dynamic_statements.hpp>
#endif
#include <fancy/base/leave.hpp>
