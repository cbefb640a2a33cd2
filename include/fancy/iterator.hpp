// begin(), end() and the accumulating output iterator.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/core.hpp>
#include <fancy/interop/iterator.hpp>
#endif
#include <fancy/base/leave.hpp>
