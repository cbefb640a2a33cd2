// Thrust's pointers and iterators as operands, and mdspan. It needs CCCL, also on the host.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/core.hpp>
#include <fancy/interop/iterator.hpp>
#include <fancy/interop/mdspan.hpp>
#include <fancy/interop/thrust.hpp>
#endif
#include <fancy/base/leave.hpp>
