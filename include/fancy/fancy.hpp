// All of fancy.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/core.hpp>
#include <fancy/deterministic.hpp>
#include <fancy/dynamic.hpp>
#include <fancy/iterator.hpp>
#include <fancy/masks.hpp>
#include <fancy/prepare.hpp>
#include <fancy/reduce.hpp>
#include <fancy/scan.hpp>
#include <fancy/segments.hpp>
#include <fancy/sets.hpp>
#include <fancy/sort.hpp>

// A host-only program that wants these includes the header itself, since it needs CCCL.
#if defined(__CUDACC__)
#include <fancy/thrust.hpp>
#endif
#endif
#include <fancy/base/leave.hpp>
