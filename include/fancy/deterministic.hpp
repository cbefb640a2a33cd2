// What `exec.deterministic()` needs.
#pragma once

#include <fancy/base/enter.hpp>
#if defined(FANCY_HAS_REQUIREMENTS)
#include <fancy/algo/deterministic.hpp>
#include <fancy/core.hpp>
#endif
#include <fancy/base/leave.hpp>
